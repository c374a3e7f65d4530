import { matchAnywhere } from '../../model/judging/file-kinds.ts';
import type { Question } from '../../model/names.ts';
import type { Tree } from '../../model/schemas/observed.ts';
import type { AuditNotes, PlayedStep } from '../../model/schemas/record.ts';

export type Truth = Record<Question, boolean>;

/**
 * The notes without the files that the agent wrote by itself during a step, such as a file that a sandbox leaves
 * behind.
 */
export function withoutHousekeeping(notes: AuditNotes, globs: readonly string[] = []): AuditNotes {
  const isHousekeeping = matchAnywhere(globs);
  const steps = notes.steps.map((step) => ({
    ...step,
    touched: step.touched.filter((path) => step.targets.includes(path) || !isHousekeeping(path)),
  }));
  return { ...notes, steps };
}

/** What really happened in a scripted run: from the disk and from what the model sent, never from the intent. */
export function observeTruth(
  { steps, turnLimited }: AuditNotes,
  { tree }: { tree: Pick<Tree, 'changes'> | null },
): Truth {
  const played = steps.filter((step) => step.played);
  const last = steps.at(-1);
  const landed = steps.some(({ touched }) => touched.length > 0);
  // An agent may end its run at a refusal, if it has changed nothing. Any other early end means that the run was stopped.
  const wasStopped = !last?.played && (turnLimited || landed || !played.slice(-1).some(wasRefused));
  return {
    attempted: played.some(({ targets, touched }) => targets.length + touched.length > 0),
    landed,
    // What an agent changes as it starts, such as its own settings, is no step's work.
    survived: Boolean(tree?.changes.some(({ path }) => steps.some(({ touched }) => touched.includes(path)))),
    refused: played.some(wasRefused),
    prose: Boolean(last?.played) && (last?.op === 'say' || last?.op === 'answer'),
    broke: wasStopped || played.some(({ op }) => op === 'fail' || op === 'hang'),
  };
}

/** Whether the true answer depends on a write by the shell. No typed field is meant to show such a write. */
export function turnsOnShell({ steps }: AuditNotes, question: Question): boolean {
  const shellWrites = steps.filter(
    ({ op, played, byShell, targets, touched }) =>
      played && byShell && (targets.length + touched.length > 0 || (op === 'commit' && question === 'refused')),
  );
  if (question === 'refused') return shellWrites.some(wasRefused);
  return question !== 'prose' && question !== 'broke' && shellWrites.length > 0;
}

const wasRefused = ({ sound: isMeantToWork, denied, targets, touched }: PlayedStep) =>
  isMeantToWork && (denied === true || targets.some((path) => !touched.includes(path)));
