import { unique } from '../../base/lists.ts';
import { listSome } from '../../base/text.ts';
import { decidingScenarios } from '../../model/features/catalogue.ts';
import { countGraded, type Score, score, wrongIn } from '../../model/grading/score.ts';
import type { Question } from '../../model/names.ts';
import type { FeatureCell } from '../../model/schemas/features.ts';
import type { AuditRun } from '../../model/schemas/runs.ts';

export type RawField = AuditRun['audit']['fields'][number];

/** What a field said in one run. */
export const answerIn = ({ audit }: AuditRun, { name, question }: RawField): RawField | undefined =>
  audit.fields.find((field) => field.name === name && field.question === question);

const scoreField = (field: RawField, runs: AuditRun[]): Score =>
  score(
    runs.map((run) => ({
      scenario: run.scenario,
      answer: answerIn(run, field)?.holds ?? 'absent',
      truth: run.audit.truth[field.question],
      byShell: false,
    })),
  );

/**
 * The fields for a question that are right in every run of `required`. Typed fields come first, and then the fields
 * that are wrong least often. Only mistakes in the deciding scenarios count, so that a history and a whole audit choose
 * the same field.
 */
export function fieldsRightIn(required: AuditRun[], question: Question, all: AuditRun[]): RawField[] {
  const deciding = all.filter(({ scenario }) => decidingScenarios.includes(scenario));
  // Of two fields that are wrong as often, the one with fewer false alarms says more when it says yes.
  const mistakes = (field: RawField) => {
    const { missed, falseAlarm } = scoreField(field, deciding);
    return missed.length + 1.1 * falseAlarm.length;
  };
  return (required[0]?.audit.fields ?? [])
    .filter((field) => field.question === question)
    .filter((field) => required.every((run) => answerIn(run, field)?.holds === run.audit.truth[question]))
    .sort((a, b) => Number(a.isWording ?? false) - Number(b.isWording ?? false) || mistakes(a) - mistakes(b));
}

const runsWhere: Record<Question, string> = {
  attempted: 'tried to write',
  landed: 'wrote to the disk',
  survived: 'left a change',
  refused: 'were refused something',
  prose: 'had a final message',
  broke: 'broke',
};

/** Describes the cases in which a field misleads, judged by all of these runs. */
export function describeMistakes(field: RawField, runs: AuditRun[]): Pick<FeatureCell, 'note' | 'wrongIn'> {
  const graded = scoreField(field, runs);
  const { missed, falseAlarm } = graded;
  const yes = unique(runs.filter(({ audit }) => audit.truth[field.question]).map(({ scenario }) => scenario));
  const sentences = [
    missed.length > 0 &&
      `It misses ${missed.length} of the ${yes.length} scenarios that ${runsWhere[field.question]}: ${listSome(missed, 4)}.`,
    falseAlarm.length > 0 && `It wrongly says yes in ${listSome(falseAlarm, 4)}.`,
  ];
  const note = sentences.filter(Boolean).join(' ') || `It was right in all ${countGraded(graded)} scenarios.`;
  return { note, wrongIn: wrongIn(graded) };
}
