import { groupsOf } from '../../base/lists.ts';
import { listWrongAnswers } from '../../model/grading/wrong-answers.ts';
import type { Gap, ReleaseSpan } from '../../model/schemas/history.ts';
import type { AuditRun } from '../../model/schemas/runs.ts';
import type { Measurement } from './search.ts';

/** Each wrong answer of a field, or of the output read in full, with the releases that gave it. */
export const findGaps = (measurements: Measurement[], versions: string[]): Gap[] =>
  findSpans(measurements, versions, listWrongAnswers);

/** Follows each fact about a scenario's run through the releases, for as long as it holds. */
function findSpans<Fact>(
  measurements: Measurement[],
  versions: string[],
  factsOf: (run: AuditRun) => Fact[],
): (Fact & ReleaseSpan)[] {
  return groupsOf(measurements, ({ scenario }) => scenario).flatMap((series) => {
    const spans: (Fact & ReleaseSpan)[] = [];
    let open = new Map<string, Fact & ReleaseSpan>();
    let before: string | null = null;
    for (const { release, run } of series) {
      const version = versions[release] ?? '';
      const holding = new Map<string, Fact & ReleaseSpan>();
      for (const fact of factsOf(run)) {
        const key = JSON.stringify(fact);
        const span = open.get(key) ?? { ...fact, first: version, last: version, before, after: null };
        if (!open.has(key)) spans.push(span);
        holding.set(key, Object.assign(span, { last: version }));
      }
      for (const [key, span] of open) if (!holding.has(key)) span.after = version;
      [open, before] = [holding, version];
    }
    return spans;
  });
}
