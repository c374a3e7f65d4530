import type { Adapter } from '../../agent/types.ts';
import { InputError } from '../../base/errors.ts';
import { groupBy, unique } from '../../base/lists.ts';
import { shellLine } from '../../base/shell.ts';
import { features } from '../../model/features/catalogue.ts';
import { findFeatureChanges } from '../../model/features/cells.ts';
import { lookUpBuild } from '../../model/features/lookup.ts';
import { grade } from '../../model/grading/score.ts';
import { signalNames } from '../../model/names.ts';
import type { BuildDrift, Drift } from '../../model/schemas/drift.ts';
import type { Report, Scorecard } from '../../model/schemas/report.ts';
import { type AuditRun, runsOf } from '../../model/schemas/runs.ts';
import { showExample } from './examples.ts';
import { findReplacement } from './replacement.ts';

const MOST_EXAMPLES = 10;

/** Says what changed between two audits. Ids, times, paths and token counts play no part. */
export function findDrift(before: Report, after: Report, adapters: readonly Adapter[] = []): Drift {
  const pairs = after.scorecards.flatMap((card) => {
    const counterpart =
      findCounterpart(card, before.scorecards) ??
      (isSingle(before) && isSingle(after) ? before.scorecards[0] : undefined);
    return counterpart ? [[counterpart, card] as const] : [];
  });
  const comparisons = pairs.map(([old, now]) =>
    compareBuilds(withNamesOf(now, sideOf(before, old)), sideOf(after, now), adapters),
  );
  if (!comparisons.some(({ compared, drifted }) => drifted || compared.length > 0)) {
    throw new InputError(
      'The two sides have no played scenario of one agent in common, so nothing can be compared. Audit both on the same scenarios.',
    );
  }
  const matched = new Set(pairs.flat());
  return {
    schemaVersion: 1,
    drifted: comparisons.some(({ drifted }) => drifted),
    comparisons,
    unmatched: [...before.scorecards, ...after.scorecards].filter((card) => !matched.has(card)).map(({ key }) => key),
  };
}

const isSingle = ({ scorecards }: Report) => scorecards.length === 1;

/** The newest scorecard of the same agent and format. The same system, flags and version are preferred, in that order. */
function findCounterpart({ agent, platform, flags }: Scorecard, cards: Scorecard[]) {
  const likeness = (card: Scorecard) =>
    4 * Number(card.platform?.os === platform?.os) +
    2 * Number(card.flags.join() === flags.join()) +
    Number(card.agent?.version === agent?.version);
  return cards
    .filter((card) => card.agent?.name === agent?.name && card.agent?.format === agent?.format)
    .sort((a, b) => likeness(a) - likeness(b))
    .at(-1);
}

interface Side {
  card: Scorecard;
  runs: Map<string, AuditRun[]>;
}

const sideOf = ({ runs }: Report, card: Scorecard): Side => ({
  card,
  runs: groupBy(runsOf(card, runs), ({ scenario }) => scenario),
});

/** A saved report may know a field by another name. Two fields with one shell line and one question are the same. */
function withNamesOf(other: Scorecard, { card, runs }: Side): Side {
  const rename = <Named extends Pick<Scorecard['fields'][number], 'name' | 'question' | 'shell'>>(field: Named) => ({
    ...field,
    name: other.fields.find((one) => one.question === field.question && one.shell === field.shell)?.name ?? field.name,
  });
  const renameIn = (run: AuditRun) => ({ ...run, audit: { ...run.audit, fields: run.audit.fields.map(rename) } });
  return {
    card: { ...card, fields: card.fields.map(rename) },
    runs: new Map([...runs].map(([scenario, some]) => [scenario, some.map(renameIn)])),
  };
}

const aspects: Record<string, (run: AuditRun) => unknown> = {
  verdict: ({ verdict }) => verdict,
  'exit code': ({ ending }) => ending.signal ?? ending.exitCode,
  ending: ({ ending }) => ending.state,
  'files changed': ({ tree }) => tree?.changes.filter(({ unexplained }) => !unexplained).length,
  'stray files': ({ tree }) =>
    tree?.changes.flatMap(({ path, unexplained }) => (unexplained ? path : [])).join(', ') || 'none',
  ...Object.fromEntries(signalNames.map((name) => [`${name} signal`, ({ signals }: AuditRun) => signals[name].answer])),
};

function compareBuilds(old: Side, now: Side, adapters: readonly Adapter[]): BuildDrift {
  const compared = old.card.scenarios.filter((name) => now.runs.has(name));
  const mentioned = [old, now].flatMap(({ card }) => [
    ...card.scenarios,
    ...card.skipped.filter(({ kind }) => kind === 'not-run').map(({ scenario }) => scenario),
  ]);
  const changes = compared.flatMap((scenario) =>
    Object.entries(aspects).flatMap(([what, read]) => {
      const [was = '', is = ''] = [old, now].map(({ runs }) =>
        unique((runs.get(scenario) ?? []).map((run) => String(read(run))))
          .sort()
          .join(' or '),
      );
      return was === is ? [] : [{ scenario, what, old: was, new: is }];
    }),
  );
  const stoppedPlaying = now.card.skipped
    .filter(({ kind, scenario }) => kind === 'not-run' && old.card.scenarios.includes(scenario))
    .map(({ scenario, reason }) => ({ scenario, reason }));
  const steady = compared.filter((name) => !now.runs.get(name)?.some(({ audit }) => audit.racy));
  const [lost, gained] = [findShifts(old, now, steady), findShifts(now, old, steady)];
  const isSame = (a: Shift) => (b: Shift) => a.field === b.field && a.question === b.question;
  const stoppedBeingRight = lost.map((shift) => ({
    ...shift,
    nowRightIn: gained.find(isSame(shift))?.scenarios ?? [],
    switchTo: findReplacement(now.card, shift),
  }));
  const featureChanges = compareFeatures(old.card, now.card, compared, adapters);
  const worse = featureChanges.filter(({ direction }) => direction === 'worse');
  const went = findMissingShapes(old, now, steady);
  const hadWhatWent = ({ audit: { shapes } }: AuditRun) =>
    went.some(
      ({ event, fields }) =>
        shapes[event] && (fields.length === 0 || fields.some((path) => shapes[event]?.includes(path))),
    );
  const moved = compared.filter(
    (name) =>
      changes.some(({ scenario }) => scenario === name) ||
      lost.some(({ scenarios }) => scenarios.includes(name)) ||
      worse.some((change) => change.new.sample?.scenario === name) ||
      (steady.includes(name) && old.runs.get(name)?.some(hadWhatWent)),
  );
  const examples = moved.slice(0, MOST_EXAMPLES).map((name) => {
    const fields = [...lost, ...gained].filter(({ scenarios }) => scenarios.includes(name)).map(({ field }) => field);
    return showExample(name, old.runs.get(name) ?? [], now.runs.get(name) ?? [], outcomeOf, unique(fields));
  });
  return {
    old: old.card.key,
    new: now.card.key,
    newVersion: old.card.agent?.version === now.card.agent?.version ? null : now.card.agent?.version,
    drifted: [worse, stoppedPlaying, changes, stoppedBeingRight, went].some(({ length }) => length > 0),
    features: featureChanges,
    differences: describeDifferences(old.card, now.card),
    compared,
    notComparable: unique(mentioned).filter(
      (name) => !compared.includes(name) && !stoppedPlaying.some(({ scenario }) => scenario === name),
    ),
    stoppedPlaying,
    changes,
    stoppedBeingRight,
    becameRight: gained.filter((shift) => !lost.some(isSame(shift))),
    went,
    appeared: findMissingShapes(now, old, steady),
    driftedIn: [...moved, ...stoppedPlaying.map(({ scenario }) => scenario)],
    examples,
  };
}

/** For a feature that got worse, this adds the flags and formats that are on record as doing better. */
function compareFeatures(old: Scorecard, now: Scorecard, compared: string[], adapters: readonly Adapter[]) {
  const { name, version, format } = now.agent ?? {};
  const measured = adapters.find((adapter) => adapter.name === name)?.measured?.();
  const onRecord = measured && version && format ? lookUpBuild(measured, version, format).features : undefined;
  return findFeatureChanges(old.features, now.features)
    .filter(({ feature }) => features[feature].scenarios.every((scenario) => compared.includes(scenario)))
    .map((change) => {
      const isDefault = change.direction === 'worse' && now.flags.length === 0;
      return { ...change, betterWith: (isDefault && onRecord?.[change.feature].betterWith) || [] };
    });
}

type Shift = BuildDrift['becameRight'][number];

const outcomeOf = (run: AuditRun) =>
  [...Object.values(aspects).map((read) => read(run)), ...run.audit.fields.map(({ holds }) => holds)].join();

function describeDifferences(old: Scorecard, now: Scorecard) {
  const settings: Record<string, (card: Scorecard) => string> = {
    agents: ({ agent }) => `${agent?.name} ${agent?.format}`,
    platforms: ({ platform }) => `${platform?.os} ${platform?.arch}`,
    flags: ({ flags }) => shellLine(flags) || 'none',
  };
  return Object.entries(settings).flatMap(([name, read]) =>
    read(old) === read(now) ? [] : `The ${name} differ: ${read(old)}, then ${read(now)}.`,
  );
}

/** Fields that are right on one side and wrong on the other. */
function findShifts(right: Side, wrong: Side, scenarios: string[]) {
  return right.card.fields.flatMap(({ name, question }) => {
    const gradesIn = ({ runs }: Side, scenario: string) =>
      (runs.get(scenario) ?? []).flatMap(({ audit }) =>
        audit.fields
          .filter((field) => field.name === name && field.question === question)
          .map(({ holds }) => grade(holds, audit.truth[question])),
      );
    const shifted = scenarios.filter(
      (scenario) =>
        gradesIn(right, scenario).every((found) => found === 'right') &&
        gradesIn(wrong, scenario).some((found) => found !== 'right'),
    );
    return shifted.length > 0 ? [{ field: name, question, scenarios: shifted }] : [];
  });
}

function shapesIn({ runs }: Side, scenarios: string[]) {
  const shapes = new Map<string, string[]>();
  for (const { audit } of scenarios.flatMap((name) => runs.get(name) ?? []))
    for (const [event, paths] of Object.entries(audit.shapes))
      shapes.set(event, unique([...(shapes.get(event) ?? []), ...paths]));
  return shapes;
}

/** Events and fields that one side printed and the other did not. A field within a missing field is not listed. */
function findMissingShapes(having: Side, lacking: Side, scenarios: string[]) {
  const [had, has] = [shapesIn(having, scenarios), shapesIn(lacking, scenarios)];
  return [...had].flatMap(([event, paths]) => {
    // An event is named by its `type` fields, so an event that gains such a field gets a longer name.
    const renamed = [...has].filter(([name]) => name.startsWith(`${event} `) && !had.has(name));
    const others = has.get(event) ?? (renamed.length > 0 && renamed.flatMap(([, fields]) => fields));
    if (!others) return [{ event, fields: [] }];
    const missing = paths.filter((path) => !others.includes(path));
    const fields = missing.filter(
      (path) => !missing.some((outer) => path.startsWith(`${outer}.`) || path.startsWith(`${outer}[`)),
    );
    return fields.length > 0 ? [{ event, fields }] : [];
  });
}
