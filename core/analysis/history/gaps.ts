import { groupsOf } from '../../base/lists.ts';
import { listWrongAnswers } from '../../model/grading/wrong-answers.ts';
import type { Gap } from '../../model/schemas/history.ts';
import type { Measurement } from './search.ts';

/** Each wrong answer of a field, or of the output read in full, with the releases that gave it. */
export function findGaps(measurements: Measurement[], versions: string[]): Gap[] {
  return groupsOf(measurements, ({ scenario }) => scenario).flatMap((series) => {
    const spans: Gap[] = [];
    let open = new Map<string, Gap>();
    let before: string | null = null;
    for (const { release, run } of series) {
      const version = versions[release] ?? '';
      const holding = new Map<string, Gap>();
      for (const answer of listWrongAnswers(run)) {
        const key = JSON.stringify(answer);
        const span = open.get(key) ?? { ...answer, first: version, last: version, before, after: null };
        if (!open.has(key)) spans.push(span);
        holding.set(key, Object.assign(span, { last: version }));
      }
      for (const [key, span] of open) if (!holding.has(key)) span.after = version;
      [open, before] = [holding, version];
    }
    return spans;
  });
}
