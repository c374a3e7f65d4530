import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../base/lists.ts';
import { ACCURACY_FLOOR, score } from '../../model/grading/score.ts';
import type { Question } from '../../model/names.ts';
import { type Truth, turnsOnShell } from '../audit/truth.ts';
import { tryTests } from '../search/search.ts';
import { type Candidate, eventCandidate, type Sample } from './candidates.ts';

const MOST_SHOWN = 3;
// Among thousands of candidates some fit by chance, so each further condition must earn this much accuracy.
const PRICE_OF_CONDITION = 0.02;

/** Tries every candidate once, and returns a function that gives the best few for a question. */
export function rankCandidates(candidates: Candidate[], samples: Sample[]) {
  const all = [...candidates, ...joinToolNames(candidates)];
  const tried = tryTests(
    all,
    samples,
    ({ test }) =>
      ({ raw }: Sample) =>
        test(raw).holds,
  );

  return (question: Question) => {
    const ranked = tried.flatMap(({ tests, answers }) => {
      const outcomes = samples.map(({ notes, truth }, index) => ({
        scenario: notes.scenario,
        answer: answers[index] === true,
        truth: truth[question],
        byShell: turnsOnShell(notes, question),
      }));
      const whole = score(outcomes);
      if ((whole.accuracy ?? 0) < ACCURACY_FLOOR) return [];
      const said = (test: (truth: Truth) => boolean) =>
        samples.flatMap(({ truth }, index) => (test(truth) ? answers[index] === true : []));
      const isAlways = (test: (truth: Truth) => boolean) => said(test).length > 0 && said(test).every(Boolean);
      // A field that says yes in a run with no write, refusal or failure means something else, however well it scores.
      if (said(({ attempted, refused, broke }) => !attempted && !refused && !broke).includes(true)) return [];
      const isAboutDisk = question === 'landed' || question === 'survived';
      if (isAboutDisk && isAlways(({ attempted, landed, refused }) => attempted && !landed && !refused)) return [];
      const missesUndoing = question === 'survived' && isAlways(({ landed, survived }) => landed && !survived);
      // "Any tool ran" gets shell writes right by luck, and must not outrank the field that is made for the question.
      const accuracy = score(outcomes.filter(({ byShell }) => !byShell)).accuracy ?? whole.accuracy ?? 0;
      const found = { sameAs: missesUndoing ? ('landed' as const) : undefined, ...whole };
      const merit = accuracy + (whole.accuracy ?? 0) / 2;
      return tests.map((candidate) => ({
        candidate,
        answers,
        found,
        merit: merit - candidate.cost * PRICE_OF_CONDITION,
      }));
    });

    const shown: typeof ranked = [];
    for (const entry of ranked.sort((a, b) => b.merit - a.merit)) {
      if (
        shown.length < MOST_SHOWN &&
        !shown.some((other) => isVariation(entry.candidate, other.candidate, entry.answers === other.answers))
      )
        shown.push(entry);
    }
    return shown.map(({ candidate, found }) => ({ candidate, found }));
  };
}

const wordsOf = ({ conditions = {} }: Candidate) =>
  Object.entries(conditions).flatMap(([path, value]) =>
    /type$|role$/.test(path) ? [] : [path.split('.').at(-1), JSON.stringify(value)],
  );

/** Agents repeat one fact in several events. Two tests are one signal if they read the same part, or always agree. */
const isVariation = (candidate: Candidate, of: Candidate, alwaysAgree: boolean) =>
  candidate.parts.some((part) => of.parts.includes(part)) ||
  (alwaysAgree && !isCount(candidate)) ||
  (wordsOf(of).length > 0 && wordsOf(of).join() === wordsOf(candidate).join());

// A count of refusals is a signal of its own, even if it always agrees with another.
const isCount = ({ conditions = {} }: Candidate) =>
  Object.entries(conditions).some(
    ([path, expected]) => /refus|deni|reject/.test(path) && isDeepStrictEqual(expected, { is: 'above zero' }),
  );

/** An agent may write with two tools, so this adds candidates that accept either name. */
function joinToolNames(candidates: Candidate[]): Candidate[] {
  const named = candidates.flatMap((candidate) =>
    Object.entries(candidate.conditions ?? {}).flatMap(([path, value]) =>
      typeof value === 'string' && /(?:name|tool)$/i.test(path) ? [{ candidate, path, value }] : [],
    ),
  );
  const groups = groupBy(named, ({ candidate, path }) => JSON.stringify({ ...candidate.conditions, [path]: null }));
  return [...groups.values()].flatMap((group) =>
    group.flatMap(({ candidate: { conditions, parts, cost }, path, value }, index) =>
      group
        .slice(index + 1)
        .map((other) => eventCandidate({ ...conditions, [path]: { oneOf: [value, other.value] } }, parts, cost + 0.2)),
    ),
  );
}
