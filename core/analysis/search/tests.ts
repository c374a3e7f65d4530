import { escapeRegExp } from '../../base/text.ts';
import { type Conditions, type Expectation, splitPath } from '../../model/grading/conditions.ts';
import { type Leaf, leavesOf } from '../audit/raw.ts';
import { isFieldWithin, isWord, lastKey } from './places.ts';

/** One condition on one field. A lower cost is a plainer condition, and a usual one costs about 1. */
export interface Test {
  path: string;
  expectation: Expectation;
  cost: number;
}

export const isEquality = ({ expectation }: Test): boolean => typeof expectation !== 'object';

/** Every condition that a value meets and that could mean something. */
export function testsOf({ path, value }: Leaf): Test[] {
  const test = (expectation: Expectation, cost: number) => ({
    path,
    expectation,
    cost: cost + splitPath(path).length / 100,
  });
  const present = test({ is: 'present' }, 1.3);
  if (value === null) return [];
  if (typeof value === 'boolean') return [test(value, value ? 1 : 1.4)];
  if (typeof value === 'number')
    return value > 0 ? [test({ is: 'above zero' }, 1.1)] : value === 0 ? [test(0, 1.4)] : [];
  if (Array.isArray(value)) return value.length > 0 ? [present, test({ is: 'non-empty' }, 0.9)] : [present];
  return isWord(value) ? [present, test(value, 1)] : [present];
}

const tellsOutcome =
  /(?:status|state|success|^ok|error|fail(?:ed)?|denied|rejected|aborted|outcome|code|reason|subtype|decision)$|error\.(?:type|kind|name)$/i;
const namesFailure = /(?:error|fail(?:ed)?|denied|rejected)$/i;

/** A test for each typed field that may tell how something went. */
export const outcomeTests = (item: unknown, outside?: string): Conditions[] =>
  leavesOf(item).flatMap(({ path, value }): Conditions[] => {
    if (isFieldWithin(path, outside) || !(tellsOutcome.test(lastKey(path)) || tellsOutcome.test(path))) return [];
    const equality = testsOf({ path, value }).find(isEquality);
    if (equality) return [{ [path]: equality.expectation }];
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

/** Runs of plain words, between whatever is an id, a time, a path or punctuation. */
export const phrasesOf = (line: string) =>
  line
    .slice(0, 1000)
    .split(/[^\s=]*[\d/][^\s=]*|[^\w ]+/)
    .map((phrase) => phrase.trim())
    .filter((phrase) => phrase.includes(' ') && phrase.length <= 80);
