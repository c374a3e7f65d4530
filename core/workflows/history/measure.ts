import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentSpec } from '../../agent/spec.ts';
import type { Outcome } from '../../analysis/history/search.ts';
import { reportOnRecords } from '../../analysis/report.ts';
import { InputError } from '../../base/errors.ts';
import { plural } from '../../base/text.ts';
import { RECORD_FILE } from '../../model/schemas/record.ts';
import { type AuditRun, isAuditRun } from '../../model/schemas/runs.ts';
import type { Scenario, ScenarioInput } from '../../model/schemas/scenario.ts';
import { type Build, findBuild, labelBuild } from '../../store/builds.ts';
import { readRecord } from '../../store/read-record.ts';
import { slug } from '../../store/write-record.ts';
import { removeFolder } from '../../system/disk.ts';
import { runPool } from '../../system/process/pool.ts';
import type { Scope } from '../../system/process/scope.ts';
import type { Progress } from '../../system/progress.ts';
import { playScenario } from '../audit/play.ts';
import { smokeTestBuild } from '../audit/smoke.ts';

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
export class Measurer {
  readonly #scope: Scope;
  readonly #setting: Setting;
  readonly #installed = new Map<string, { build: Build; folder: string }>();
  /** Why a release does not work on this machine, or undefined where it was seen to work. */
  readonly #problems = new Map<string, string | undefined>();

  constructor(scope: Scope, setting: Setting) {
    this.#scope = scope;
    this.#setting = setting;
  }

  async measure(version: string, scenarios: Scenario[], isRepeat: boolean): Promise<Map<string, Outcome<AuditRun>>> {
    const { adapter, flags, timeoutMs, concurrency, progress } = this.#setting;
    const { signal } = this.#scope;
    const jobs = scenarios.map((scenario) => ({ scenario, folder: this.#folderOf(version, scenario, isRepeat) }));
    const missing = jobs.filter(({ folder }) => !isFinished(folder));
    const build = missing.length > 0 ? await this.#prepare(version) : undefined;
    if (build) {
      const label = `${isRepeat ? 'Confirming' : 'Playing'} ${plural(missing.length, 'scenario')} on ${labelBuild(build)}`;
      await progress.track(label, () =>
        runPool(missing, { concurrency, signal }, async (job) => {
          await removeFolder(job.folder);
          await playScenario(this.#scope, { ...job, build, flags, timeoutMs });
        }),
      );
    }
    signal?.throwIfAborted();

    const outcomes = new Map<string, Outcome<AuditRun>>();
    for (const job of jobs) {
      const stored = build || !missing.includes(job) ? readRecord(job.folder) : undefined;
      const run = stored && (await reportOnRecords([stored], [adapter])).runs.find(isAuditRun);
      const skipped = stored?.record.audit?.skipped?.reason ?? this.#problems.get(version) ?? 'It left no record.';
      outcomes.set(job.scenario.name, run ? { run } : { skipped });
    }
    return outcomes;
  }

  /** Removes the builds that it installed, but for these. */
  async keepOnly(versions: string[]): Promise<void> {
    for (const [version, { folder }] of this.#installed) {
      if (versions.includes(version)) continue;
      this.#installed.delete(version);
      await removeFolder(folder);
    }
  }

  async #prepare(version: string): Promise<Build | undefined> {
    const { adapter, format, flags, smokeTest, progress } = this.#setting;
    if (this.#problems.get(version)) return undefined;
    let build = this.#installed.get(version)?.build;
    try {
      if (!build) {
        const folder = await this.#scope.makeFolder();
        const options = { progress, installMissing: true, temporaryFolder: folder };
        build = await findBuild(this.#scope, { adapter, format, version }, options);
        this.#installed.set(version, { build, folder });
      }
      if (!this.#problems.has(version))
        this.#problems.set(version, await smokeTestBuild(this.#scope, build, flags, smokeTest));
    } catch (error) {
      if (!(error instanceof InputError) || this.#scope.signal?.aborted) throw error;
      this.#problems.set(version, error.message);
    }
    const problem = this.#problems.get(version);
    if (problem) progress.note(`Skipping ${adapter.name}@${version}. ${problem}`);
    return problem ? undefined : build;
  }

  /** The name changes with the scenario and with how the agent is started, so that no stale run is taken for this one. */
  #folderOf(version: string, scenario: Scenario, isRepeat: boolean): string {
    const { adapter, format, flags, out } = this.#setting;
    const { access, hook } = scenario;
    const start = [
      adapter.launch({ format, prompt: '', options: flags, version }),
      adapter.permissions({ access, commands: [], folders: [], flags, scripted: true, version }),
      adapter.script.connect({ url: 'http://127.0.0.1', home: '/', retries: 0, hook, version }),
    ];
    const asked = JSON.stringify([scenario, start, process.platform, process.arch]);
    const digest = createHash('sha256').update(asked).digest('hex').slice(0, 8);
    return join(out, slug(`${adapter.name}@${version}-${format}`), `${scenario.name}-${digest}-${isRepeat ? 2 : 1}`);
  }
}

/** A run that was cut off or timed out may go better next time. One that ended by itself stands, even if it did not play. */
function isFinished(folder: string): boolean {
  if (!existsSync(join(folder, RECORD_FILE))) return false;
  const { audit, exit, durationMs } = readRecord(folder).record;
  return !audit?.skipped || (durationMs !== null && !exit.stoppedBy && exit.signal === null);
}
