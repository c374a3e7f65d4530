import * as z from 'zod';
import { conditionsSchema } from '../grading/conditions.ts';
import { scoreSchema } from '../grading/score.ts';
import { scorecardSchema } from './report.ts';

export const soughtSignals = ['attempted', 'landed', 'survived', 'refused'] as const;

/** A score needs this many scenarios whose truth is yes, and as many whose truth is no. */
export const FEWEST_EXAMPLES = 3;

const foundSchema = scoreSchema.extend({
  name: z.string(),
  shell: z.string(),
  when: conditionsSchema.optional().describe('The same test, as a description takes it'),
  sameAs: z.enum(soughtSignals).optional().describe('It does not tell this signal from that weaker one'),
});

const known = z.string().nullable();
const describedSchema = z.object({
  name: z.string(),
  saved: known,
  protocol: known,
  tools: z.array(z.object({ kind: z.string(), name: known, notes: z.array(z.string()) })),
  reader: z
    .object({
      completed: known,
      failed: known,
      usage: known,
      signals: z.array(scoreSchema.extend({ name: z.string(), field: known })),
    })
    .nullable(),
});

export const discoverySchema = z.object({
  schemaVersion: z.literal(1),
  build: z.string(),
  scorecards: z.array(scorecardSchema).optional().describe('As an audit gives them, with the table of features'),
  scenarios: z.array(z.string()),
  skipped: z.array(z.object({ scenario: z.string(), kind: z.string(), reason: z.string() })),
  floor: z.number(),
  signals: z.record(z.enum(soughtSignals), z.array(foundSchema).describe('Best first; empty where there is no field')),
  untested: z.array(z.enum(soughtSignals)).describe('Signals with too few examples for a score'),
  examples: z.partialRecord(z.enum(soughtSignals), z.object({ yes: z.number(), no: z.number() })).optional(),
  warnings: z.array(z.string()).optional(),
  described: describedSchema.optional().describe('For an agent that is described in YAML'),
  finalMessage: z.object({ name: z.string(), shell: z.string(), found: z.number(), of: z.number() }).nullable(),
});
export type Discovery = z.infer<typeof discoverySchema>;
