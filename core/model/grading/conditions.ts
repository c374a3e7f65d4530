import * as z from 'zod';
import { succeeds } from '../../base/errors.ts';
import { userPattern } from '../../base/pattern.ts';

const scalar = z.union([z.string(), z.number(), z.boolean()]);

const isPattern = (source: string) => succeeds(() => new RegExp(source));
export const patternSchema = z.string().refine(isPattern, 'expected a regular expression');

const expectationSchema = z.union([
  scalar,
  z.strictObject({ oneOf: z.array(scalar) }),
  z.strictObject({ not: scalar }),
  z.strictObject({ is: z.enum(['present', 'unset', 'non-empty', 'above zero']) }),
  z.strictObject({ matches: patternSchema }),
]);
export type Expectation = z.infer<typeof expectationSchema>;

/** Conditions on one event, by path. `a.b` is a field within a field, and `a[].b` is that of any item of a list. */
export const conditionsSchema = z.record(z.string().min(1), expectationSchema);
export type Conditions = z.infer<typeof conditionsSchema>;

export function matcher(conditions: Conditions): (event: unknown) => boolean {
  const tests = Object.entries(conditions).map(([path, expectation]) => {
    const [keys, meets] = [splitPath(path), testFor(expectation)];
    const isUnset = typeof expectation === 'object' && 'is' in expectation && expectation.is === 'unset';
    const fails = (value: unknown) => !meets(value);
    return (event: unknown) => (isUnset ? !someAt(event, keys, fails) : someAt(event, keys, meets));
  });
  return (event) => tests.every((test) => test(event));
}

/** Makes a test of whether an event meets any of these sets of conditions. */
export function anyOf(list: Conditions[] = []): (event: unknown) => boolean {
  const tests = list.map(matcher);
  return (event) => tests.some((test) => test(event));
}

/** Conditions in a few words, as in `type == "result", errors non-empty`. */
export const describeConditions = (conditions: Conditions): string =>
  Object.entries(conditions)
    .map(([path, expectation]) => {
      if (typeof expectation === 'object' && 'is' in expectation) return `${path} ${expectation.is}`;
      if (typeof expectation === 'object' && 'matches' in expectation)
        return `${path} matches /${expectation.matches}/`;
      if (typeof expectation === 'object' && 'not' in expectation)
        return `${path} != ${JSON.stringify(expectation.not)}`;
      return toJq(splitPath(path), expectation).replace(/^\.|\?/g, '');
    })
    .join(', ');

export const splitPath = (path: string): string[] => path.split(/\.|(?=\[\])/);

export function valuesAt(value: unknown, keys: string[], depth = 0): unknown[] {
  const key = keys[depth];
  if (key === undefined) return [value];
  if (key === '[]') return Array.isArray(value) ? value.flatMap((item) => valuesAt(item, keys, depth + 1)) : [];
  return value instanceof Object && Object.hasOwn(value, key) ? valuesAt(Reflect.get(value, key), keys, depth + 1) : [];
}

/** As `valuesAt(...).some(test)`, with no lists made. Every rule of a description asks this of every event. */
function someAt(value: unknown, keys: string[], test: (value: unknown) => boolean, depth = 0): boolean {
  const key = keys[depth];
  if (key === undefined) return test(value);
  if (key === '[]') return Array.isArray(value) && value.some((item) => someAt(item, keys, test, depth + 1));
  return value instanceof Object && Object.hasOwn(value, key) && someAt(Reflect.get(value, key), keys, test, depth + 1);
}

// A tool's output may be megabytes long, and the agent's own remarks stand at the start or the end.
const LONGEST_MATCHED = 2000;

export const endsOf = (text: string): string =>
  text.length > 2 * LONGEST_MATCHED ? `${text.slice(0, LONGEST_MATCHED)}\n${text.slice(-LONGEST_MATCHED)}` : text;

function testFor(expectation: Expectation): (value: unknown) => boolean {
  if (typeof expectation !== 'object') return (value) => value === expectation;
  if ('oneOf' in expectation) return (value) => expectation.oneOf.some((option) => option === value);
  if ('not' in expectation) return (value) => value !== null && value !== expectation.not;
  if ('matches' in expectation) {
    const pattern = userPattern(expectation.matches);
    return (value) => typeof value === 'string' && pattern.test(endsOf(value));
  }
  return {
    present: (value: unknown) => value !== null,
    unset: (value: unknown) => value === null || value === false,
    'non-empty': (value: unknown) => Array.isArray(value) && value.length > 0,
    'above zero': (value: unknown) => typeof value === 'number' && value > 0,
  }[expectation.is];
}

export const selectInJq = (conditions: Conditions) =>
  `select(${
    Object.entries(conditions)
      .map(([path, expectation]) => toJq(splitPath(path), expectation))
      .join(' and ') || true
  })`;

/** A jq filter for the last text at any of these paths, each among the events that meet its conditions. */
export function lastTextAt(...places: [conditions: Conditions, path: string][]): string {
  const filters = places.map(
    ([conditions, path]) =>
      `${Object.keys(conditions).length > 0 ? `${selectInJq(conditions)} | ` : ''}${jqPath(splitPath(path))}`,
  );
  return `[flatten[] | ${filters.length === 1 ? filters[0] : filters.map((filter) => `(${filter})`).join(', ')} | strings] | last`;
}

// A field may hold text in one event and an object in the next, so all below the top is read with `?`.
export const jqPath = (keys: string[]): string =>
  keys
    .map(
      (key, depth) =>
        `${key === '[]' ? key : /^[a-z_]\w*$/i.test(key) ? `.${key}` : `.${JSON.stringify(key)}`}${depth ? '?' : ''}`,
    )
    .join('');

function toJq(keys: string[], expectation: Expectation): string {
  const path = jqPath(keys);
  const json = (value: unknown) => JSON.stringify(value);
  if (typeof expectation !== 'object') return `${path} == ${json(expectation)}`;
  if ('oneOf' in expectation) return `${path} == (${expectation.oneOf.map(json).join(', ')})`;
  if ('not' in expectation) return `(${path} | values != ${json(expectation.not)})`;
  if ('matches' in expectation) return `(${path} | strings | test(${json(expectation.matches)}))`;
  return {
    present: `${path} != null`,
    unset: `([${path} | select(.)] == [])`,
    'non-empty': `(${path} | arrays != [])`,
    'above zero': `(${path} | numbers > 0)`,
  }[expectation.is];
}
