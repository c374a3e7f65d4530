import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { builtInAdapters } from '../adapters/index.ts';
import { findAdapter } from '../core/agent/spec.ts';
import { discoverIn } from '../core/analysis/discover/discover.ts';
import { describeChanges, nameDifferences } from '../core/analysis/history/changes.ts';
import { followFeatures } from '../core/analysis/history/features.ts';
import { isMeasured, searchReleases } from '../core/analysis/history/search.ts';
import { shellLine } from '../core/base/shell.ts';
import { decidingScenarios } from '../core/model/features/catalogue.ts';
import { isAuditRun } from '../core/model/schemas/runs.ts';
import { readRecord } from '../core/store/read-record.ts';
import { inspect } from '../index.ts';
import { type Bench, BIN, libraryLine, nodeLine, race } from './race.ts';

const SIZES = [1, 10];
const [OLD, NEW] = ['codex@0.172.0', 'codex@0.177.4'];
const fixtureOf = (name: string) => `${name}@${findAdapter(name, builtInAdapters).npm?.verified}`;

export function signals({ cwd }: Bench): void {
  const tenfold = 'Array(10).fill(ae.builtInAdapters).flat()';
  const lines = {
    'an empty Node': nodeLine(''),
    'every agent': `${BIN} signals`,
    'one release, in full': `${BIN} signals claude@2.1.290 --verbose`,
    'ten times the agents, by the library': libraryLine(
      `ae.render(await ae.signals([], { adapters: ${tenfold} }), 'table')`,
    ),
  };
  race('signals', lines, cwd);
}

/** Copies an audit with each scenario this many times, under names of their own. */
function enlarge(build: string, size: number, into: string): string[] {
  return readdirSync(`fixtures/${build}`).flatMap((scenario) =>
    Array.from({ length: size }, (_, copy) => {
      const name = copy === 0 ? scenario : `${scenario}-${copy}`;
      const [folder, record] = [join(into, name), join(into, name, 'record.json')];
      cpSync(`fixtures/${build}/${scenario}`, folder, { recursive: true });
      writeFileSync(record, readFileSync(record, 'utf8').replace(`"scenario": "${scenario}"`, `"scenario": "${name}"`));
      return folder;
    }),
  );
}

export function diff({ cwd }: Bench): void {
  const lines = SIZES.map((size) => {
    const [{ length }] = [enlarge(OLD, size, join(cwd, `old-${size}`)), enlarge(NEW, size, join(cwd, `new-${size}`))];
    return [`${length} scenarios on each side`, `${BIN} diff old-${size} new-${size} || test $? = 1`];
  });
  race('diff, on stored audits', Object.fromEntries(lines), cwd);
}

export function site({ cwd }: Bench): void {
  const script = shellLine([
    process.execPath,
    '--import',
    import.meta.resolve('tsx'),
    resolve('scripts/site/index.ts'),
  ]);
  const lines = SIZES.map((size) => {
    const fixtures = join(cwd, String(size), 'fixtures');
    cpSync('fixtures/history', join(fixtures, 'history'), { recursive: true });
    // The site bundles one of its scripts, which it finds from the current folder.
    symlinkSync(resolve('scripts'), join(cwd, String(size), 'scripts'));
    const builds = readdirSync('fixtures').filter((name) => name.includes('@'));
    const { length } = builds.flatMap((build) => enlarge(build, size, join(fixtures, build)));
    return [
      `${length} recorded runs`,
      `cd ${size} && TSX_TSCONFIG_PATH=${shellLine([resolve('tsconfig.json')])} ${script} site`,
    ];
  });
  race('the site', Object.fromEntries(lines), cwd, 1);
}

/** `discover` and `history` spend most of their time in the agent, so these time our own work on recorded runs. */
async function timeOurShare(label: string, work: () => Promise<unknown>) {
  const started = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(started);
  console.log(`  ${label.padEnd(38)}processor${((user + system) / 1000).toFixed(0).padStart(7)} ms`);
}

export async function discover({ cwd }: Bench): Promise<void> {
  console.log('\ndiscover, without the runs of the agent');
  for (const build of ['codex', 'pi'].map(fixtureOf)) {
    for (const size of SIZES) {
      const records = enlarge(build, size, join(cwd, `${build}-${size}`)).map((folder) => readRecord(folder));
      await timeOurShare(`${build}, ${records.length} scenarios`, () => discoverIn(records));
    }
  }
}

export async function history(): Promise<void> {
  console.log('\nhistory, without installs and runs of the agent');
  const adapter = findAdapter('codex', builtInAdapters);
  const audits = await Promise.all(
    [OLD, NEW].map(async (build) => (await inspect([`fixtures/${build}`])).runs.filter(isAuditRun)),
  );
  const scenarios = decidingScenarios.filter((name) => audits[0]?.some(({ scenario }) => scenario === name));
  for (const size of SIZES) {
    const versions = Array.from({ length: 125 * size }, (_, minor) => `1.${minor}.0`);
    // The output flips at every 20th release, as often as it has moved in the record.
    const runsAt = (release: number) =>
      (audits[Math.floor(release / 20) % 2] ?? []).map((run) => ({ ...run, source: `${release} ${run.source}` }));
    await timeOurShare(`${versions.length} releases`, async () => {
      const { results, shifts } = await searchReleases({
        releases: versions.length,
        scenarios,
        every: 16,
        findDifferences: nameDifferences(adapter),
        play: async ({ release, scenarios: wanted }) =>
          new Map(
            runsAt(release).flatMap((run) => (wanted.includes(run.scenario) ? [[run.scenario, { run }] as const] : [])),
          ),
      });
      const measurements = results.filter(isMeasured);
      return [
        describeChanges(shifts, measurements, versions, adapter),
        followFeatures(measurements, versions, adapter),
      ];
    });
  }
}
