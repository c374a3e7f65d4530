import type { Adapter } from '../../agent/types.ts';
import { groupBy } from '../../base/lists.ts';
import { listSome } from '../../base/text.ts';
import type { Comparison } from '../../model/drift.ts';
import type { History, Moves } from '../../model/history.ts';
import type { AuditRun } from '../../model/runs.ts';
import { findDrift } from '../drift.ts';
import { buildReport } from '../report.ts';
import { advise } from './advice.ts';
import { sampleRun } from './evidence.ts';
import type { Measurement, Shift } from './search.ts';

/** Compares runs of two releases by the rules of `diff`. */
function compareRuns(old: AuditRun[], now: AuditRun[], adapter: Adapter): Comparison {
  const [comparison] = findDrift(buildReport(old, [adapter]), buildReport(now, [adapter])).comparisons;
  if (!comparison) throw new Error('Two releases of one agent gave no comparison.');
  return comparison;
}

/** Gives the search its test. A field that went has the same name in every scenario, so that one scenario can place it. */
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
  shifts: Shift<AuditRun>[],
  measurements: Measurement<AuditRun>[],
  versions: string[],
  adapter: Adapter,
): Pick<History, 'changes' | 'improvements' | 'unconfirmed'> {
  const found: ReturnType<typeof describeChanges> = { changes: [], improvements: [], unconfirmed: [] };
  const groups = groupBy(shifts, (shift) => `${shift.old.release} ${shift.now.release} ${isStartedAlike(shift)}`);
  for (const group of groups.values()) {
    const [{ old, now }] = group;
    const comparison = compareRuns(
      group.map((shift) => shift.old.run),
      group.map((shift) => shift.now.run),
      adapter,
    );
    const { changes, stoppedBeingRight, becameRight } = comparison;
    // A field may go from one scenario and stay in another.
    const went = uniteShapes(group.flatMap((shift) => compareRuns([shift.old.run], [shift.now.run], adapter).went));
    const moves = { changes, stoppedBeingRight, becameRight, went };
    const kind = comparison.drifted || went.length > 0 ? 'changes' : 'improvements';
    found[isStartedAlike(group[0]) ? kind : 'unconfirmed'].push({
      from: versions[old.release] ?? '',
      to: versions[now.release] ?? '',
      between: versions.slice(old.release + 1, now.release),
      scenarios: comparison.compared,
      moved: describeMoves(moves),
      advice: advise(moves, runsAt(old.release, measurements), runsAt(now.release, measurements)),
      ...moves,
      evidence: group.map(({ old: { run: before }, now: { run: after, scenario } }) => ({
        scenario,
        old: sampleRun(before, after, moves),
        new: sampleRun(after, before, moves),
      })),
    });
  }
  return found;
}

/** Paths and addresses differ from run to run, and are left out. */
function isStartedAlike({ old, now }: Shift<AuditRun>): boolean {
  const [before, after] = [old, now].map(({ run }) => run.command.filter((word) => !word.includes('/')));
  return String(before) === String(after);
}

/** Each scenario as it plays on a release. One that was not played there has not moved since it last was. */
const runsAt = (release: number, measurements: Measurement<AuditRun>[]): AuditRun[] => [
  ...new Map(
    measurements.filter((entry) => entry.release <= release).map(({ scenario, run }) => [scenario, run]),
  ).values(),
];

const uniteShapes = (shapes: Moves['went']): Moves['went'] =>
  [...groupBy(shapes, ({ event }) => event)].map(([event, group]) => ({
    event,
    fields: [...new Set(group.flatMap(({ fields }) => fields))],
  }));

function describeMoves({ changes, stoppedBeingRight, becameRight, went }: Moves): string[] {
  const outcomes = groupBy(changes, (change) => `${change.what} went from ${change.old} to ${change.new}`);
  const shift = (how: string) => (entry: Moves['becameRight'][number]) =>
    `"${entry.field}" ${how} for "${entry.question}" in ${listSome(entry.scenarios)}.`;
  return [
    ...[...outcomes].map(([move, group]) => `The ${move} in ${listSome(group.map(({ scenario }) => scenario))}.`),
    ...stoppedBeingRight.map(shift('stopped being right')),
    ...becameRight.map(shift('became right')),
    ...went.map(({ event, fields }) =>
      fields.length > 0 ? `The event "${event}" lost ${listSome(fields)}.` : `The event "${event}" went.`,
    ),
  ];
}
