import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { count, parserOf, text } from '../../core/agent/parser.ts';

const schema = z.union([
  z.discriminatedUnion('type', [
    z.object({ type: z.literal(['a', 'b']), id: z.string(), note: text }),
    z.object({ type: z.literal('c'), list: z.array(z.number()), inner: z.object({ id: z.number() }) }),
  ]),
  z.object({ type: z.undefined().optional(), id: z.coerce.string(), size: count, list: z.array(z.number()).catch([]) }),
]);
const anything = fc.constantFrom('a', 'b', 'c', 1, null, [], [1], { id: 1 }, {});
const keys = ['type', 'id', 'note', 'list', 'inner', 'size'];
const values = fc.oneof(
  anything,
  fc.record(Object.fromEntries(keys.map((key) => [key, anything])), { requiredKeys: [] }),
);

test('a parser gives what its schema gives, before and after it is compiled', () => {
  const parse = parserOf(schema);
  fc.assert(
    fc.property(values, (value) => {
      expect(parse(value)).toEqual(schema.safeParse(value).data);
    }),
    { numRuns: 2000, seed: 1 },
  );
});
