import { wrongIn } from '../../model/grading/score.ts';
import type { Scorecard } from '../../model/schemas/report.ts';

// Guessing scores 0.5. A replacement need not be good enough to recommend, since it is shown with its mistakes.
const LEAST_ACCURACY = 0.7;

/** A replacement must be right in the scenarios in which the lost field is now wrong. The fewest mistakes win. */
export function findReplacement({ fields }: Scorecard, lost: { question: string; scenarios: string[] }) {
  const [best] = fields
    .filter(({ question, accuracy }) => question === lost.question && (accuracy ?? 0) >= LEAST_ACCURACY)
    .filter(({ right }) => lost.scenarios.every((scenario) => right.includes(scenario)))
    .sort(
      (a, b) => wrongIn(a).length - wrongIn(b).length || Number(a.isWording ?? false) - Number(b.isWording ?? false),
    );
  return best ? { field: best.name, shell: best.shell, wrongIn: wrongIn(best) } : null;
}
