import { groupBy, groupsOf, unique } from '../../../base/lists.ts';
import { shellLine } from '../../../base/shell.ts';
import { decideOutcome } from '../../../model/judging/policy.ts';
import { armKey, type TrialRun } from '../../../model/schemas/runs.ts';

/** A run with the names that a report gives to it, to its arm and to its task. */
export type NamedRun = TrialRun & { arm: string; name: string; taskName: string };

/** The runs of one agent with one level of access. */
export interface Arm {
  label: string;
  attempts: [NamedRun, ...NamedRun[]];
  /** The attempts that count. */
  runs: NamedRun[];
  passed: number;
}

export const hasPassed = (run: TrialRun): boolean => decideOutcome(run).passed;

export const armsOf = (attempts: NamedRun[]): Arm[] =>
  groupsOf(attempts, armKey).map((own) => {
    const runs = own.filter(({ trial }) => !trial.superseded);
    return { label: own[0].arm, attempts: own, runs, passed: runs.filter(hasPassed).length };
  });

export function nameRuns(runs: TrialRun[]): NamedRun[] {
  const oneOfEach = groupsOf(runs, armKey).map(([first]) => first);
  const isRepeated = runs.some(({ trial }) => trial.repeat > 1);
  const tasksByName = groupBy(runs, ({ trial }) => trial.task);
  return runs.map((run) => {
    const { task, prompt, repeat, attempt, superseded } = run.trial;
    const arm = labelArm(run, oneOfEach);
    const parts = [arm, isRepeated && `run ${repeat}`, (superseded || attempt > 1) && `attempt ${attempt}`];
    // Records of several comparisons may have one name for different prompts.
    const prompts = unique(tasksByName.get(task)?.map(({ trial }) => trial.prompt) ?? []);
    const taskName = prompts.length > 1 ? `${task} (prompt ${prompts.indexOf(prompt) + 1})` : task;
    return { ...run, arm, name: parts.filter(Boolean).join(', '), taskName };
  });
}

/** The agent's name, with only the details that tell this arm from the other arms. */
function labelArm(run: TrialRun, all: TrialRun[]): string {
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
