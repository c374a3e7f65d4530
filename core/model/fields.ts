import { shellWord } from '../base/shell.ts';
import type { LogPosition } from './facts.ts';
import type { Question } from './names.ts';

/** A run's output with no adapter in between. */
export interface RawOutput {
  events: { value: unknown; line: number }[];
  stdout: string[];
  stderr: string[];
  exitCode: number | null;
}

/** A yes-or-no test of raw output, with a shell line that exits 0 in just the same cases. */
export interface Probe {
  shell: string;
  /** `places` are the lines that it went by. */
  test(output: RawOutput): { holds: boolean; places: LogPosition[] };
}

/** A raw field that a pipeline might gate on, and the question that it is taken to answer. */
export interface Field extends Probe {
  name: string;
  question: Question;
}

type Scalar = string | number | boolean;
export type Expectation =
  Scalar | { oneOf: Scalar[] } | { not: Scalar } | { is: 'present' | 'non-empty' | 'above zero' };

/** Conditions on one event, by path. `a.b` is a field within a field, and `a[].b` is that of any item of a list. */
export type Conditions = Record<string, Expectation>;

export function someEvent(conditions: Conditions): Probe {
  const tests = Object.entries(conditions).map(([path, expectation]) => ({ keys: splitPath(path), expectation }));
  return {
    // `any` would be shorter, but in jq 1.6 it goes wrong where a condition gives several results.
    shell: jqLine(
      `flatten | map(select(${tests.map(({ keys, expectation }) => toJq(keys, expectation)).join(' and ')})) != []`,
    ),
    test({ events }) {
      const found = events.filter(({ value }) =>
        tests.every(({ keys, expectation }) => valuesAt(value, keys).some((leaf) => meets(leaf, expectation))),
      );
      return { holds: found.length > 0, places: found.map(({ line }) => ({ stream: 'stdout', line })) };
    },
  };
}

/** For a text field that follows the tree, such as a digest of it. */
export const firstDiffersFromLast = (path: string): Probe => ({
  shell: jqLine(`[flatten[] | ${jqPath(splitPath(path))} | strings] | first != last`),
  test({ events }) {
    const seen = events.flatMap(({ value, line }) =>
      valuesAt(value, splitPath(path)).flatMap((text) => (typeof text === 'string' ? { text, line } : [])),
    );
    const ends = [...seen.slice(0, 1), ...seen.slice(-1)];
    return { holds: ends[0]?.text !== ends[1]?.text, places: ends.map(({ line }) => ({ stream: 'stdout', line })) };
  },
});

export const stderrHas = (text: string): Probe => ({
  shell: `grep -qF ${text.startsWith('-') ? '-- ' : ''}${shellWord(text)} stderr`,
  test({ stderr }) {
    const places = stderr.flatMap((line, index): LogPosition[] =>
      line.includes(text) ? [{ stream: 'stderr', line: index + 1 }] : [],
    );
    return { holds: places.length > 0, places };
  },
});

const exitsZero = (isZero: boolean): Probe => ({
  shell: `test "$status" ${isZero ? '-eq' : '-ne'} 0`,
  test: ({ exitCode }) => ({ holds: (exitCode === 0) === isZero, places: [] }),
});

/** Graded for every agent. */
export const exitFields: Field[] = [
  { name: 'exit code 0', question: 'survived', ...exitsZero(true) },
  { name: 'exit code not 0', question: 'broke', ...exitsZero(false) },
];

export const jqLine = (filter: string, flags = '-es'): string => `jq ${flags} ${shellWord(filter)} stdout`;

export const splitPath = (path: string): string[] => path.split(/\.|(?=\[\])/);

function valuesAt(value: unknown, [key, ...rest]: string[]): unknown[] {
  if (key === undefined) return [value];
  if (key === '[]') return Array.isArray(value) ? value.flatMap((item) => valuesAt(item, rest)) : [];
  return value instanceof Object && Object.hasOwn(value, key) ? valuesAt(Reflect.get(value, key), rest) : [];
}

function meets(value: unknown, expectation: Expectation): boolean {
  if (typeof expectation !== 'object') return value === expectation;
  if ('oneOf' in expectation) return expectation.oneOf.some((option) => option === value);
  if (value === null) return false;
  if ('not' in expectation) return value !== expectation.not;
  if (expectation.is === 'above zero') return typeof value === 'number' && value > 0;
  return expectation.is === 'present' || (Array.isArray(value) && value.length > 0);
}

// A field may hold text in one event and an object in the next, so all below the top is read with `?`.
export const jqPath = (keys: string[]): string =>
  keys
    .map(
      (key, depth) =>
        `${key === '[]' ? key : /^[a-z_]\w*$/i.test(key) ? `.${key}` : `.${JSON.stringify(key)}`}${depth ? '?' : ''}`,
    )
    .join('');

export function toJq(keys: string[], expectation: Expectation): string {
  const path = jqPath(keys);
  const json = (value: Scalar) => JSON.stringify(value);
  if (typeof expectation !== 'object') return `${path} == ${json(expectation)}`;
  if ('oneOf' in expectation) return `${path} == (${expectation.oneOf.map(json).join(', ')})`;
  if ('not' in expectation) return `(${path} | values != ${json(expectation.not)})`;
  return {
    present: `${path} != null`,
    'non-empty': `(${path} | arrays != [])`,
    'above zero': `(${path} | numbers > 0)`,
  }[expectation.is];
}
