import { groupBy } from '../../base/lists.ts';
import { type Conditions, matcher } from '../../model/grading/conditions.ts';

/** Tests that gave the same answer for every example. They keep the order in which they were given. */
export interface Tried<Test> {
  tests: [Test, ...Test[]];
  answers: boolean[];
}

/** Tries each test on each example. Tests that always agree are judged together from then on. */
export function tryTests<Test, Example>(
  tests: Test[],
  examples: Example[],
  prepare: (test: Test) => (example: Example) => boolean,
): Tried<Test>[] {
  const answered = tests.map((test) => ({ test, answers: examples.map(prepare(test)) }));
  return [...groupBy(answered, ({ answers }) => answers.map(Number).join('')).values()].map(([first, ...others]) => ({
    tests: [first.test, ...others.map(({ test }) => test)],
    answers: first.answers,
  }));
}

/** A few tests that together match as many of `wanted` as possible, and none of `unwanted`. Earlier tests win a tie. */
export function cover(tests: Conditions[], wanted: unknown[], unwanted: unknown[]): Conditions[] {
  const safe = tryTests(tests, [...wanted, ...unwanted], matcher).filter(
    ({ answers }) => !answers.includes(true, wanted.length),
  );
  const chosen: Tried<Conditions>[] = [];
  const gainOf = ({ answers }: Tried<Conditions>) =>
    answers.filter((answer, index) => answer && !chosen.some((other) => other.answers[index])).length;
  for (;;) {
    const [best] = safe.toSorted((a, b) => gainOf(b) - gainOf(a));
    if (!best || gainOf(best) === 0) return chosen.map(({ tests: [plainest] }) => plainest);
    chosen.push(best);
  }
}

/** All the tests that hold for each of these items, as one. */
export const commonTo = (tests: Conditions[], items: unknown[]): Conditions =>
  Object.assign({}, ...tests.filter((test) => items.every(matcher(test))));
