import * as z from 'zod';

const scalar = z.union([z.string(), z.number(), z.boolean()]);

function isPattern(source: string) {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}

/** Conditions on one event, as a file gives them. */
export const conditionsSchema = z.record(
  z.string().min(1),
  z.union([
    scalar,
    z.strictObject({ oneOf: z.array(scalar) }),
    z.strictObject({ not: scalar }),
    z.strictObject({ is: z.enum(['present', 'unset', 'non-empty', 'above zero']) }),
    z.strictObject({ matches: z.string().refine(isPattern, 'expected a regular expression') }),
  ]),
);
