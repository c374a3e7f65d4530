import { ACCURACY_FLOOR, wrongIn } from '../../model/grading/score.ts';
import type { Scorecard } from '../../model/schemas/report.ts';

/** The build's best field for a question among those that are right where the lost one is now wrong. */
export function findReplacement({ fields }: Scorecard, lost: { question: string; scenarios: string[] }) {
  const best = fields.findLast(
    (field) =>
      field.question === lost.question &&
      (field.accuracy ?? 0) >= ACCURACY_FLOOR &&
      lost.scenarios.every((scenario) => field.right.includes(scenario)),
  );
  return best ? { field: best.name, shell: best.shell, wrongIn: wrongIn(best) } : null;
}
