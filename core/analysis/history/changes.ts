import type { Adapter } from '../../agent/types.ts';
import { groupBy, groupsOf, unique } from '../../base/lists.ts';
import { listSome } from '../../base/text.ts';
import { type Question, questionText } from '../../model/names.ts';
import type { BuildDrift } from '../../model/schemas/drift.ts';
import type { History, Moves } from '../../model/schemas/history.ts';
import type { AuditRun } from '../../model/schemas/runs.ts';
import { buildScorecards } from '../audit/scorecard.ts';
import { findDrift } from '../drift/drift.ts';
import { buildReport } from '../report.ts';
import { advise } from './advice.ts';
import { sampleRun } from './evidence.ts';
import { liesWithin, type Measurement, type Shift, widthOf } from './search.ts';

/** Compares runs of two releases by the rules of `diff`. */
function compareRuns(old: AuditRun[], now: AuditRun[], adapter: Adapter): BuildDrift {
  const [comparison] = findDrift(buildReport(old, [adapter]), buildReport(now, [adapter])).comparisons;
  if (!comparison) throw new Error('Two releases of one agent gave no comparison.');
  return comparison;
}

/** Names the differences for the search. A lost field has one name in all scenarios, so only one scenario is bisected. */
export function nameDifferences(adapter: Adapter): (old: AuditRun, now: AuditRun) => string[] {
  const known = new Map<string, string[]>();
  const name = (old: AuditRun, now: AuditRun) => {
    const { changes, stoppedBeingRight, becameRight, went } = compareRuns([old], [now], adapter);
    return [
      ...changes.map(({ scenario, what }) => `${scenario} ${what}`),
      ...[...stoppedBeingRight, ...becameRight].map(({ field, question }) => `${now.scenario} ${field} ${question}`),
      ...went.flatMap(({ event, fields }) => (fields.length > 0 ? fields.map((field) => `${event} ${field}`) : event)),
    ];
  };
  return (old, now) => {
    const pair = `${old.source}\n${now.source}`;
    if (!known.has(pair)) known.set(pair, name(old, now));
    return known.get(pair) ?? [];
  };
}

/** Puts the scenarios that moved between the same two releases together, as one change. */
export function describeChanges(
  shifts: Shift[],
  measurements: Measurement[],
  versions: string[],
  adapter: Adapter,
): Pick<History, 'changes' | 'improvements' | 'unconfirmed'> {
  const found: ReturnType<typeof describeChanges> = { changes: [], improvements: [], unconfirmed: [] };
  const groups = groupsOf(
    shifts.filter((shift) => !isPlacedBetter(shift, shifts)),
    (shift) => `${shift.old.release} ${shift.now.release} ${findDoubt(shift)}`,
  );
  for (const group of groups) {
    const [{ old, now }] = group;
    const [oldRuns, newRuns] = [group.map((shift) => shift.old.run), group.map((shift) => shift.now.run)];
    const { changes, stoppedBeingRight, becameRight, compared } = compareRuns(oldRuns, newRuns, adapter);
    // A field may go from one scenario and stay in another.
    const went = uniteShapes(group.flatMap((shift) => compareRuns([shift.old.run], [shift.now.run], adapter).went));
    const regained = stoppedBeingRight.flatMap(({ field, question, nowRightIn: scenarios = [] }) =>
      scenarios.length > 0 ? { field, question, scenarios } : [],
    );
    const lost = stoppedBeingRight.map(({ field, question, scenarios }) => ({ field, question, scenarios }));
    const moves = { changes, stoppedBeingRight: lost, becameRight: [...becameRight, ...regained], went };
    const change = {
      from: versions[old.release] ?? '',
      to: versions[now.release] ?? '',
      between: versions.slice(old.release + 1, now.release),
      scenarios: compared,
      moved: describeMoves(moves, newRuns),
      advice: advise(moves, scoreAt(old, measurements, adapter), scoreAt(now, measurements, adapter)),
      ...moves,
      evidence: group.map(({ old: { run: before }, now: { run: after, scenario } }) => ({
        scenario,
        old: sampleRun(before, after, moves),
        new: sampleRun(after, before, moves),
      })),
    };
    const doubt = findDoubt(group[0]);
    if (doubt) found.unconfirmed.push({ ...change, doubt });
    else found[changes.length + stoppedBeingRight.length + went.length > 0 ? 'changes' : 'improvements'].push(change);
  }
  return found;
}

/** A scenario that was skipped at the release of a change would report the same change again, one release later. */
function isPlacedBetter(shift: Shift, all: Shift[]): boolean {
  const kindsOf = ({ old, differences }: Shift) => differences.map((name) => name.replace(`${old.scenario} `, ''));
  const placed = all
    .filter((other) => liesWithin(other, shift) && widthOf(other) < widthOf(shift) && !findDoubt(other))
    .flatMap(kindsOf);
  return kindsOf(shift).every((kind) => placed.includes(kind));
}

const UNREAD = ['unknown-event', 'unrecognised-output'];

/** Why a difference may not come from the agent, if there is reason to doubt that. */
function findDoubt({ old, now, isNoise }: Shift): string | undefined {
  if (isNoise) return 'Two runs of one release also differed in this way, so it may depend on timing.';
  const isReadWhole = ({ findings }: AuditRun) => !findings.some(({ id }) => UNREAD.includes(id));
  if (!isReadWhole(old.run) && isReadWhole(now.run))
    return "We do not read all of the older release's output, so our reading may be the cause.";
  // Paths and addresses differ from run to run.
  const [before, after] = [old, now].map(({ run }) => run.command.filter((word) => !word.includes('/')).join());
  return before === after ? undefined : 'The two releases need different flags, so the flags may be the cause.';
}

/** How a release scores on all scenarios. A scenario that the release did not play counts by its latest earlier run. */
function scoreAt({ release, run: { agent } }: Measurement, all: Measurement[], adapter: Adapter) {
  const latest = new Map(all.filter((one) => one.release <= release).map(({ scenario, run }) => [scenario, run]));
  const runs = [...latest.values()].map((run) => ({ ...run, agent }));
  const [card] = buildScorecards(runs, [], [adapter]);
  if (!card) throw new Error('A release that was measured has no scorecard.');
  return card;
}

const uniteShapes = (shapes: Moves['went']): Moves['went'] =>
  [...groupBy(shapes, ({ event }) => event)].map(([event, group]) => ({
    event,
    fields: unique(group.flatMap(({ fields }) => fields)),
  }));

/** Changes in behaviour come first, then wrong answers, each by number of scenarios, and then events that went. */
function describeMoves({ changes, stoppedBeingRight, becameRight, went }: Moves, runs: AuditRun[]): string[] {
  const outcomes = [...groupBy(changes, describeOutcome)].map(([lead, group]) => ({
    lead,
    scenarios: group.map(({ scenario }) => scenario),
    isBehaviour: ['files changed', 'stray files', 'exit code'].includes(group[0].what),
  }));
  // A scenario's name says little, so the first line tells what the model does in it.
  const explain = ([name, ...more]: string[], index: number) => {
    const description = runs.find(({ scenario }) => scenario === name)?.audit.description;
    return index === 0 && description && more.length === 0 ? ` ("${description.replace(/\.$/, '')}")` : '';
  };
  const shifts = (list: Moves['becameRight'], how: string) =>
    groupsOf(list, ({ field, scenarios }) => `${field} ${scenarios}`).map((group) => ({
      lead: `The field "${group[0].field}" ${how}`,
      scenarios: group[0].scenarios,
      isBehaviour: false,
    }));
  return [
    ...[
      ...outcomes,
      ...shifts(stoppedBeingRight, 'now gives a wrong answer'),
      ...shifts(becameRight, 'now gives the right answer'),
    ]
      .sort((a, b) => Number(b.isBehaviour) - Number(a.isBehaviour) || b.scenarios.length - a.scenarios.length)
      .map(({ lead, scenarios }, index) => `${lead} in ${listSome(scenarios, 3)}${explain(scenarios, index)}.`),
    ...went.map(({ event, fields }) =>
      fields.length > 0 ? `The event "${event}" lost ${listSome(fields)}.` : `The event "${event}" went.`,
    ),
  ];
}

function describeOutcome({ what, old, new: now }: Moves['changes'][number]): string {
  if (what === 'stray files') return now === 'none' ? `It no longer leaves ${old} behind` : `It leaves ${now} behind`;
  if (what.endsWith(' signal'))
    return `The answer to "${questionText[what.replace(' signal', '') as Question]}" went from ${old} to ${now}`;
  if (what !== 'files changed') return `The ${what} went from ${old} to ${now}`;
  if (old === '0' || now === '0') return old === '0' ? 'Files now change' : 'Files no longer change';
  return `The number of changed files went from ${old} to ${now}`;
}
