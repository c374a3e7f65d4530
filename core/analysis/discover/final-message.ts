import { groupsOf } from '../../base/lists.ts';
import { lastTextAt } from '../../model/grading/conditions.ts';
import { jqLine } from '../../model/grading/fields.ts';
import type { Discovery } from '../../model/schemas/discovery.ts';
import { placesEndingIn } from '../search/places.ts';
import type { Sample } from './candidates.ts';

/** The field whose last value is most often just what the model said last. */
export function findFinalMessage(samples: Sample[]): Discovery['finalMessage'] {
  const spoken = samples.filter(({ truth, notes }) => truth.prose && notes.finalMessage !== null);
  const hits = spoken.flatMap(({ raw, notes }) =>
    placesEndingIn(
      raw.events.map(({ value }) => value),
      notes.finalMessage ?? '',
    ),
  );
  const places = groupsOf(hits, ({ kind, path }) => JSON.stringify([kind, path]));
  const [best] = places.sort((a, b) => b.length - a.length || a[0].path.length - b[0].path.length);
  if (!best) return null;
  const [{ kind, path }] = best;
  return {
    name: `${path}${Object.keys(kind).length > 0 ? ` of the last ${Object.values(kind).join(' ')} event` : ''}`,
    shell: jqLine(lastTextAt([kind, path]), '-rs'),
    found: best.length,
    of: spoken.length,
  };
}
