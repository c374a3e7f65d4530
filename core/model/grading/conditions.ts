import * as z from 'zod';
import { orUndefined } from '../../base/errors.ts';

const scalar = z.union([z.string(), z.number(), z.boolean()]);

const isPattern = (source: string) => orUndefined(() => new RegExp(source)) !== undefined;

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
