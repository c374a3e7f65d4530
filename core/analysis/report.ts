import pMap from 'p-map';
import semver from 'semver';
import type { Adapter } from '../agent/types.ts';
import { unique } from '../base/lists.ts';
import type { StoredRecord } from '../model/schemas/record.ts';
import type { Report, Run, SkippedRun } from '../model/schemas/report.ts';
import type { BuildIdentity } from '../model/schemas/runs.ts';
import { builtInScenarios } from '../scripted/scenarios.ts';
import { findInShellLine } from '../store/secrets/known.ts';
import { Masker } from '../store/secrets/masker.ts';
import { buildScorecards } from './audit/scorecard.ts';
import { judgeRecord } from './judge-record.ts';
import { markSuperseded, summarise } from './summary.ts';

export type Entry = Run | SkippedRun;

export async function reportOnRecords(records: StoredRecord[], adapters: readonly Adapter[]): Promise<Report> {
  return buildReport(await pMap(records, (stored) => toEntry(stored, adapters), { concurrency: 8 }), adapters);
}

export async function toEntry(stored: StoredRecord, adapters: readonly Adapter[]): Promise<Entry> {
  const { agent, flags, platform, audit } = stored.record;
  return audit?.skipped
    ? { agent, flags, platform, scenario: audit.scenario, ...audit.skipped }
    : judgeRecord(stored, adapters);
}

/** The order comes from the runs themselves, so that the same records give the same report however they are named. */
export function buildReport(given: Entry[], adapters: readonly Adapter[], problems: Report['problems'] = []): Report {
  const mask = maskerFor(given.filter(isRun));
  const entries = given.map((entry) => (isRun(entry) ? mask(entry) : entry));
  const byBuild = compareBuilds(adapters);
  const audited = entries
    .filter(({ scenario }) => scenario !== null)
    .sort((a, b) => byBuild(a, b) || compareScenarios(a.scenario ?? '', b.scenario ?? ''));
  const others = entries.filter(isRun).filter(({ scenario }) => scenario === null);
  const runs = [...audited.filter(isRun), ...markSuperseded(others), ...others.filter(({ trial }) => !trial)];
  const skipped = audited.flatMap((entry) => (isRun(entry) ? [] : [entry]));
  return {
    schemaVersion: 1,
    runs,
    scorecards: buildScorecards(runs, skipped, adapters).sort(byBuild),
    summaries: summarise(runs),
    problems: new Masker(process.env).data(problems),
  };
}

/** Masks every run that we print or return. Records were masked as they were written, but logs and older records were not. */
export function maskerFor(runs: Run[]): (run: Run) => Run {
  const commands = runs.flatMap(({ command, checks }) => [command, checks.map((check) => check.command)]);
  const masker = new Masker(process.env).withCommands(commands);
  return (run) => {
    const refused = run.refusals.flatMap(({ subject }) => subject ?? []);
    const own = unique([...run.commands.map(({ command }) => command), ...refused]).flatMap(findInShellLine);
    const masked = masker.data(own.length > 0 ? new Masker(process.env).withSecrets(own).data(run) : run);
    // The paths of our own files are not masked, since the user must be able to open them.
    return { ...masked, source: run.source, patch: run.patch };
  };
}

const isRun = (entry: Entry): entry is Run => 'verdict' in entry;

const naturally = (a: unknown, b: unknown) =>
  a === b ? 0 : String(a).localeCompare(String(b), 'en', { numeric: true });

/** Oldest first, with a prerelease before its release. What is no version comes before them all. */
const compareVersions = (a?: string | null, b?: string | null) =>
  semver.compare(semver.valid(a) ?? '0.0.0', semver.valid(b) ?? '0.0.0') || naturally(a, b);

function compareBuilds(adapters: readonly Adapter[]) {
  const adapterOf = ({ agent }: BuildIdentity) => adapters.findIndex(({ name }) => name === agent?.name);
  const formatOf = (run: BuildIdentity) =>
    Object.keys(adapters[adapterOf(run)]?.formats ?? {}).indexOf(run.agent?.format ?? '');
  return (a: BuildIdentity, b: BuildIdentity) =>
    adapterOf(a) - adapterOf(b) ||
    naturally(a.agent?.name, b.agent?.name) ||
    formatOf(a) - formatOf(b) ||
    compareVersions(a.agent?.version, b.agent?.version) ||
    naturally(a.platform?.os, b.platform?.os) ||
    naturally(a.flags.join(), b.flags.join());
}

/** The built-in scenarios in their own order, and then the user's by name. */
function compareScenarios(a: string, b: string) {
  const place = (name: string) => {
    const index = builtInScenarios.findIndex((scenario) => scenario.name === name);
    return index === -1 ? builtInScenarios.length : index;
  };
  return place(a) - place(b) || naturally(a, b);
}
