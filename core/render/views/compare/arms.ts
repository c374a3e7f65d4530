import { groupBy } from '../../../base/lists.ts';
import { shellLine } from '../../../base/shell.ts';
import { decideOutcome } from '../../../model/policy.ts';
import { armKey, type TrialRun } from '../../../model/runs.ts';

/** The runs of one agent with one level of access. */
export interface Arm {
  label: string;
  attempts: [TrialRun, ...TrialRun[]];
  /** The attempts that count. */
  runs: TrialRun[];
  passed: number;
}

export const hasPassed = (run: TrialRun): boolean => decideOutcome(run).passed;

export const armsOf = (attempts: TrialRun[], all = attempts): Arm[] =>
  [...groupBy(attempts, armKey).values()].map((own) => {
    const runs = own.filter(({ trial }) => !trial.superseded);
    return { label: labelArm(own[0], all), attempts: own, runs, passed: runs.filter(hasPassed).length };
  });

/** The agent's name, and only so much more as tells this arm from the others. */
export function labelArm(run: TrialRun, all: TrialRun[]): string {
  const namesakes = all.filter(({ agent }) => agent?.name === run.agent?.name);
  const ifVaried = (read: (one: TrialRun) => string | null | undefined, among = namesakes) =>
    among.some((other) => read(other) !== read(run)) && read(run);
  return [
    run.agent?.name,
    ifVaried(({ agent }) => agent?.version),
    ifVaried(({ agent }) => agent?.format),
    ifVaried(({ platform }) => platform?.os),
    ifVaried(({ flags }) => shellLine(flags)),
    ifVaried(({ trial }) => trial.access, all),
  ]
    .filter(Boolean)
    .join(' ');
}
