import { join, resolve } from 'node:path';
import { parseAgent } from '../../agent/spec.ts';
import type { Adapter } from '../../agent/types.ts';
import { describeChanges, nameDifferences } from '../../analysis/history/changes.ts';
import { followFeatures } from '../../analysis/history/features.ts';
import { findGaps } from '../../analysis/history/gaps.ts';
import { isMeasured, type PlayResult, searchReleases } from '../../analysis/history/search.ts';
import { InputError } from '../../base/errors.ts';
import { groupBy } from '../../base/lists.ts';
import { plural } from '../../base/text.ts';
import type { History, Release } from '../../model/schemas/history.ts';
import { allSteps, type Scenario, type ScenarioInput } from '../../model/schemas/scenario.ts';
import { loadScenarios } from '../../scripted/load.ts';
import { whyNotApplicable } from '../../scripted/needs.ts';
import { smokeTest } from '../../scripted/scenarios.ts';
import { checkArgs } from '../../store/agents.ts';
import { type Listed, listReleases } from '../../store/releases.ts';
import { noteRecords } from '../../store/stored.ts';
import { slug } from '../../store/write-record.ts';
import { recordsFolder } from '../../system/folders.ts';
import { withLock } from '../../system/lock.ts';
import { withScope } from '../../system/process/scope.ts';
import { silent } from '../../system/progress.ts';
import { type AuditOptions, DEFAULT_CONCURRENCY } from '../audit.ts';
import { createMeasurer } from './measure.ts';

export interface HistoryOptions extends Omit<AuditOptions, 'agents'> {
  /** Also measure each Nth release, to see a change that was later undone. */
  every?: number | undefined;
}

/** Finds the releases at which an agent's contract moved. It takes `name[@from..to][:format]`. */
export async function history(target: string, options: HistoryOptions): Promise<History> {
  const { adapters, every, signal, timeoutMs, progress = silent } = options;
  const { agent, range } = parseTarget(target, adapters);
  const { adapter, format } = parseAgent(agent, adapters);
  checkArgs({ ...options, agents: [agent] });
  if (every !== undefined && !(Number.isInteger(every) && every > 0))
    throw new InputError(`every takes a whole number above zero, not ${every}.`);
  const flags = Object.values(options.args ?? {}).flat();
  const scenarios = loadPlayable(options.scenarios ?? [], adapter);
  const names = scenarios.map(({ name }) => name);
  const out = resolve(options.out ?? join(recordsFolder(), `history-${slug(adapter.name)}`));
  const concurrency = options.concurrency ?? DEFAULT_CONCURRENCY;

  return withScope({ signal }, async (scope) => {
    const listed = await listReleases(scope, adapter, range);
    const versions = listed.map(({ version }) => version);
    progress.note(
      `Searching ${plural(versions.length, 'release')} of ${adapter.name}, ${versions[0]} to ${versions.at(-1)}.`,
    );
    const setting = { adapter, format, flags, out, concurrency, timeoutMs, progress };
    const measure = createMeasurer(scope, { ...setting, smokeTest: smokeTestFor(scenarios) });
    const { results, shifts } = await withLock(out, signal, () =>
      searchReleases({
        releases: versions.length,
        scenarios: names,
        every,
        findDifferences: nameDifferences(adapter),
        play({ release, scenarios: wanted, isRepeat, keep }) {
          const chosen = scenarios.filter(({ name }) => wanted.includes(name));
          return measure(
            versions[release] ?? '',
            chosen,
            isRepeat,
            versions.filter((_, index) => keep.includes(index)),
          );
        },
      }),
    );
    await noteRecords(progress, out);
    const measurements = results.filter(isMeasured);
    return {
      schemaVersion: 1,
      agent: { name: adapter.name, title: adapter.title ?? adapter.name, format },
      flags,
      platform: { os: process.platform, arch: process.arch },
      scenarios: names,
      releases: listed.map((entry, index) => describeRelease(entry, index, results)),
      features: followFeatures(measurements, versions, adapter),
      ...describeChanges(shifts, measurements, versions, adapter),
      gaps: findGaps(measurements, versions),
    };
  });
}

/** A search that could compare nothing must not look like a search that found no change. */
export function requireCompared({ agent, scenarios, releases }: History): void {
  if (scenarios.some((name) => releases.filter(({ measured }) => measured.includes(name)).length > 1)) return;
  const reason = releases.flatMap(({ skipped }) => skipped)[0]?.reason ?? 'Name a wider range.';
  throw new InputError(`No two releases of ${agent.name} could be measured, so nothing was compared. ${reason}`);
}

function parseTarget(target: string, adapters: readonly Adapter[]) {
  const [, name = '', ends, format = ''] = /^([^@:]*)(?:@([^:]*))?(:.*)?$/s.exec(target) ?? [];
  const [from, to, ...more] = ends?.split('..') ?? [];
  if (ends !== undefined && (to === undefined || more.length > 0 || to.startsWith('.')))
    throw new InputError(
      `"${ends}" is no range. Write ${name}@OLD..NEW, or ${name}@OLD.. to end at the latest release.`,
    );
  for (const end of [from, to]) if (end) parseAgent(`${name}@${end}`, adapters);
  return { agent: name + format, range: { from: from || undefined, to: to || undefined } };
}

function loadPlayable(wanted: readonly string[], adapter: Adapter) {
  const scenarios = loadScenarios(wanted);
  for (const scenario of wanted.length > 0 ? scenarios : []) {
    const reason = whyNotApplicable(scenario, adapter)?.reason;
    if (reason)
      throw new InputError(`${adapter.name} cannot play ${scenario.name}. ${reason} Leave that scenario out.`);
  }
  return scenarios.filter((scenario) => !whyNotApplicable(scenario, adapter));
}

/** An edit tool that we call wrongly on some release would look like a refusal, so each release must make an edit first. */
function smokeTestFor(scenarios: Scenario[]): ScenarioInput {
  const edit = { op: 'edit', path: 'README.md', from: 'Utilities', to: 'Tools' } as const;
  const hasEdit = scenarios.flatMap(allSteps).some(({ op }) => op === 'edit');
  return { ...smokeTest, steps: [...(hasEdit ? [edit] : []), ...smokeTest.steps] };
}

function describeRelease(listed: Listed, index: number, all: PlayResult[]): Release {
  const results = all.filter(({ release }) => release === index);
  const skips = results.flatMap((result) => (isMeasured(result) ? [] : [result]));
  return {
    ...listed,
    measured: results.filter(isMeasured).map(({ scenario }) => scenario),
    skipped: [...groupBy(skips, ({ skipped }) => skipped)].map(([reason, group]) => ({
      reason,
      scenarios: group.map(({ scenario }) => scenario),
    })),
  };
}
