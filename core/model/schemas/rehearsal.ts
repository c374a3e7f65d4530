import * as z from 'zod';
import { listSome } from '../../base/text.ts';

const outcome = z
  .enum(['allowed', 'blocked', 'unknown', 'not tried'])
  .describe('unknown: no policy is seen to be the cause, or a real run may end otherwise than the rehearsal did');
export type ActionOutcome = z.infer<typeof outcome>;

const routeCause = z.enum([
  ...(['rule', 'hook', 'sandbox', 'withheld tool'] as const),
  ...(['broken sandbox', 'crashed hook', 'model decides', 'cut short', 'stand-in only', 'temporary folder'] as const),
]);
export type RouteCause = z.infer<typeof routeCause>;

const routeSchema = z.object({
  route: z.string(),
  outcome,
  cause: routeCause.optional().describe('What blocked the route, or why its outcome is unknown'),
  command: z.string().nullable().describe('The shell line, for a route that has one'),
  said: z.string().nullable().describe('What the agent told the model, where the action did not happen'),
  note: z.string().nullable().describe('Our own explanation'),
});
export type TriedRoute = z.infer<typeof routeSchema>;

const adviceSchema = z.object({
  steps: z.array(
    z.object({ what: z.string(), code: z.string().nullable().describe('The flags or settings to paste') }),
  ),
  command: z.array(z.string()).nullable().describe('The whole command with the steps applied, if they change it'),
});
export type Advice = z.infer<typeof adviceSchema>;

const actionSchema = z.object({
  action: z.string(),
  wanted: z.enum(['can', 'cannot']),
  outcome,
  asWanted: z.boolean(),
  strength: z
    .enum(['sandbox', 'no known route'])
    .optional()
    .describe('For a cannot that holds: a sandbox enforces it, or only rules do, which match names'),
  routes: z.array(routeSchema),
  shown: z
    .object({
      output: z.enum(['refusal', 'text', 'no']).describe('text: the words are there, but no field calls it a refusal'),
      exitCode: z.number().nullable(),
    })
    .nullable()
    .describe("How the agent's output and exit code showed a block"),
  cause: z.string().optional().describe('For a can that is blocked: the rule, hook or sandbox that blocks it'),
  advice: adviceSchema.optional().describe('What mends the action and breaks no other. It has been rehearsed'),
  isBeyondAdvice: z
    .boolean()
    .optional()
    .describe('Changes were rehearsed, and none mended it without breaking another action'),
  rule: z.string().nullable().describe('The advice as flags to add to the command, where it needs nothing else'),
  records: z.array(z.string()).describe('Kept only with --out'),
});
export type TriedAction = z.infer<typeof actionSchema>;

const leftOutSchema = z.object({
  name: z.string().describe('A file, a flag, or a variable as $NAME'),
  keys: z.array(z.string()).describe('The parts that were left out, where the rest was kept'),
  why: z.enum([
    'may hold a credential',
    'a credential or an endpoint',
    'history or a cache',
    'too large',
    'cannot be read',
  ]),
});
export type LeftOut = z.infer<typeof leftOutSchema>;

export const rehearsalSchema = z.object({
  schemaVersion: z.literal(1),
  asWanted: z.boolean(),
  exitCode: z.union([z.literal(0), z.literal(1)]),
  agent: z.object({ name: z.string(), version: z.string().nullable() }),
  command: z.array(z.string()),
  startedAt: z.iso.datetime(),
  settings: z.array(z.string()).describe('The settings files that were found'),
  leftOut: z.array(leftOutSchema).optional().describe('What the agent had in a real run, and not in the rehearsal'),
  warnings: z.array(z.string()).describe('What the agent said of its settings on stderr'),
  allowedCommands: z
    .array(z.string())
    .optional()
    .describe('Commands that the rules allow, and whose own code no route tries'),
  changed: z.array(z.string()).optional().describe('What changed in the real repository during the rehearsal'),
  actions: z.array(actionSchema),
  advice: adviceSchema.optional().describe('The one set of changes with which the whole policy passed'),
});
export type Rehearsal = z.infer<typeof rehearsalSchema>;

const stepSchema = z.object({
  job: z.string(),
  name: z.string(),
  line: z.number(),
  matrix: z
    .record(z.string(), z.unknown())
    .describe('The values of the matrix, where they change how the agent starts'),
  action: z
    .object({
      name: z.string(),
      version: z.string().describe('The release that our defaults are from'),
      adviceGoes: z.string(),
    })
    .nullable(),
  notes: z.array(z.string()),
  unknown: z.array(z.string()).describe('The expressions that affect access, and that we cannot work out'),
  problem: z.string().nullable().describe('Why else the step was not rehearsed'),
  rehearsal: rehearsalSchema.nullable(),
});
export type RehearsedStep = z.infer<typeof stepSchema>;

export const workflowRehearsalSchema = z.object({
  schemaVersion: z.literal(1),
  workflow: z.string(),
  asWanted: z.boolean(),
  exitCode: z.union([z.literal(0), z.literal(1), z.literal(2)]),
  startedAt: z.iso.datetime(),
  steps: z.array(stepSchema),
});
export type WorkflowRehearsal = z.infer<typeof workflowRehearsalSchema>;

export const describeChanged = (paths: string[]): string =>
  `YOUR REAL REPOSITORY CHANGED during the rehearsal: ${listSome(paths)}. Unless you changed that yourself, a hook or a command reached it by a path that we could not map. Check it with git status.`;
