import { compareText, groupBy } from '../base/lists.ts';
import { grade } from '../model/grading/score.ts';
import type { Run, Summary } from '../model/schemas/report.ts';
import { armKey, isTrialRun, type TrialRun, totals } from '../model/schemas/runs.ts';

/** Sorts the runs of comparisons, and marks each attempt that a later attempt replaced. */
export function markSuperseded(runs: Run[]): TrialRun[] {
  const trials = runs
    .filter(isTrialRun)
    .sort(
      ({ trial: a, startedAt: aStart }, { trial: b, startedAt: bStart }) =>
        a.position - b.position ||
        a.repeat - b.repeat ||
        compareText(aStart ?? '', bStart ?? '') ||
        a.attempt - b.attempt,
    );
  const slotOf = ({ trial }: TrialRun, attempt: number) => `${trial.slot} ${attempt}`;
  const slots = new Set(trials.map((run) => slotOf(run, run.trial.attempt)));
  return trials.map((run) => ({
    ...run,
    trial: { ...run.trial, superseded: slots.has(slotOf(run, run.trial.attempt + 1)) },
  }));
}

/** One summary for each arm. Attempts that were repeated count towards what was spent, and nothing else. */
export function summarise(runs: Run[]): Summary[] {
  return [...groupBy(runs.filter(isTrialRun), armKey)].map(([key, attempts]) => {
    const [{ agent, flags, platform, trial }] = attempts;
    const final = attempts.filter((run) => !run.trial.superseded);
    const grades = final.map(({ signals, tree }) =>
      tree ? grade(signals.survived.answer, tree.changes.length > 0) : 'noAnswer',
    );
    const count = (...wanted: string[]) => grades.filter((found) => wanted.includes(found)).length;
    return {
      key,
      agent,
      flags,
      platform,
      access: trial.access,
      runs: final.length,
      retried: attempts.length - final.length,
      verdicts: Object.fromEntries(
        [...groupBy(final, ({ verdict }) => verdict)].map(([verdict, group]) => [verdict, group.length]),
      ),
      survivedSignal: { agreed: count('right'), disagreed: count('missed', 'falseAlarm'), noAnswer: count('noAnswer') },
      ...totals(attempts),
    };
  });
}
