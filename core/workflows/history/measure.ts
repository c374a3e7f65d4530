import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentSpec } from '../../agent/spec.ts';
import type { PlayOutcome } from '../../analysis/history/search.ts';
import { reportOnRecords } from '../../analysis/report.ts';
import { InputError } from '../../base/errors.ts';
import { plural } from '../../base/text.ts';
import { RECORD_FILE } from '../../model/schemas/record.ts';
import { isAuditRun } from '../../model/schemas/runs.ts';
import type { Scenario, ScenarioInput } from '../../model/schemas/scenario.ts';
import { playScenario } from '../../run/scenario.ts';
import { smokeTestBuild } from '../../run/smoke-test.ts';
import { PLACEHOLDERS, planTurn } from '../../scripted/connect.ts';
import { type Build, findBuild, labelBuild } from '../../store/builds.ts';
import { readRecord } from '../../store/read-record.ts';
import { slug } from '../../store/write-record.ts';
import { removeFolder } from '../../system/disk.ts';
import { runPool } from '../../system/process/pool.ts';
import type { Scope } from '../../system/process/scope.ts';
import type { Progress } from '../../system/progress.ts';

interface Setting extends Omit<AgentSpec, 'version'> {
  flags: string[];
  /** What a release must play before it is measured. */
  smokeTest: ScenarioInput;
  /** Where measurements are kept. */
  out: string;
  concurrency: number;
  timeoutMs: number | undefined;
  progress: Progress;
}

/** Plays scenarios on releases of one agent. It installs a release only for a run that is not on record yet. */
export function createMeasurer(scope: Scope, setting: Setting) {
  const { adapter, format, flags, smokeTest, out, concurrency, timeoutMs, progress } = setting;
  const { signal } = scope;
  const installed = new Map<string, { build: Build; folder: string }>();
  /** Why a release does not work on this machine, or undefined where it was seen to work. */
  const problems = new Map<string, string | undefined>();

  async function install(version: string) {
    const folder = await scope.makeFolder();
    const build = await findBuild(
      scope,
      { adapter, format, version },
      { progress, installMissing: true, temporaryFolder: folder },
    );
    installed.set(version, { build, folder });
    return build;
  }

  async function prepare(version: string): Promise<Build | undefined> {
    if (problems.get(version)) return undefined;
    try {
      const build = installed.get(version)?.build ?? (await install(version));
      if (!problems.has(version)) problems.set(version, await smokeTestBuild(scope, build, flags, smokeTest));
      if (!problems.get(version)) return build;
    } catch (error) {
      if (!(error instanceof InputError) || signal?.aborted) throw error;
      problems.set(version, error.message);
    }
    progress.note(`Skipping ${adapter.name}@${version}. ${problems.get(version)}`);
  }

  /** The name changes with the scenario and with how the agent is started, so that a stale run is never reused. */
  function folderOf(version: string, scenario: Scenario, isRepeat: boolean) {
    const start = planTurn({ build: { adapter, format, version }, scenario, flags }, PLACEHOLDERS);
    const digest = hash('sha256', JSON.stringify([scenario, start, process.platform, process.arch])).slice(0, 8);
    return join(out, slug(`${adapter.name}@${version}-${format}`), `${scenario.name}-${digest}-${isRepeat ? 2 : 1}`);
  }

  /** Before playing a release, this function removes the other builds that it installed, except those in `keep`. */
  return async (version: string, scenarios: Scenario[], isRepeat: boolean, keep: string[]) => {
    for (const [other, { folder }] of installed) {
      if (other === version || keep.includes(other)) continue;
      installed.delete(other);
      await removeFolder(folder);
    }
    const jobs = scenarios.map((scenario) => ({ scenario, folder: folderOf(version, scenario, isRepeat) }));
    const missing = jobs.filter(({ folder }) => !isFinished(folder));
    const build = missing.length > 0 ? await prepare(version) : undefined;
    if (build) {
      const label = `${isRepeat ? 'Confirming' : 'Playing'} ${plural(missing.length, 'scenario')} on ${labelBuild(build)}`;
      await progress.track(label, () =>
        runPool(missing, { concurrency, signal }, async (job) => {
          await removeFolder(job.folder);
          await playScenario(scope, { ...job, build, flags, timeoutMs });
        }),
      );
    }
    signal?.throwIfAborted();

    const outcomes = new Map<string, PlayOutcome>();
    for (const job of jobs) {
      const stored = build || !missing.includes(job) ? readRecord(job.folder) : undefined;
      const run = stored && (await reportOnRecords([stored], [adapter])).runs.find(isAuditRun);
      const skipped = stored?.record.audit?.skipped?.reason ?? problems.get(version) ?? 'It left no record.';
      outcomes.set(job.scenario.name, run ? { run } : { skipped });
    }
    return outcomes;
  };
}

/** A run that was cut off or timed out may go better next time. A run that ended by itself is kept, even if its script did not play. */
function isFinished(folder: string): boolean {
  if (!existsSync(join(folder, RECORD_FILE))) return false;
  const { audit, exit, durationMs } = readRecord(folder).record;
  return !audit?.skipped || (durationMs !== null && !exit.stoppedBy && exit.signal === null);
}
