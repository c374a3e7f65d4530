import * as z from 'zod';

export const text = z.string().nullish();

/** A count or a cost. One that is no number is not known, and must not cost us the ending that it comes with. */
export const count = z.number().nullish().catch(null);

const USES_BEFORE_COMPILING = 200;

/**
 * A function that gives what fits the schema, and undefined for anything else. Compiling a schema costs more than
 * reading a short log and halves the cost of a long one, so it waits until the schema has seen some use.
 */
export function parserOf<T>(schema: z.ZodType<T>): (value: unknown) => T | undefined {
  let uses = 0;
  let compiled: z.ZodType<T> | undefined;
  return (value) => {
    if (++uses === USES_BEFORE_COMPILING) compiled = z.compile(schema);
    return (compiled ? compiled.safeParse(value) : schema.safeParse(value, { jitless: true })).data;
  };
}
