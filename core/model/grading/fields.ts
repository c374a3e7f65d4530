import { shellWord } from '../../base/shell.ts';
import type { Question } from '../names.ts';
import type { LogPosition } from '../output/facts.ts';
import { type Conditions, jqPath, matcher, selectInJq, splitPath, valuesAt } from './conditions.ts';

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
