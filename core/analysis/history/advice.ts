import { unique } from '../../base/lists.ts';
import { listSome } from '../../base/text.ts';
import { ACCURACY_FLOOR } from '../../model/grading/score.ts';
import type { Moves } from '../../model/schemas/history.ts';
import type { Scorecard } from '../../model/schemas/report.ts';
import { findReplacement } from '../drift/replacement.ts';

/** What a pipeline should do about a change, given how the fields score before it and after it. */
export function advise(moves: Moves, old: Scorecard, now: Scorecard): string[] {
  const { changes, becameRight, went } = moves;
  const moved = (what: string) => changes.filter((change) => change.what === what);
  const where = (list: Moves['changes']) => listSome(unique(list.map(({ scenario }) => scenario)), 3);
  const [onDisk, exits, [stray]] = [moved('files changed'), moved('exit code'), moved('stray files')];
  const advice = [
    onDisk.length > 0 &&
      `The same command now has another effect on the disk, in ${where(onDisk)}. Set the agent's access with explicit flags, and check the tree after each run.`,
    stray &&
      (stray.new === 'none'
        ? `A check of the tree no longer needs to leave out ${stray.old}.`
        : `The agent leaves ${stray.new} behind, so git status shows a change where no work was done. Ignore that path, or use agent-envelope gate.`),
    exits.length > 0 && `Check each step that tests the exit code, which changed in ${where(exits)}.`,
    ...adviseOnFields(moves, old, now),
    went.length > 0 && onDisk.length === 0 && 'If a step of yours reads what went, change it before you upgrade.',
  ].filter((line) => typeof line === 'string');
  if (advice.length > 0) return advice;

  const gained = unique(becameRight.map(({ field }) => `"${field}"`));
  if (gained.length > 0) return [`To rely on ${listSome(gained, 3)} there, require ${now.agent?.version} or later.`];
  if (changes.length > 0)
    return [`Check how your steps read a run like ${where(changes)}, or judge each run with agent-envelope gate.`];
  return [
    'Only fields that were already too often wrong to use got worse, so a pipeline that avoids them needs no change.',
  ];
}

/** A field that was no use before the change is not worth a warning. */
function adviseOnFields({ stoppedBeingRight, changes }: Moves, old: Scorecard, now: Scorecard): string[] {
  const wasUseful = ({ field, question }: Moves['becameRight'][number]) =>
    (old.fields.find((one) => one.name === field && one.question === question)?.accuracy ?? 1) >= ACCURACY_FLOOR;
  // If the agent now acts differently, a field's new answer does not show that the field changed its meaning.
  const isReporting = ({ scenarios }: Moves['becameRight'][number]) =>
    scenarios.some((name) => !changes.some(({ scenario, what }) => scenario === name && what === 'files changed'));
  const lost = stoppedBeingRight.filter(wasUseful).filter(isReporting);
  const isUntested = ({ question }: Moves['becameRight'][number]) => now.untested.some((name) => name === question);
  const advice = lost.map((shift) => {
    const stop = `Stop relying on "${shift.field}".`;
    const replacement = findReplacement(now, shift);
    if (!replacement) return isUntested(shift) ? stop : `${stop} No field takes its place, so use agent-envelope gate.`;
    const { field, wrongIn } = replacement;
    return `${stop} Read "${field}"${wrongIn.length > 0 ? `, which is still wrong in ${listSome(wrongIn, 3)}` : ''}.`;
  });
  const audit = `To grade the other fields on every scenario, run: agent-envelope audit ${now.agent?.name}@${now.agent?.version}`;
  return unique(lost.some(isUntested) ? [...advice, audit] : advice);
}
