import { shellWord } from '../../base/shell.ts';
import type { Question } from '../names.ts';
import type { LogPosition } from '../output/facts.ts';
import { type Conditions, describeConditions, jqPath, matcher, selectInJq, splitPath, valuesAt } from './conditions.ts';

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
  /** The exact field and value that it reads. */
  reads?: string;
  /** It depends on the wording of a message or of stderr, which a vendor may change at any time. */
  isWording?: boolean;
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

const hasPattern = (conditions: Conditions) =>
  Object.values(conditions).some((expected) => typeof expected === 'object' && 'matches' in expected);

export const placesOf = (events: RawOutput['events']): LogPosition[] =>
  events.map(({ line }) => ({ stream: 'stdout', line }));

/** Holds if some event meets one of these sets of conditions. */
export function someEvent(...alternatives: Conditions[]): RawTest {
  const matchers = alternatives.map(matcher);
  return {
    // `any` would be shorter, but in jq 1.6 it goes wrong where a condition gives several results.
    shell: jqLine(`flatten | map(${alternatives.map(selectInJq).join(', ')}) != []`),
    reads: alternatives.map(describeConditions).join('; or '),
    isWording: alternatives.some(hasPattern),
    test({ events }) {
      const found = events.filter(({ value }) => matchers.some((matches) => matches(value)));
      return { holds: found.length > 0, places: placesOf(found) };
    },
  };
}

/** An event, and the path of the id that ties a call to its result. */
interface Linked {
  when: Conditions;
  id: string;
}

/** Holds if one of these calls has such a result. It is for agents whose results do not name their tool. */
export function someResult(call: Linked, result: Linked): RawTest {
  const idsInJq = ({ when, id }: Linked) => `map(${selectInJq(when)} | ${jqPath(splitPath(id))} | values)`;
  const [isCall, isResult] = [matcher(call.when), matcher(result.when)];
  return {
    shell: jqLine(`flatten | ${idsInJq(call)} as $calls | $calls - ${idsInJq(result)} != $calls`),
    reads: `${describeConditions(result.when)}, in the result of ${describeConditions(call.when)}`,
    isWording: hasPattern(result.when),
    test({ events }) {
      const ids = events.flatMap(({ value }) => (isCall(value) ? valuesAt(value, splitPath(call.id)) : []));
      const found = events.filter(
        ({ value }) => isResult(value) && valuesAt(value, splitPath(result.id)).some((id) => ids.includes(id)),
      );
      return { holds: found.length > 0, places: placesOf(found) };
    },
  };
}

/** For a text field that follows the tree, such as a digest of it. */
export const firstDiffersFromLast = (path: string): RawTest => ({
  shell: jqLine(`[flatten[] | ${jqPath(splitPath(path))} | strings] | first != last`),
  reads: `the first and the last ${path} differ`,
  test({ events }) {
    const seen = events.flatMap(({ value, line }) =>
      valuesAt(value, splitPath(path)).flatMap((text) => (typeof text === 'string' ? { text, line } : [])),
    );
    const ends = [...seen.slice(0, 1), ...seen.slice(-1)];
    return { holds: ends[0]?.text !== ends[1]?.text, places: ends.map(({ line }) => ({ stream: 'stdout', line })) };
  },
});

/** Holds if stderr has one of these texts. */
export const stderrHas = (...texts: string[]): RawTest => ({
  shell: `grep -qF ${texts.map((text) => `${texts.length > 1 || text.startsWith('-') ? '-e ' : ''}${shellWord(text)}`).join(' ')} stderr`,
  reads: `stderr has ${texts.map((text) => `"${text}"`).join(' or ')}`,
  isWording: true,
  test({ stderr }) {
    const places = stderr.flatMap((line, index): LogPosition[] =>
      texts.some((text) => line.includes(text)) ? [{ stream: 'stderr', line: index + 1 }] : [],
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
