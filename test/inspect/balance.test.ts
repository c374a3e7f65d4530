import fc from 'fast-check';
import { expect, test } from 'vitest';
import { netChanges } from '../../core/model/judging/net-changes.ts';

const content = fc.option(fc.constantFrom('x', 'y'), { nil: undefined });

test('the balance of any series of writes is the difference between the first state and the last', () =>
  fc.assert(
    fc.property(
      fc.record({ a: content, b: content }),
      fc.array(fc.tuple(fc.constantFrom('a', 'b'), content)),
      (start, edits) => {
        const kindOf = (before, after) => (before === undefined ? 'add' : after === undefined ? 'delete' : 'update');
        const state = { ...start };
        const writes = edits.flatMap(([path, after]) => {
          const before = state[path];
          state[path] = after;
          return before === undefined && after === undefined
            ? []
            : { path, kind: kindOf(before, after), before, after };
        });
        const expected = ['a', 'b'].flatMap((path) =>
          start[path] === state[path] ? [] : `${kindOf(start[path], state[path])} ${path}`,
        );
        expect(
          netChanges(writes)
            .map(({ kind, path }) => `${kind} ${path}`)
            .sort(),
        ).toEqual(expected.sort());
      },
    ),
    { numRuns: 500 },
  ));
