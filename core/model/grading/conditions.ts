import * as z from 'zod';
import { orUndefined } from '../../base/errors.ts';

const scalar = z.union([z.string(), z.number(), z.boolean()]);

const isPattern = (source: string) => orUndefined(() => new RegExp(source)) !== undefined;

const expectationSchema = z.union([
  scalar,
  z.strictObject({ oneOf: z.array(scalar) }),
  z.strictObject({ not: scalar }),
  z.strictObject({ is: z.enum(['present', 'unset', 'non-empty', 'above zero']) }),
  z.strictObject({ matches: z.string().refine(isPattern, 'expected a regular expression') }),
]);
export type Expectation = z.infer<typeof expectationSchema>;

/** Conditions on one event, by path. `a.b` is a field within a field, and `a[].b` is that of any item of a list. */
export const conditionsSchema = z.record(z.string().min(1), expectationSchema);
export type Conditions = z.infer<typeof conditionsSchema>;
