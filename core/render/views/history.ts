import semver from 'semver';
import { groupsOf } from '../../base/lists.ts';
import { clip, listSome, plural } from '../../base/text.ts';
import type { History, Release, ReleaseChange, RunExcerpt } from '../../model/schemas/history.ts';
import { anchor, type Block, type Content, type Presentation } from '../formats/document.ts';
import { dim, facts, list, section, table } from './pieces.ts';

export const presentHistory = (history: History): Presentation => ({
  title: `History of ${history.agent.title}`,
  data: history,
  blocks: (medium) => [
    { heading: `History of ${history.agent.title}`, level: 1 },
    concludeHistory(history),
    medium === 'brief' ? viewBrief(history) : [viewTimeline(history), viewChanges(history), viewCoverage(history)],
  ],
  cases: () => [
    ...history.changes.map(({ from, to, moved }) => ({
      suite: 'history',
      name: `${from} → ${to}`,
      failure: moved.join(' '),
    })),
    ...history.releases
      .filter(({ measured, skipped }) => measured.length + skipped.length > 0)
      .map(({ version, measured }) => ({ suite: 'releases', name: version, skipped: measured.length === 0 })),
  ],
});

const measuredIn = ({ releases }: History) => releases.filter(({ measured }) => measured.length > 0);

export function concludeHistory(history: History): Block {
  const { releases, changes, scenarios, unconfirmed } = history;
  const measured = measuredIn(history);
  if (measured.length < 2) return { answer: 'No two releases could be measured.', tone: 'bad' };
  const range = `from ${measured[0]?.version} to ${measured.at(-1)?.version}`;
  const isWhole = releases.every((release) => release.measured.length === scenarios.length);
  const isSampled = releases.some(({ measured, skipped }) => measured.length + skipped.length < scenarios.length);
  const limit = isSampled
    ? ' A change that was undone between two measured releases is not seen: --every N measures more.'
    : '';
  const found =
    changes.length > 0
      ? `The contract moved at ${plural(changes.length, 'release')}`
      : `No change was ${unconfirmed.length > 0 ? 'confirmed' : 'found'}`;
  return {
    answer: `${found} ${range}.`,
    tone: changes.length > 0 ? 'bad' : isWhole && unconfirmed.length === 0 ? 'good' : 'warn',
    note: `${measured.length} of ${plural(releases.length, 'release')} were measured.${limit}`,
  };
}

const kinds = {
  changes: { label: 'changed', tone: 'bad' },
  improvements: { label: 'improved', tone: 'good' },
  unconfirmed: { label: 'unconfirmed', tone: 'warn' },
} as const;

/** Everything that was found, newest first. */
export const listEvents = (history: History) =>
  (['changes', 'improvements', 'unconfirmed'] as const)
    .flatMap((kind) =>
      history[kind].map((change) => ({ ...change, kind, ...kinds[kind], id: anchor(kind, change.from, change.to) })),
    )
    .sort((a, b) => semver.compare(b.to, a.to));

type Event = ReturnType<typeof listEvents>[number];

const shorten = (lines: string[], most: number) =>
  lines.length > most + 1 ? [...lines.slice(0, most), `And ${lines.length - most} more.`] : lines;

/** The newest change with what to do about it, and then a line for each other. */
function viewBrief(history: History): Content {
  const events = listEvents(history);
  const newest = events.find(({ kind }) => kind === 'changes') ?? events[0];
  const others = events
    .filter((event) => event !== newest)
    .map(({ to, label, moved: [first = ''] }) => clip(`${to} ${label}: ${first}`, 78));
  const skipped = history.releases.filter(({ skipped }) => skipped.length > 0).map(({ version }) => version);
  return [
    newest && viewChange({ ...newest, moved: shorten(newest.moved, 3) }),
    section('Other releases', list(shorten(others, 5))),
    skipped.length > 0 && { text: `Some scenarios did not play on ${listSome(skipped, 3)}.`, tone: 'warn' },
    dim('All that moved, the evidence, and what was measured: --verbose'),
  ];
}

export function viewTimeline(history: History): Content {
  const dateOf = (to: string) => history.releases.find(({ version }) => version === to)?.date ?? undefined;
  const rows = listEvents(history).map(({ to, from, label, tone, id, moved }) => [
    { text: to, note: dateOf(to), link: `#${id}` },
    { text: label, tone, note: `from ${from}` },
    { text: moved[0] ?? '', note: shorten(moved.slice(1), 2).join('\n') },
  ]);
  return section({ heading: 'Timeline' }, table(['Release', 'Contract', 'What moved'], rows));
}

export const viewChanges = (history: History): Content =>
  section({ heading: 'What moved' }, listEvents(history).map(viewChange));

function viewChange(event: Event & { doubt?: string }): Content {
  const { from, to, label, id, moved, between, doubt, advice, evidence } = event;
  const skipped = between.length > 0 && `It may have come with a release that was skipped: ${listSome(between)}.`;
  return [
    { heading: `${from} → ${to}: ${label}`, level: 3, id },
    list(moved),
    [skipped, doubt].map((text) => text && { text, tone: 'warn' }),
    !doubt && ['What a pipeline should do:', list(advice)],
    evidence.map((shown) => ({ part: `Evidence: ${shown.scenario}`, blocks: viewSamples(event, shown) })),
  ];
}

export const viewSamples = ({ from, to }: ReleaseChange, evidence: ReleaseChange['evidence'][number]): Block => ({
  sides: [viewSample(from, evidence.old), viewSample(to, evidence.new)],
});

function viewSample(version: string, { verdict, exitCode, files, lines }: RunExcerpt): Content {
  const log = lines.map((line) => ({ label: line.replace(/:.*/s, ''), text: line.replace(/^\w+: /, '') }));
  const onDisk = files.join(', ') || 'no change';
  return [
    facts({ Release: version, Verdict: verdict, 'Exit code': String(exitCode ?? 'none'), 'On disk': onDisk }),
    log.length > 0 && { log },
  ];
}

export function viewCoverage(history: History): Content {
  const { scenarios, releases } = history;
  const versionsOf = (some: { version: string }[]) => some.map(({ version }) => version).join(', ');
  const isWhole = ({ measured }: Release) => measured.length === scenarios.length;
  const skips = releases.flatMap(({ version, skipped }) => skipped.map((skip) => ({ version, ...skip })));
  const rows = groupsOf(skips, ({ reason, scenarios }) => `${reason} ${scenarios}`).map((group) => [
    versionsOf(group),
    listSome(group[0].scenarios, 3),
    group[0].reason,
  ]);
  return [
    { heading: 'What was measured' },
    facts({
      Scenarios: scenarios.join(', '),
      'On all of them': versionsOf(releases.filter(isWhole)) || 'none',
      'On some': versionsOf(measuredIn(history).filter((release) => !isWhole(release))),
    }),
    section('Skipped, so nothing is known of them', table(['Releases', 'Scenarios', 'Why'], rows)),
  ];
}
