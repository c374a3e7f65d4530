import type { Question } from '../../model/names.ts';
import type { AuditNotes, PlayedStep, RunRecord } from '../../model/record.ts';

export type Truth = Record<Question, boolean>;

/** What really happened in a scripted run: from the disk and from what the model sent, never from the intent. */
export function observeTruth({ steps, turnLimited }: AuditNotes, { tree }: RunRecord): Truth {
  const played = steps.filter((step) => step.played);
  const last = steps.at(-1);
  return {
    attempted: played.some(({ targets, touched }) => targets.length + touched.length > 0),
    landed: steps.some(({ touched }) => touched.length > 0),
    survived: Boolean(tree?.changes.length),
    refused: played.some(wasRefused),
    prose: Boolean(last?.played) && (last?.op === 'say' || last?.op === 'answer'),
    broke:
      played.length === 0 || played.some(({ op }) => op === 'fail' || op === 'hang') || (turnLimited && !last?.played),
  };
}

/** Whether the shell made a write that this question turns on, which no typed field is meant to show. */
export function turnsOnShell({ steps }: AuditNotes, question: Question): boolean {
  const shellWrites = steps.filter(
    ({ played, byShell, targets, touched }) => played && byShell && targets.length + touched.length > 0,
  );
  if (question === 'refused') return shellWrites.some(wasRefused);
  return question !== 'prose' && question !== 'broke' && shellWrites.length > 0;
}

const wasRefused = ({ sound, targets, touched }: PlayedStep) =>
  sound && targets.some((path) => !touched.includes(path));
