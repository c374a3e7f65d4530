import { signalNames } from '../names.ts';
import type { ReleaseSpan } from '../schemas/features.ts';
import type { Gap } from '../schemas/history.ts';
import type { AuditRun } from '../schemas/runs.ts';
import { grade, isWrong } from './score.ts';

export type WrongAnswer = Omit<Gap, keyof ReleaseSpan>;

/** What a scripted run's output got wrong: first when it is read in full, then field by field. */
export const listWrongAnswers = ({ scenario, signals, audit }: AuditRun): WrongAnswer[] =>
  [
    ...signalNames.map((question) => ({ question, field: null, answer: signals[question].answer })),
    ...audit.fields.map(({ question, name, holds }) => ({ question, field: name, answer: holds })),
  ].flatMap(({ question, field, answer }) => {
    const wrong = grade(answer, audit.truth[question]);
    return isWrong(wrong) ? [{ scenario, question, field, wrong }] : [];
  });
