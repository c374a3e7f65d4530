import { groupsOf } from '../../base/lists.ts';
import { lastTextAt } from '../../model/grading/conditions.ts';
import { jqLine } from '../../model/grading/fields.ts';
import type { Discovery } from '../../model/schemas/discovery.ts';
import { kindOf, leavesOf } from '../audit/raw.ts';
import type { Sample } from './candidates.ts';

/** The field whose last value is most often just what the model said last. */
export function findFinalMessage(samples: Sample[]): Discovery['finalMessage'] {
  const spoken = samples.filter(({ truth, notes }) => truth.prose && notes.finalMessage !== null);
  const hits = spoken.flatMap(({ raw, notes }) => {
    const last = new Map<string, { kind: Record<string, string>; path: string; value: unknown }>();
    for (const { value: event } of raw.events) {
      const leaves = leavesOf(event);
      const kind = Object.fromEntries(kindOf(leaves).map(({ path, value }) => [path, String(value)]));
      for (const { path, value } of leaves) last.set(JSON.stringify([kind, path]), { kind, path, value });
    }
    return [...last.values()].filter(
      ({ value }) => typeof value === 'string' && value.trim() === notes.finalMessage?.trim(),
    );
  });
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
