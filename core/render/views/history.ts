import semver from 'semver';
import { groupBy } from '../../base/lists.ts';
import { listSome, plural } from '../../base/text.ts';
import type { Change, History, Sample } from '../../model/schemas/history.ts';
import { anchor, type Block, type Medium, type Presentation, type Span, section } from '../formats/document.ts';

export const presentHistory = (history: History): Presentation => ({
  title: `History of ${history.agent.title}`,
  data: history,
  blocks: (medium) => [
    { heading: `History of ${history.agent.title}`, level: 1 },
    concludeHistory(history),
    ...viewTimeline(history, medium),
    ...viewCoverage(history, medium),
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

const BRIEF_LINES = 4;
const MOST_BRIEF_EVENTS = 3;

export function viewTimeline(history: History, medium: Medium): Block[] {
  const events = listEvents(history);
  const dateOf = (version: string) =>
    history.releases.find((release) => release.version === version)?.date ?? undefined;
  const shorten = (lines: string[], most: number) =>
    lines.length > most + 1 ? [...lines.slice(0, most), `And ${lines.length - most} more.`] : lines;
  const overview: Block = {
    head: ['Release', 'Contract', 'What moved'],
    rows: events.map(({ to, from, label, tone, id, moved }) => [
      { text: to, note: dateOf(to), link: `#${id}` },
      { text: label, tone, note: `from ${from}` },
      medium === 'brief'
        ? shorten(moved, 1).join(' ')
        : { text: moved[0] ?? '', note: shorten(moved.slice(1), 2).join('\n') },
    ]),
  };
  const details = events.flatMap((event): Block[] => [
    { heading: `${event.from} → ${event.to}: ${event.label}`, level: 3, id: event.id },
    { list: medium === 'brief' ? shorten(event.moved, BRIEF_LINES) : event.moved },
    ...viewDoubts(event),
    ...(event.kind === 'unconfirmed' ? [] : [{ text: 'What a pipeline should do:' }, { list: event.advice }]),
    ...event.evidence.map((evidence) => ({
      part: `Evidence: ${evidence.scenario}`,
      blocks: [viewSamples(event, evidence)],
    })),
  ]);
  if (medium === 'brief' && events.length > MOST_BRIEF_EVENTS)
    return [overview, { text: 'All that moved, what to do about it, and the evidence: --verbose', tone: 'dim' }];
  if (events.length === 0 || medium === 'brief') return details;
  return [{ heading: 'Timeline' }, overview, { heading: 'What moved' }, ...details];
}

function viewDoubts({ between, doubt }: Change & { doubt?: string }): Span[] {
  return [
    between.length > 0 && `It may have come with a release that was skipped: ${listSome(between)}.`,
    doubt,
  ].flatMap((text) => (text ? [{ text, tone: 'warn' }] : []));
}

export const viewSamples = ({ from, to }: Change, evidence: Change['evidence'][number]): Block => ({
  sides: [viewSample(from, evidence.old), viewSample(to, evidence.new)],
});

const viewSample = (version: string, { verdict, exitCode, files, lines }: Sample): Block[] => [
  {
    facts: [
      ['Release', version],
      ['Verdict', verdict],
      ['Exit code', String(exitCode ?? 'none')],
      ['On disk', files.join(', ') || 'no change'],
    ],
  },
  ...(lines.length > 0
    ? [
        {
          log: lines.map((line) => ({
            label: line.slice(0, line.indexOf(':')),
            text: line.slice(line.indexOf(':') + 2),
          })),
        },
      ]
    : []),
];

export function viewCoverage(history: History, medium: Medium): Block[] {
  const { scenarios, releases } = history;
  const [whole, partly] = [true, false].map((isWhole) =>
    measuredIn(history).filter(({ measured }) => (measured.length === scenarios.length) === isWhole),
  );
  const versionsOf = (list: { version: string }[] = []) => list.map(({ version }) => version).join(', ') || 'none';
  const skips = releases.flatMap(({ version, skipped }) => skipped.map((skip) => ({ version, ...skip })));
  const rows = [...groupBy(skips, ({ reason, scenarios }) => `${reason} ${scenarios}`).values()].map((group) => [
    versionsOf(group),
    listSome(group[0].scenarios, 3),
    group[0].reason,
  ]);
  return [
    { heading: 'What was measured' },
    {
      facts: [
        ['Scenarios', medium === 'brief' ? listSome(scenarios) : scenarios.join(', ')],
        ['On all of them', versionsOf(whole)],
        ...(partly?.length ? [['On some', versionsOf(partly)] satisfies [string, string]] : []),
      ],
    },
    ...section('Skipped, so nothing is known of them', rows, { head: ['Releases', 'Scenarios', 'Why'], rows }),
  ];
}
