import { compareText } from '../../base/lists.ts';
import { type Conditions, describeConditions, splitPath } from '../../model/grading/conditions.ts';
import {
  exitFields,
  firstDiffersFromLast,
  type RawOutput,
  type RawTest,
  someEvent,
  stderrHas,
} from '../../model/grading/fields.ts';
import type { AuditNotes } from '../../model/schemas/record.ts';
import { kindOf, type Leaf, leavesOf } from '../audit/raw.ts';
import type { Truth } from '../audit/truth.ts';
import { isEquality, phrasesOf, type Test, testsOf } from '../search/tests.ts';

export interface Sample {
  raw: RawOutput;
  notes: AuditNotes;
  truth: Truth;
}

export interface Candidate extends RawTest {
  name: string;
  /**
   * The parts of the output that the candidate reads. Of the candidates that read the same part, only the best is
   * shown.
   */
  parts: string[];
  /** Lower is plainer: about one for each condition. */
  cost: number;
  conditions?: Conditions;
}

const MOST_WORDS = 12;
const idOrTime =
  /(?:^|[._])(?:ids?|uuids?|at|ms|time|timestamp|duration|tokens?|cost|pid|port|model|version|hash)(?:$|[._[])/;
const isNoise = (path: string) => idOrTime.test(path.replace(/([a-z])([A-Z])/g, '$1_$2').toLowerCase());

/** Every test that the raw output suggests, with no knowledge of the agent. */
export function deriveCandidates(samples: Sample[]): Candidate[] {
  // What the script put in proves nothing about the agent.
  const supplied = new Set(
    samples.flatMap(({ notes }) => notes.supplied).flatMap((text) => [text.trim(), ...text.split(/[\s/]+/)]),
  );
  const found = new Map<string, Candidate>(
    exitFields.map((field) => [field.name, { ...field, parts: ['exit code'], cost: 1 }]),
  );
  const seen = new Set<string>();
  // Words from the script prove nothing, except as a tool's name, such as `edit` or `write`. Nor does a count of 0,
  // since nearly every count is 0 in some event.
  const isTelling = ({ path, expectation }: Test) =>
    typeof expectation === 'string'
      ? !/[./:]/.test(expectation) && (!supplied.has(expectation) || /(?:name|tool|toolId)$/i.test(path))
      : expectation !== 0;

  for (const leaves of samples.flatMap(({ raw }) => raw.events.map(({ value }) => leavesOf(value)))) {
    const kind = kindOf(leaves).filter(({ path }) => !path.endsWith('subtype'));
    const useful = leaves.filter((leaf) => !isNoise(leaf.path) && !leaf.path.endsWith('[]') && !kind.includes(leaf));
    const tests = useful.flatMap(testsOf).filter(isTelling);
    const shape = JSON.stringify([kind, tests]);
    if (seen.has(shape)) continue;
    seen.add(shape);
    // A candidate that names its event exactly is likelier to hold in later releases, so a vague one costs more.
    const vague = kind.length > 1 ? eventCandidates(kind.slice(0, 1), tests, 0.5) : [];
    for (const candidate of [...vague, ...eventCandidates(kind, tests, 0)]) found.set(candidate.name, candidate);
    for (const { path } of useful.filter(({ value }) => typeof value === 'string' && /^[0-9a-f]{32,}$/.test(value))) {
      found.set(path, { name: `first and last ${path} differ`, parts: [path], cost: 1, ...firstDiffersFromLast(path) });
    }
  }
  const sentences = [...supplied].filter((text) => text.includes(' '));
  for (const line of samples.flatMap(({ raw }) => raw.stderr)) {
    for (const text of sentences.some((sentence) => line.includes(sentence)) ? [] : phrasesOf(line)) {
      const name = `stderr has "${text}"`;
      found.set(name, { name, parts: ['stderr'], cost: 1.5 + text.length / 1000, ...stderrHas(text) });
    }
  }
  return [...found.values()];
}

export function eventCandidate(conditions: Conditions, parts: string[], cost: number): Candidate {
  return { name: describeConditions(conditions), parts, cost, conditions, ...someEvent(conditions) };
}

/** An event's kind: alone, with one test, or with a word and one more test. */
function eventCandidates(kind: Leaf[], tests: Test[], baseCost: number): Candidate[] {
  const words = tests.filter(isEquality).slice(0, MOST_WORDS);
  const pairs = words.flatMap((word) =>
    tests.flatMap((test) =>
      test.path === word.path ? [] : [[word, test].sort((a, b) => compareText(a.path, b.path))],
    ),
  );
  const base = kind.map(({ path, value }) => [path, String(value)]);
  const event = String(kind[0]?.value);
  return [...(kind.length > 0 ? [[]] : []), ...tests.map((test) => [test]), ...pairs].map((chosen: Test[]) =>
    eventCandidate(
      Object.fromEntries([...base, ...chosen.map(({ path, expectation }) => [path, expectation])]),
      chosen.length > 0 ? chosen.map(({ path }) => `${event} ${splitPath(path)[0]}`) : [event],
      chosen.reduce((total, { cost }) => total + cost, baseCost),
    ),
  );
}
