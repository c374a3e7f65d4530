import {
  type Conditions,
  type Expectation,
  exitFields,
  type Probe,
  type RawOutput,
  someEvent,
  splitPath,
  stderrHas,
  toJq,
} from './fields.ts';
import { kindOf, type Leaf, leavesOf } from './raw.ts';

export interface Candidate extends Probe {
  name: string;
  /** Candidates that read the same part of the output. */
  family: string;
  /** Lower is plainer. */
  cost: number;
  conditions?: Conditions;
}

export interface Sample {
  raw: RawOutput;
  /** What the script put in, which proves nothing about the agent. */
  supplied: string[];
}

const idOrTime =
  /(?:^|[._])(?:ids?|uuids?|at|ms|time|timestamp|duration|tokens?|cost|usage|pid|port|model|version)(?:$|[._[])/;
const isNoise = (path: string) => idOrTime.test(path.replace(/([a-z])([A-Z])/g, '$1_$2').toLowerCase());

/** Every test that the raw output suggests, with no knowledge of the agent. */
export function deriveCandidates(samples: Sample[]): Candidate[] {
  const supplied = new Set(
    samples.flatMap((sample) => sample.supplied).flatMap((text) => [text.trim(), ...text.split(/[\s/]+/)]),
  );
  const found = new Map<string, Candidate>();
  for (const field of exitFields) found.set(field.name, { ...field, family: 'exit code', cost: 1 });
  for (const { raw } of samples) {
    for (const { value } of raw.events) {
      for (const [conditions, family, cost] of eventConditions(leavesOf(value), supplied)) {
        const key = JSON.stringify(conditions);
        if (!found.has(key)) found.set(key, eventCandidate(conditions, family, cost));
      }
    }
    for (const text of raw.stderr.flatMap((line) => stderrPhrases(line, supplied))) {
      found.set(`stderr ${text}`, {
        name: `stderr has "${text}"`,
        family: 'stderr',
        cost: 2 - text.length / 1000,
        ...stderrHas(text),
      });
    }
  }
  return [...found.values()];
}

export function eventCandidate(conditions: Conditions, family: string, cost: number): Candidate {
  const describe = ([path, expectation]: [string, Expectation]) =>
    typeof expectation === 'object' && 'is' in expectation
      ? `${path} ${expectation.is}`
      : toJq(splitPath(path), expectation).replace(/^\.|\?/g, '');
  return {
    name: Object.entries(conditions).map(describe).join(', '),
    family,
    cost,
    conditions,
    ...someEvent(conditions),
  };
}

/** An event's kind, alone or with one more test, or with a word and one more test. */
function* eventConditions(leaves: Leaf[], supplied: Set<string>): Generator<[Conditions, string, number]> {
  const kind = kindOf(leaves);
  const toConditions = (some: Leaf[]): Conditions =>
    Object.fromEntries(some.map(({ path, value }) => [path, String(value)]));
  const tests = leaves
    .filter(({ path }) => !isNoise(path) && !path.endsWith('[]') && !kind.some((leaf) => leaf.path === path))
    .flatMap((leaf) => testsOf(leaf, supplied));
  const words = tests.filter(({ expectation }) => typeof expectation !== 'object').slice(0, 12);

  for (const anchor of [kind, kind.slice(0, 1)]) {
    const base = toConditions(anchor);
    const family = (path: string) => `${anchor[0]?.value} ${splitPath(path)[0]}`;
    // Of two tests that score alike, the one that names the event more closely will last longer.
    const vagueness = (kind.length - anchor.length) / 2;
    if (anchor.length > 0) yield [base, family(anchor.at(-1)?.path ?? ''), vagueness];
    for (const { path, expectation, cost } of tests) {
      yield [{ ...base, [path]: expectation }, family(path), vagueness + cost];
      if (typeof expectation === 'object' && !words.some((word) => /status|success|error|name|tool/i.test(word.path)))
        continue;
      for (const word of words.filter((other) => other.path !== path)) {
        const pair = [[word.path, word.expectation] as const, [path, expectation] as const].sort(([a], [b]) =>
          a < b ? -1 : 1,
        );
        yield [{ ...base, ...Object.fromEntries(pair) }, family(path), vagueness + cost + word.cost];
      }
    }
  }
}

function testsOf(
  { path, value }: Leaf,
  supplied: Set<string>,
): { path: string; expectation: Expectation; cost: number }[] {
  const test = (expectation: Expectation, cost: number) => ({
    path,
    expectation,
    cost: cost + splitPath(path).length / 10,
  });
  if (value === null) return [];
  if (typeof value === 'boolean') return [test(value, 1)];
  if (typeof value === 'number') return value > 0 ? [test({ is: 'above zero' }, 1.1)] : [];
  if (Array.isArray(value))
    return [test({ is: 'present' }, 1.3), ...(value.length > 0 ? [test({ is: 'non-empty' }, 1)] : [])];
  const isWord = typeof value === 'string' && /^[a-z][a-z_-]{0,39}$/i.test(value) && !supplied.has(value);
  return [test({ is: 'present' }, 1.3), ...(isWord ? [test(value, 1)] : [])];
}

/** Runs of plain words in a line, between whatever is an id, a time, a path or punctuation. */
function stderrPhrases(line: string, supplied: Set<string>): string[] {
  if ([...supplied].some((text) => text.includes(' ') && line.includes(text))) return [];
  return line
    .split(/[^\s=]*[\d/][^\s=]*|[^\w ]+/)
    .map((phrase) => phrase.trim())
    .filter((phrase) => phrase.includes(' ') && phrase.length <= 80);
}
