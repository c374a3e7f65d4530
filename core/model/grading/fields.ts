import { shellWord } from '../../base/shell.ts';
import type { Question } from '../names.ts';
import type { LogPosition } from '../output/facts.ts';
import type { Conditions, Expectation } from './conditions.ts';

export type { Conditions, Expectation };

/** A run's output with no adapter in between. */
export interface RawOutput {
  events: { value: unknown; line: number }[];
  stdout: string[];
  stderr: string[];
  exitCode: number | null;
}

/** A yes-or-no test of raw output, with a shell line that exits 0 in just the same cases. */
export interface RawTest {
  shell: string;
  /** `places` are the lines that decided the answer. */
  test(output: RawOutput): { holds: boolean; places: LogPosition[] };
}

/** A raw field that a pipeline might gate on, and the question that it is taken to answer. */
export interface Field extends RawTest {
  name: string;
  question: Question;
}

/** Makes a field from a test, or from the conditions that some event must meet. */
export const field = (question: Question, name: string, test: Conditions | RawTest): Field => ({
  name,
  question,
  ...(isRawTest(test) ? test : someEvent(test)),
});

const isRawTest = (given: Conditions | RawTest): given is RawTest => typeof given.test === 'function';

export function matcher(conditions: Conditions): (event: unknown) => boolean {
  const tests = Object.entries(conditions).map(([path, expectation]) => {
    const [keys, meets] = [splitPath(path), testFor(expectation)];
    const isUnset = typeof expectation === 'object' && 'is' in expectation && expectation.is === 'unset';
    return (event: unknown) => valuesAt(event, keys)[isUnset ? 'every' : 'some'](meets);
  });
  return (event) => tests.every((test) => test(event));
}

/** Conditions in a few words, as in `type == "result", errors non-empty`. */
export const describeConditions = (conditions: Conditions): string =>
  Object.entries(conditions)
    .map(([path, expectation]) => {
      if (typeof expectation === 'object' && 'is' in expectation) return `${path} ${expectation.is}`;
      if (typeof expectation === 'object' && 'matches' in expectation)
        return `${path} matches /${expectation.matches}/`;
      return toJq(splitPath(path), expectation).replace(/^\.|\?/g, '');
    })
    .join(', ');

const selectInJq = (conditions: Conditions) =>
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

export function someEvent(conditions: Conditions): RawTest {
  const matches = matcher(conditions);
  return {
    // `any` would be shorter, but in jq 1.6 it goes wrong where a condition gives several results.
    shell: jqLine(`flatten | map(${selectInJq(conditions)}) != []`),
    test({ events }) {
      const found = events.filter(({ value }) => matches(value));
      return { holds: found.length > 0, places: found.map(({ line }) => ({ stream: 'stdout', line })) };
    },
  };
}

/** For a text field that follows the tree, such as a digest of it. */
export const firstDiffersFromLast = (path: string): RawTest => ({
  shell: jqLine(`[flatten[] | ${jqPath(splitPath(path))} | strings] | first != last`),
  test({ events }) {
    const seen = events.flatMap(({ value, line }) =>
      valuesAt(value, splitPath(path)).flatMap((text) => (typeof text === 'string' ? { text, line } : [])),
    );
    const ends = [...seen.slice(0, 1), ...seen.slice(-1)];
    return { holds: ends[0]?.text !== ends[1]?.text, places: ends.map(({ line }) => ({ stream: 'stdout', line })) };
  },
});

export const stderrHas = (text: string): RawTest => ({
  shell: `grep -qF ${text.startsWith('-') ? '-- ' : ''}${shellWord(text)} stderr`,
  test({ stderr }) {
    const places = stderr.flatMap((line, index): LogPosition[] =>
      line.includes(text) ? [{ stream: 'stderr', line: index + 1 }] : [],
    );
    return { holds: places.length > 0, places };
  },
});

const exitsZero = (isZero: boolean): RawTest => ({
  shell: `test "$status" ${isZero ? '-eq' : '-ne'} 0`,
  test: ({ exitCode }) => ({ holds: (exitCode === 0) === isZero, places: [] }),
});

/** Graded for every agent. */
export const exitFields: Field[] = [
  field('survived', 'exit code 0', exitsZero(true)),
  field('broke', 'exit code not 0', exitsZero(false)),
];

export const jqLine = (filter: string, flags = '-es'): string => `jq ${flags} ${shellWord(filter)} stdout`;

export const splitPath = (path: string): string[] => path.split(/\.|(?=\[\])/);

export function valuesAt(value: unknown, keys: string[], depth = 0): unknown[] {
  const key = keys[depth];
  if (key === undefined) return [value];
  if (key === '[]') return Array.isArray(value) ? value.flatMap((item) => valuesAt(item, keys, depth + 1)) : [];
  return value instanceof Object && Object.hasOwn(value, key) ? valuesAt(Reflect.get(value, key), keys, depth + 1) : [];
}

// A tool's output may be megabytes long, and what it says of itself comes first.
const LONGEST_MATCHED = 2000;

function testFor(expectation: Expectation): (value: unknown) => boolean {
  if (typeof expectation !== 'object') return (value) => value === expectation;
  if ('oneOf' in expectation) return (value) => expectation.oneOf.some((option) => option === value);
  if ('not' in expectation) return (value) => value !== null && value !== expectation.not;
  if ('matches' in expectation) {
    const pattern = new RegExp(expectation.matches);
    return (value) => typeof value === 'string' && pattern.test(value.slice(0, LONGEST_MATCHED));
  }
  return {
    present: (value: unknown) => value !== null,
    unset: (value: unknown) => value === null || value === false,
    'non-empty': (value: unknown) => Array.isArray(value) && value.length > 0,
    'above zero': (value: unknown) => typeof value === 'number' && value > 0,
  }[expectation.is];
}

// A field may hold text in one event and an object in the next, so all below the top is read with `?`.
const jqPath = (keys: string[]): string =>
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
