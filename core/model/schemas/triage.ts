import * as z from 'zod';
import { verdicts } from '../names.ts';

const sources = z.array(z.string()).describe('The `source` of each run');

const refusalGroupSchema = z.object({
  agent: z.string().nullable(),
  kind: z.enum(['command', 'path', 'other']).describe('other: a read, a tool, or a refusal that names nothing'),
  subject: z.string().describe('The path, the words that the commands begin with, or else the reason'),
  count: z.number(),
  runs: sources,
  rule: z.string().nullable().describe('The narrowest flag or rule that would allow it, where one is known'),
});
export type RefusalGroup = z.infer<typeof refusalGroupSchema>;

const rankedRunSchema = z.object({
  source: z.string(),
  verdict: z.enum(verdicts),
  reason: z.string(),
  next: z.string().nullable().describe('What to do about it'),
});
export type RankedRun = z.infer<typeof rankedRunSchema>;

/** Many runs at a glance. Each list has the most common or the worst first. */
export const triageSchema = z.object({
  verdicts: z.partialRecord(z.enum(verdicts), z.number()),
  unbacked: sources.describe('Runs that claim success, with nothing to show'),
  unchecked: sources.describe('Runs that claim success, where we cannot tell whether anything changed'),
  refusals: z.array(refusalGroupSchema),
  breaks: z.array(z.object({ reason: z.string(), runs: sources })),
  runs: z.array(rankedRunSchema),
  withoutTurns: z.array(z.string()).describe('Session files that hold no turn of their own'),
  filteredOut: z.number().describe('How many runs the filters left out'),
});
export type Triage = z.infer<typeof triageSchema>;
