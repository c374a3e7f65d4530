import * as z from 'zod';

export const text = z.string().nullish();

/** A count or a cost. A value that is no number becomes null, so that the rest of its event is still read. */
export const count = z.number().nullish().catch(null);

const USES_BEFORE_COMPILING = 200;

/**
 * A function that gives what fits the schema, and undefined for anything else. Compiling a schema costs more than
 * reading a short log and halves the cost of a long one, so it waits until the schema has seen some use.
 */
export function parserOf<T>(schema: z.ZodType<T>): (value: unknown) => T | undefined {
  let uses = 0;
  let compiled: z.ZodType<T> | undefined;
  let mayFit: Test | undefined;
  let hasFailed = true;
  return (value) => {
    // A failed parse is slow, and a schema that recognises logs fails on most values.
    mayFit ??= roughTestOf(schema);
    if (hasFailed && !mayFit(value)) return undefined;
    if (++uses === USES_BEFORE_COMPILING) compiled = z.compile(schema);
    const { success, data } = compiled ? compiled.safeParse(value) : schema.safeParse(value, { jitless: true });
    hasFailed = !success;
    return data;
  };
}

type Test = (value: unknown) => boolean;

/**
 * A quick test that passes every value which fits the schema, and some that do not. The test looks only at literals and
 * required fields.
 */
function roughTestOf(schema: z.core.$ZodType): Test {
  if (schema instanceof z.ZodLiteral) return (value) => (schema.values as Set<unknown>).has(value);
  if (schema instanceof z.ZodString || schema instanceof z.ZodNumber || schema instanceof z.ZodArray)
    return 'coerce' in schema.def && schema.def.coerce ? anything : (value) => value !== undefined;
  if (schema instanceof z.ZodUnion) {
    const options = schema.options.map(roughTestOf);
    return (value) => options.some((test) => test(value));
  }
  if (!(schema instanceof z.ZodObject)) return anything;
  const fields = Object.entries(schema.shape)
    .map(([name, field]) => ({ name, test: roughTestOf(field) }))
    .filter(({ test }) => test !== anything);
  return (value) =>
    typeof value === 'object' && value !== null && fields.every(({ name, test }) => test(Reflect.get(value, name)));
}

const anything: Test = () => true;
