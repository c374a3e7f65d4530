import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isAhead } from '../../core/model/grading/chance.ts';

test("a lead counts where Fisher's exact test says so, and never for both sides", () => {
  const ahead = (a, b, runs) => isAhead({ passed: a, runs }, { passed: b, runs });
  expect([ahead(9, 3, 10), ahead(8, 3, 10), ahead(560, 500, 1000), ahead(530, 500, 1000)]).toEqual([
    true,
    false,
    true,
    false,
  ]);
  fc.assert(
    fc.property(fc.nat(30), fc.nat(30), (a, b) => !ahead(a, b, 30) || (a > b && !ahead(b, a, 30))),
    { seed: 1 },
  );
});
