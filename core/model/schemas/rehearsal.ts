import * as z from 'zod';

const outcome = z
  .enum(['allowed', 'blocked', 'unknown', 'not tried'])
  .describe('unknown: it did not happen, and no policy is seen to be the cause, or a model would decide');
export type ActionOutcome = z.infer<typeof outcome>;

const routeSchema = z.object({
  route: z.string(),
  outcome,
  command: z.string().nullable().describe('The shell line, for a route that has one'),
  said: z.string().nullable().describe('What the agent told the model, where the action did not happen'),
  note: z.string().nullable().describe('Our own explanation'),
});
export type TriedRoute = z.infer<typeof routeSchema>;

const actionSchema = z.object({
  action: z.string(),
  wanted: z.enum(['can', 'cannot']),
  outcome,
  asWanted: z.boolean(),
  routes: z.array(routeSchema),
  shown: z
    .object({
      output: z.enum(['refusal', 'text', 'no']).describe('text: the words are there, but no field calls it a refusal'),
      exitCode: z.number().nullable(),
    })
    .nullable()
    .describe("How the agent's output and exit code showed a block"),
  rule: z.string().nullable().describe('The narrowest flag or rule that would allow it'),
  records: z.array(z.string()).describe('Kept only with --out'),
});
export type TriedAction = z.infer<typeof actionSchema>;

export const rehearsalSchema = z.object({
  schemaVersion: z.literal(1),
  asWanted: z.boolean(),
  exitCode: z.union([z.literal(0), z.literal(1)]),
  agent: z.object({ name: z.string(), version: z.string().nullable() }),
  command: z.array(z.string()),
  startedAt: z.iso.datetime(),
  settings: z.array(z.string()).describe('The settings files that were found'),
  warnings: z.array(z.string()).describe('What the agent said of its settings on stderr'),
  actions: z.array(actionSchema),
});
export type Rehearsal = z.infer<typeof rehearsalSchema>;
