import * as z from 'zod';

export const text = z.string().nullish();

/** A count or a cost. A value that is no number becomes null, so that the rest of its event is still read. */
export const count = z.number().nullish().catch(null);

const USES_BEFORE_COMPILING = 200;

/**
 * A function that gives what fits the schema, and undefined for anything else. Compiling a schema costs more than
 * reading a short log and halves the cost of a long one, so it waits until the schema has seen some use.
 */
export function parserOf<T>(given: z.ZodType<T>): (value: unknown) => T | undefined {
  let schema = given;
  let uses = 0;
  let hasFailed = true;
  return (value) => {
    if (++uses === USES_BEFORE_COMPILING) schema = z.compile(given);
    const options = uses < USES_BEFORE_COMPILING ? { jitless: true } : undefined;
    // A parse that fails is slow, as it words its errors, and a schema that recognises logs fails on most values.
    if (hasFailed && !z.validate(schema, value, options)) return undefined;
    const { success, data } = schema.safeParse(value, options);
    hasFailed = !success;
    return data;
  };
}
