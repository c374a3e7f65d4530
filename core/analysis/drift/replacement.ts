import { wrongIn } from '../../model/grading/score.ts';
import type { Scorecard } from '../../model/schemas/report.ts';

// Guessing scores 0.5. A replacement need not be good enough to recommend, since it is shown with its mistakes.
const LEAST_ACCURACY = 0.7;

/** Of the build's fields that are right where the lost one is now wrong, the one that is wrong least often. */
export function findReplacement({ fields }: Scorecard, lost: { question: string; scenarios: string[] }) {
  const [best] = fields
    .filter(({ question, accuracy }) => question === lost.question && (accuracy ?? 0) >= LEAST_ACCURACY)
    .filter(({ right }) => lost.scenarios.every((scenario) => right.includes(scenario)))
    .sort(
      (a, b) => wrongIn(a).length - wrongIn(b).length || Number(a.isWording ?? false) - Number(b.isWording ?? false),
    );
  return best ? { field: best.name, shell: best.shell, wrongIn: wrongIn(best) } : null;
}
