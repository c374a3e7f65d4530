import semver from 'semver';
import { signalNames } from '../names.ts';
import type { Gap, ReleaseSpan } from '../schemas/history.ts';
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

/** Nothing is known of a release outside those that were measured. */
export const isWithinSpan = (version: string, { first, last }: ReleaseSpan): boolean =>
  semver.valid(version) !== null && semver.gte(version, first) && semver.lte(version, last);

/** The recorded releases that give the same wrong answer as this version. */
export const findSpan = (gaps: Gap[], answer: WrongAnswer, version: string): Gap | undefined =>
  gaps.find(
    (gap) =>
      (['scenario', 'question', 'field', 'wrong'] as const).every((key) => gap[key] === answer[key]) &&
      isWithinSpan(version, gap),
  );

export const describeSince = ({ first, before }: ReleaseSpan): string => (before ? first : `${first} or earlier`);
