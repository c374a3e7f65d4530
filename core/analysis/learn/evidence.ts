import { eachItem } from '../../agent/described/reader.ts';
import { groupsOf, unique } from '../../base/lists.ts';
import { escapeRegExp } from '../../base/text.ts';
import { type Conditions, matcher } from '../../model/grading/conditions.ts';
import { type Leaf, leavesOf } from '../audit/raw.ts';

export const lastKey = (path: string): string => path.slice(path.lastIndexOf('.') + 1);
/** Whether a field belongs to one of the objects on the way down to `inner`. */
export const isAround = (path: string, inner: string): boolean =>
  inner.startsWith(path.slice(0, path.lastIndexOf('.') + 1));
export const isFieldWithin = (path: string, outer = ''): boolean =>
  outer !== '' && (path === outer || path.startsWith(`${outer}.`) || path.startsWith(`${outer}[`));
const isWord = (value: unknown): value is string => typeof value === 'string' && /^[a-z][a-z_./:-]{0,59}$/i.test(value);

/** A value in an event, and that event with the value's own item alone in its list. */
export interface Sighting extends Leaf {
  item: unknown;
  /** The event's place in the output. */
  index: number;
}

/** Every place in the output whose value passes the test. */
export const sightings = (events: unknown[], test: (leaf: Leaf) => boolean): Sighting[] =>
  events.flatMap((event, index) => {
    const paths = unique(leavesOf(event).flatMap((leaf) => (test(leaf) ? leaf.path : [])));
    return paths.flatMap((path) =>
      eachItem(event, path).flatMap((item) => {
        const leaf = leavesOf(item).find((candidate) => candidate.path === path && test(candidate));
        return leaf ? { ...leaf, item, index } : [];
      }),
    );
  });

/** The fields that say what sort of thing holds `path`: its event, and each object on the way down to it. */
export const kindAround = (item: unknown, path = ''): Conditions =>
  Object.fromEntries(
    leavesOf(item).flatMap((leaf) =>
      isAround(leaf.path, path) &&
      /^(?:type|role|kind|event|method|(?:content|event|message)_?type|sessionUpdate)$/i.test(lastKey(leaf.path)) &&
      // The kind of one item in a list, such as a change to a file, says nothing of the event.
      !leaf.path.endsWith('[].kind') &&
      isWord(leaf.value)
        ? [[leaf.path, leaf.value]]
        : [],
    ),
  );

/** Sightings that one rule would find. */
export const groupAlike = <Item extends Sighting>(found: Item[]) =>
  groupsOf(found, ({ item, path }) => JSON.stringify([kindAround(item, path), path]));

const tellsOutcome =
  /(?:status|state|success|^ok|error|fail(?:ed)?|denied|rejected|aborted|outcome|code|reason|subtype|decision)$|error\.(?:type|kind|name)$/i;
const namesFailure = /(?:error|fail(?:ed)?|denied|rejected)$/i;

/** A test for each typed field that may tell how something went. */
export const outcomeTests = (item: unknown, outside?: string): Conditions[] =>
  leavesOf(item).flatMap(({ path, value }): Conditions[] => {
    if (isFieldWithin(path, outside) || !(tellsOutcome.test(lastKey(path)) || tellsOutcome.test(path))) return [];
    if (typeof value === 'boolean' || value === 0 || isWord(value)) return [{ [path]: value }];
    return value && namesFailure.test(path) ? [{ [path]: { is: 'present' } }] : [];
  });

/** A test that each failure field of this item is missing. */
export const absenceTests = (item: unknown, outside?: string): Conditions[] =>
  leavesOf(item).flatMap(({ path, value }): Conditions[] =>
    value && namesFailure.test(path) && !isFieldWithin(path, outside) ? [{ [path]: { is: 'unset' } }] : [],
  );

const MOST_WORDS = 10;

/** A pattern for the first sentence of a line, with wildcards for numbers, paths, and the name of the tool. */
export function patternOf(line: string, toolName = ''): string | undefined {
  const varies = (word: string) => /[\d/]/.test(word) || word.replace(/^\W+|\W+$/g, '') === toolName;
  const words = line.trim().split(' ').slice(0, MOST_WORDS);
  const end = words.findIndex((word, index) => index >= 2 && word.endsWith('.'));
  const sentence = end < 0 ? words : words.slice(0, end + 1);
  if (sentence.filter((word) => !varies(word) && /[a-z]{2}/i.test(word)).length < 2) return undefined;
  const pattern = sentence.map((word) => (varies(word) ? '.+' : escapeRegExp(word))).join(' ');
  return pattern.replace(/\.\+(?: \.\+)+/g, '.+').replace(/ \.\+$|\\\.$/, '');
}

export const meetsAny = (list: Conditions[], item: unknown): boolean => list.some((test) => matcher(test)(item));

/** A few tests that together match as many of `wanted` as possible, and none of `unwanted`. Earlier tests win a tie. */
export function cover(tests: Conditions[], wanted: unknown[], unwanted: unknown[]): Conditions[] {
  const safe = tests.filter((test) => !unwanted.some(matcher(test)));
  const [best] = safe.toSorted((a, b) => wanted.filter(matcher(b)).length - wanted.filter(matcher(a)).length);
  const rest = wanted.filter((item) => !best || !matcher(best)(item));
  return best && rest.length < wanted.length ? [best, ...cover(safe, rest, [])] : [];
}

/** All the tests that hold for each of these items, as one. */
export const commonTo = (tests: Conditions[], items: unknown[]): Conditions =>
  Object.assign({}, ...tests.filter((test) => items.every(matcher(test))));
