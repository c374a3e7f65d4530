import * as z from 'zod';
import { verdicts } from '../names.ts';

const sources = z.array(z.string()).describe('The `source` of each run');

const next = z.string().nullable().describe('What to do about it');

/** What a run may deserve a look for, the most pressing first. From `unknown` on, nothing is known to be wrong. */
export const concerns = [
  'unbacked-claim',
  'doubtful-claim',
  'unchecked-claim',
  'broke',
  'incomplete',
  'refused',
  'write-failed',
  'reverted',
  'gate-failed',
  'unknown',
  'stopped',
  'unchanged',
  'changed',
] as const;
export type Concern = (typeof concerns)[number];

export const deservesLook = (concern: Concern): boolean => concerns.indexOf(concern) < concerns.indexOf('unknown');

const concern = z
  .enum(concerns)
  .describe(
    'A claim of success with no known work, a stop by the user, a gate that failed on a harmless verdict, or else the verdict',
  );

const causeSchema = z.object({ concern, reason: z.string(), next, runs: sources });
export type Cause = z.infer<typeof causeSchema>;

const refusalGroupSchema = z.object({
  agent: z.string().nullable(),
  kind: z.enum(['command', 'path', 'other']).describe('other: a read, a tool, or a refusal that names nothing'),
  subject: z.string().describe('The path, the words that the commands begin with, or else the reason'),
  count: z.number(),
  runs: sources,
  rule: z.string().nullable().describe('The narrowest flag or rule that would allow it, where one is known'),
  next: next.optional(),
});
export type RefusalGroup = z.infer<typeof refusalGroupSchema>;

const rankedRunSchema = z.object({
  source: z.string(),
  verdict: z.enum(verdicts),
  concern: concern.optional(),
  reason: z.string(),
  next,
  resume: z.string().nullable().optional().describe('A shell line that opens the session again'),
});
export type RankedRun = z.infer<typeof rankedRunSchema>;

/** Many runs at a glance. Each list has the most common or the worst first. */
export const triageSchema = z.object({
  verdicts: z.partialRecord(z.enum(verdicts), z.number()),
  causes: z.array(causeSchema).optional().describe('Every run is in one of these, with its repeats'),
  unbacked: sources.describe('Runs that claim success, with nothing to show'),
  unchecked: sources.describe('Runs that claim success, where we cannot tell whether anything changed'),
  refusals: z.array(refusalGroupSchema).describe('Without the calls that the user turned down'),
  breaks: z
    .array(z.object({ reason: z.string(), next: next.optional(), runs: sources }))
    .describe('Without the runs that the user closed or interrupted'),
  runs: z.array(rankedRunSchema),
  withoutTurns: z.array(z.string()).describe('Session files that hold no turn of their own'),
  filteredOut: z.number().describe('How many runs the filters left out'),
});
export type Triage = z.infer<typeof triageSchema>;
