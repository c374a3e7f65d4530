import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { reportOnRecords } from '../../analysis/report.ts';
import { InputError } from '../../base/errors.ts';
import { plural } from '../../base/text.ts';
import type { StoredRecord } from '../../model/schemas/record.ts';
import type { Report } from '../../model/schemas/report.ts';
import { loadScenarios } from '../../scripted/load.ts';
import { whyNotApplicable } from '../../scripted/replies.ts';
import { type AgentOptions, prepareAgents } from '../../store/agents.ts';
import { labelBuild } from '../../store/builds.ts';
import { noteRecords } from '../../store/stored.ts';
import { chooseOut, slug } from '../../store/write-record.ts';
import { runPool } from '../../system/process/pool.ts';
import { withScope } from '../../system/process/scope.ts';
import { silent } from '../../system/progress.ts';
import { checkReproduction, saveReproduction } from '../repro/repro.ts';
import { playScenario, skipScenario } from './play.ts';
import { smokeTestBuild } from './smoke.ts';

export interface AuditOptions extends AgentOptions {
  /** Built-in names, or paths of YAML or JSON files. Default: every built-in one. */
  scenarios?: readonly string[] | undefined;
}

export const DEFAULT_CONCURRENCY = Math.min(availableParallelism() + 1, 8);

export interface ReproOption {
  /** A folder for a script that repeats the run without this package, and a report on it. */
  repro?: string | undefined;
}

/** Plays the scenarios on each agent's real binary, and grades its signals against what happened. */
export async function audit({ repro, ...options }: AuditOptions & ReproOption): Promise<Report> {
  const { adapters, agents, scenarios = [], progress = silent } = options;
  const scenario = repro === undefined ? undefined : checkReproduction(repro, agents, loadScenarios(scenarios));
  const records = await recordAudit(options);
  if (repro && scenario && records[0]) progress.note(await saveReproduction(repro, records[0], scenario, adapters));
  return reportOnRecords(records, adapters);
}

export async function recordAudit(options: AuditOptions): Promise<StoredRecord[]> {
  const { signal, timeoutMs, progress = silent, concurrency = DEFAULT_CONCURRENCY } = options;
  const scenarios = loadScenarios(options.scenarios ?? []);
  const out = chooseOut(options.out, 'audit');

  return withScope({ signal }, async (scope) => {
    const agents = await prepareAgents(scope, options, { installMissing: true });
    progress.note(
      `Playing ${plural(scenarios.length, 'scenario')} on ${agents.map(({ build }) => labelBuild(build)).join(', ')}.`,
    );
    const problems = new Map(
      await runPool(
        agents,
        { concurrency, signal },
        async (agent) => [agent, await smokeTestBuild(scope, agent.build, agent.flags)] as const,
      ),
    );

    const jobs = agents.flatMap((agent) => scenarios.map((scenario) => ({ agent, scenario })));
    let started = 0;
    const records = await runPool(jobs, { concurrency, signal }, async ({ agent, scenario }) => {
      progress.count(started++, jobs.length);
      const label = labelBuild(agent.build);
      const job = { ...agent, scenario, timeoutMs, folder: join(out, slug(label), scenario.name) };
      const [gap, problem] = [whyNotApplicable(scenario, agent.build.adapter), problems.get(agent)];
      if (gap) return skipScenario(job, { kind: 'not-applicable', reason: gap });
      if (problem) return skipScenario(job, { kind: 'not-run', reason: problem });
      return playScenario(scope, job);
    }).finally(() => progress.count(jobs.length, jobs.length));
    if (records.length > 0) await noteRecords(progress, out);
    return records;
  });
}

/** An agent that played nothing was not audited, and must not pass for one that did not change. */
export function requireAudited({ scorecards }: Report): void {
  const failed = scorecards.find(
    ({ scenarios, skipped }) => scenarios.length === 0 && skipped.some(({ kind }) => kind === 'not-run'),
  );
  const reason = failed?.skipped.find(({ kind }) => kind === 'not-run')?.reason;
  if (failed) throw new InputError(`${failed.key} could not be audited. ${reason}`);
}
