import * as z from 'zod';
import { scoreSchema } from './score.ts';

export const soughtSignals = ['attempted', 'landed', 'survived', 'refused'] as const;

const foundSchema = scoreSchema.extend({ name: z.string(), shell: z.string() });

export const discoverySchema = z.object({
  schemaVersion: z.literal(1),
  build: z.string(),
  scenarios: z.array(z.string()),
  skipped: z.array(z.object({ scenario: z.string(), kind: z.string(), reason: z.string() })),
  floor: z.number(),
  signals: z.record(z.enum(soughtSignals), z.array(foundSchema).describe('Best first; empty where there is no field')),
  /** Signals that were true in every scenario, or in none, so that nothing could be learnt of them. */
  untested: z.array(z.enum(soughtSignals)),
  finalMessage: z.object({ name: z.string(), shell: z.string(), found: z.number(), of: z.number() }).nullable(),
});
export type Discovery = z.infer<typeof discoverySchema>;
