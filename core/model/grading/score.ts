import * as z from 'zod';
import type { Answer } from '../names.ts';

export type Grade = 'right' | 'missed' | 'falseAlarm' | 'noAnswer';

export const scoreSchema = z.object({
  right: z.array(z.string()),
  missed: z.array(z.string()).describe('It said no, and the truth was yes'),
  falseAlarm: z.array(z.string()).describe('It said yes, and the truth was no'),
  noAnswer: z.array(z.string()),
  byShell: z.array(z.string()).describe('The wrong answers that come from a shell command'),
  accuracy: z.number().nullable().describe('Balanced accuracy; null unless the truth was both yes and no'),
});
export type Score = z.infer<typeof scoreSchema>;

export interface ScenarioAnswer {
  scenario: string;
  answer: Answer | boolean;
  truth: boolean;
  byShell: boolean;
}

/** A field must reach this balanced accuracy to be worth reading. Guessing scores 0.5. */
export const ACCURACY_FLOOR = 0.75;

export function grade(answer: Answer | boolean, truth: boolean): Grade {
  if (answer === 'unknown' || answer === 'absent') return 'noAnswer';
  if ((answer === true || answer === 'yes') === truth) return 'right';
  return truth ? 'missed' : 'falseAlarm';
}

/** Grades answers against the truth. A scenario that was played more than once counts once, at its worst. */
export function score(outcomes: ScenarioAnswer[]): Score {
  const badness: Grade[] = ['right', 'noAnswer', 'missed', 'falseAlarm'];
  const worst = new Map<string, ScenarioAnswer & { grade: Grade }>();
  for (const outcome of outcomes) {
    const graded = { ...outcome, grade: grade(outcome.answer, outcome.truth) };
    const known = worst.get(outcome.scenario);
    if (!known || badness.indexOf(graded.grade) > badness.indexOf(known.grade)) worst.set(outcome.scenario, graded);
  }
  const all = [...worst.values()];
  const named = (wanted: Grade) => all.filter((outcome) => outcome.grade === wanted).map(({ scenario }) => scenario);
  const rateWhere = (truth: boolean) => {
    const cases = all.filter((outcome) => outcome.truth === truth);
    return cases.filter((outcome) => outcome.grade === 'right').length / cases.length;
  };
  const accuracy = (rateWhere(true) + rateWhere(false)) / 2;
  return {
    right: named('right'),
    missed: named('missed'),
    falseAlarm: named('falseAlarm'),
    noAnswer: named('noAnswer'),
    byShell: all.filter(({ byShell, grade }) => byShell && isWrong(grade)).map(({ scenario }) => scenario),
    accuracy: Number.isNaN(accuracy) ? null : Math.round(accuracy * 1000) / 1000,
  };
}

export const wrongIn = ({ missed, falseAlarm }: Score): string[] => [...falseAlarm, ...missed];

export const isWrong = (found: Grade) => found === 'missed' || found === 'falseAlarm';

export const countGraded = ({ right, missed, falseAlarm, noAnswer }: Score): number =>
  right.length + missed.length + falseAlarm.length + noAnswer.length;
