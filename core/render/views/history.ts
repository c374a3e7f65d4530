import semver from 'semver';
import { groupsOf, unique } from '../../base/lists.ts';
import { clip, listSome, plural } from '../../base/text.ts';
import { featureIds, features } from '../../model/features/catalogue.ts';
import { listFeatureChanges } from '../../model/features/spans.ts';
import type { History, Release, ReleaseChange, RunExcerpt } from '../../model/schemas/history.ts';
import { anchor, type Block, type Content, type Presentation } from '../formats/document.ts';
import { changeItem, describeFeatureChange } from './features/cell.ts';
import { dim, facts, list, section, table } from './pieces.ts';

export const presentHistory = (history: History): Presentation => ({
  title: `History of ${history.agent.title}`,
  data: history,
  blocks: (medium) => [
    { heading: `History of ${history.agent.title}`, level: 1 },
    concludeHistory(history),
    viewFeatureChanges(history),
    medium === 'brief' ? viewBrief(history) : [viewTimeline(history), viewChanges(history), viewCoverage(history)],
  ],
  cases: () => [
    ...changedFeatures(history).map((change) => ({
      suite: 'features',
      name: `${change.feature} in ${change.to}`,
      failure: change.direction === 'worse' ? describeFeatureChange(change, change.to) : undefined,
    })),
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

// A history that was stored before features were measured has none.
const changedFeatures = (history: History) => listFeatureChanges(history.features ?? {});

/** Each feature whose support changed, newest first. */
function viewFeatureChanges(history: History): Content {
  const versions = history.releases.map(({ version }) => version);
  const items = changedFeatures(history).map((change) => {
    const { from, to, feature } = change;
    const doubt = history.unconfirmed.find(
      (other) => other.to === to && other.scenarios.some((name) => features[feature].scenarios.includes(name)),
    )?.doubt;
    const isPlaced = versions.indexOf(to) - versions.indexOf(from) === 1;
    const note = [!isPlaced && `The change came after ${from}.`, doubt && `Unconfirmed: ${doubt}`];
    return { ...changeItem(change, to), note: note.filter(Boolean).join(' ') };
  });
  return list(items);
}

/** A feature is decided only if all of its scenarios are played. */
function viewMissingScenarios({ scenarios, features: decided = {} }: History): Content {
  const missing = featureIds
    .filter((id) => !decided[id]?.length && scenarios.includes(features[id].scenarios[0]))
    .flatMap((id) => features[id].scenarios.filter((name) => !scenarios.includes(name)));
  const options = unique(missing).map((name) => `--scenario ${name}`);
  return options.length > 0 && dim(`To see which features changed, add: ${options.join(' ')}`);
}

function concludeHistory(history: History): Block {
  const { releases, changes, scenarios, unconfirmed } = history;
  const measured = measuredIn(history);
  if (measured.length < 2) return { answer: 'No two releases could be measured.', tone: 'bad' };
  const range = `from ${measured[0]?.version} to ${measured.at(-1)?.version}`;
  const isWhole = releases.every((release) => release.measured.length === scenarios.length);
  const isSampled = releases.some(({ measured, skipped }) => measured.length + skipped.length < scenarios.length);
  const limit = isSampled
    ? ' A change that was undone between two measured releases is not seen: --every N measures more.'
    : '';
  const changed = changedFeatures(history);
  const worse = changed.filter(({ direction }) => direction === 'worse').length;
  const note = `${measured.length} of ${plural(releases.length, 'release')} were measured.${limit}`;
  if (changed.length > 0)
    return {
      answer: `Features changed ${plural(changed.length, 'time')} ${range}: ${changed.length - worse} for the better, ${worse} for the worse.`,
      tone: worse > 0 ? 'bad' : 'good',
      note,
    };
  const found =
    changes.length > 0
      ? `The output moved at ${plural(changes.length, 'release')}`
      : `No change was ${unconfirmed.length > 0 ? 'confirmed' : 'found'}`;
  return {
    answer: `${found} ${range}.`,
    tone: changes.length > 0 ? 'bad' : isWhole && unconfirmed.length === 0 ? 'good' : 'warn',
    note,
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

/** Where no feature changed, this gives the newest change in the raw output, and a line for each other change. */
function viewBrief(history: History): Content {
  const events = listEvents(history);
  const newest = events.find(({ kind }) => kind === 'changes') ?? events[0];
  const others = events
    .filter((event) => event !== newest)
    .map(({ to, label, moved: [first = ''] }) => clip(`${to} ${label}: ${first}`, 78));
  const moved = unique(events.filter(({ kind }) => kind === 'changes').map(({ to }) => to));
  const skipped = history.releases.filter(({ skipped }) => skipped.length > 0).map(({ version }) => version);
  return [
    changedFeatures(history).length > 0
      ? moved.length > 0 && `Raw events, fields or outcomes moved in ${listSome(moved, 8)}.`
      : [
          newest && viewChange({ ...newest, moved: shorten(newest.moved, 3) }),
          section('Other releases', list(shorten(others, 5))),
        ],
    viewMissingScenarios(history),
    skipped.length > 0 && { text: `Some scenarios did not play on ${listSome(skipped, 3)}.`, tone: 'warn' },
    dim('All that moved, the evidence, and what was measured: --verbose'),
  ];
}

function viewTimeline(history: History): Content {
  const dateOf = (to: string) => history.releases.find(({ version }) => version === to)?.date ?? undefined;
  const rows = listEvents(history).map(({ to, from, label, tone, id, moved }) => [
    { text: to, note: dateOf(to), link: `#${id}` },
    { text: label, tone, note: `from ${from}` },
    { text: moved[0] ?? '', note: shorten(moved.slice(1), 2).join('\n') },
  ]);
  return section({ heading: 'Timeline' }, table(['Release', 'Contract', 'What moved'], rows));
}

const viewChanges = (history: History): Content =>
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

function viewCoverage(history: History): Content {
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
