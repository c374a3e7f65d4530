import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { requireCommandLine } from '../agent/spec.ts';
import { reportOnRecords } from '../analysis/report.ts';
import { plural } from '../base/text.ts';
import type { StoredRecord } from '../model/schemas/record.ts';
import type { Report } from '../model/schemas/report.ts';
import { playScenario, skipScenario } from '../run/scenario.ts';
import { smokeTestBuild } from '../run/smoke-test.ts';
import { loadScenarios } from '../scripted/load.ts';
import { whyNotApplicable } from '../scripted/needs.ts';
import { type AgentOptions, checkArgs, prepareAgents } from '../store/agents.ts';
import { labelBuild } from '../store/builds.ts';
import { noteRecords } from '../store/stored.ts';
import { chooseOut, slug } from '../store/write-record.ts';
import { runPool } from '../system/process/pool.ts';
import { withScope } from '../system/process/scope.ts';
import { silent } from '../system/progress.ts';
import { withToolsLearnt } from './learn/learn.ts';
import { checkReproduction, saveReproduction } from './repro/repro.ts';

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
  if (repro !== undefined) for (const spec of checkArgs(options)) requireCommandLine(spec, '--repro');
  const scenario = repro === undefined ? undefined : checkReproduction(repro, agents, loadScenarios(scenarios));
  const records = await recordAudit({ ...options, adapters: await withToolsLearnt(options) });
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
    const pool = { concurrency, signal };
    const problems = await runPool(agents, pool, ({ build, flags }) => smokeTestBuild(scope, build, flags));

    const jobs = agents.flatMap((agent, index) =>
      scenarios.map((scenario) => ({ agent, scenario, problem: problems[index] })),
    );
    let started = 0;
    const records = await runPool(jobs, pool, async ({ agent, scenario, problem }) => {
      progress.count(started++, jobs.length);
      const label = labelBuild(agent.build);
      const job = { ...agent, scenario, timeoutMs, folder: join(out, slug(label), scenario.name) };
      const gap = whyNotApplicable(scenario, agent.build.adapter);
      if (gap) return skipScenario(job, gap);
      if (problem) return skipScenario(job, { kind: 'not-run', reason: problem });
      return playScenario(scope, job);
    }).finally(() => progress.count(jobs.length, jobs.length));
    if (records.length > 0) await noteRecords(progress, out);
    return records;
  });
}
