import type { Rule } from '../../agent/described/schema.ts';
import { sum } from '../../base/lists.ts';
import { INPUT_TOKENS, OUTPUT_TOKENS } from '../../scripted/protocols/types.ts';
import { leavesOf } from '../audit/raw.ts';
import { groupAlike, kindAround, lastKey, type Sighting, sightings } from '../search/places.ts';
import { CACHED_TOKENS, type ProbeRun } from './probes.ts';
import { isUnfinished } from './turns.ts';

// An agent may count its side requests too, which have no cached tokens.
const MOST_SIDE_REQUESTS = 2;

/** The model's figures are the same for each answer, so the right fields add up to known totals. */
export function learnUsage(runs: ProbeRun[]): Rule[] {
  const whole = runs.filter(({ ending }) => ending === 'completed');
  const found = whole.flatMap((run) =>
    sightings(
      run.events,
      ({ path, value }) =>
        typeof value === 'number' && !path.includes('[') && /output|completion|candidates/i.test(lastKey(path)),
    ).map((seen) => ({ ...seen, run })),
  );
  const addsUp = (group: typeof found) =>
    whole.every((run) => {
      const total = sum(group.filter((seen) => seen.run === run).map(({ value }) => Number(value))) ?? 0;
      const extra = total / OUTPUT_TOKENS - run.answers;
      return Number.isInteger(extra) && extra >= 0 && extra <= MOST_SIDE_REQUESTS;
    });
  const rules = groupAlike(found)
    // Figures that are filed under the model's name would be lost with another model.
    .filter(([{ path, run }]) => !path.split('.').includes(run.model))
    .filter(addsUp)
    .flatMap(([seen]) => ruleBeside(seen) ?? []);
  return rules
    .reverse()
    .sort((a, b) => Number(isUnfinished(a.when)) - Number(isUnfinished(b.when)))
    .slice(0, 1);
}

/**
 * Finds the input tokens beside the output tokens. Some agents count cached tokens as part of the input, and some count
 * them separately.
 */
function ruleBeside({ item, path, value }: Sighting): Rule | undefined {
  const parent = path.slice(0, -lastKey(path).length);
  const figures = leavesOf(item).filter((leaf) => leaf.path.startsWith(parent) && typeof leaf.value === 'number');
  const named = (name: RegExp, test: (figure: number) => boolean) =>
    figures.find((leaf) => name.test(leaf.path.slice(parent.length)) && test(Number(leaf.value)));
  const total = (Number(value) / OUTPUT_TOKENS) * INPUT_TOKENS;
  const cached = named(/cache/i, (figure) => figure > 0 && figure % CACHED_TOKENS === 0);
  const all = named(/input|prompt/i, (figure) => figure === total);
  const rest = cached && named(/input|prompt/i, (figure) => figure === total - Number(cached.value));
  const written = named(/cache.*(?:write|creation)[a-z_]*$/i, (figure) => figure === 0);
  const inputTokens = all?.path ?? (rest && [rest, cached, written].flatMap((leaf) => leaf?.path ?? []));
  if (!inputTokens) return undefined;
  return { when: kindAround(item, path), usage: { inputTokens, cachedInputTokens: cached?.path, outputTokens: path } };
}
