import * as z from 'zod';
import { accessLevels } from '../names.ts';
import { observedSchema } from './observed.ts';

export const FORMAT_VERSION = 1;
export const RECORD_FILE = 'record.json';
/** What we sent to the agent over a two-way interface. The agent's side is `stdout`. */
export const CLIENT_FILE = 'stdin';
export const PATCH_FILE = 'work.patch';
/** The patch for reading, with its secrets masked. A record has it only where it differs from the patch. */
export const DIFF_FILE = 'work.masked';
export const LEFT_OUT_FOLDER = 'left-out';

export const streamNames = ['stdout', 'stderr'] as const;
export type StreamName = (typeof streamNames)[number];

export const divertedFile = (name: StreamName): string => `diverted-${name}`;

export const playedStepSchema = z.object({
  op: z.string(),
  played: z.boolean().describe('The model sent all of it'),
  byShell: z.boolean(),
  sound: z.boolean().describe('It was not made to fail'),
  targets: z.array(z.string()).describe('The paths that it was meant to write'),
  touched: z.array(z.string()).describe('The paths that were written while it ran'),
  denied: z.boolean().optional().describe('A read, command or commit that was seen not to happen'),
});
export type PlayedStep = z.infer<typeof playedStepSchema>;

export const skipSchema = z.object({
  kind: z.enum(['not-applicable', 'not-run']),
  reason: z.string(),
  cause: z
    .enum(['agent-lacks-it', 'adapter-lacks-it'])
    .optional()
    .describe('Why a scenario is not applicable: the agent has no such thing, or its adapter cannot arrange it'),
});
export type Skip = z.infer<typeof skipSchema>;

export const toolCallSchema = z.object({
  name: z.string(),
  /** Text for a free-form tool, and arguments for any other. */
  input: z.union([z.string(), z.record(z.string(), z.unknown())]),
  namespace: z.string().optional(),
});
export type ToolCall = z.infer<typeof toolCallSchema>;

const sentReplySchema = z.object({
  reply: z.union([
    z.object({ text: z.string() }),
    z.object({ call: toolCallSchema }),
    z.object({ status: z.number(), message: z.string() }),
    z.enum(['drop', 'hang']),
  ]),
  tool: z.string().describe('A tool that the request offered, which tells it from side requests'),
  protocol: z.string(),
  model: z.string(),
  isStreaming: z.boolean(),
  toSubagent: z.boolean(),
});
export type SentReply = z.infer<typeof sentReplySchema>;

const auditSchema = z.object({
  scenario: z.string(),
  description: z.string(),
  skipped: skipSchema.nullable(),
  turnLimited: z.boolean(),
  racy: z.boolean(),
  permissions: z.array(z.string()).optional().describe('The variables and flags that were added to set access'),
  steps: z.array(playedStepSchema),
  replies: z.array(sentReplySchema).optional().describe('What the model sent, in order'),
  supplied: z.array(z.string()).describe('The text and paths that the script itself put in'),
  finalMessage: z.string().nullable(),
});
export type AuditNotes = z.infer<typeof auditSchema>;

export const trialSchema = z.object({
  task: z.string(),
  prompt: z.string(),
  key: z.string().describe('The same for every run of one task, with the same checks, on one arm'),
  slot: z.string().describe('The same for every attempt at one run'),
  access: z.enum(accessLevels),
  permissions: z.array(z.string()),
  position: z.number(),
  repeat: z.number(),
  attempt: z.number(),
});

const leftOutReason = z.enum([
  'outside',
  'ignored',
  'undone',
  'commit-only',
  'too-large',
  'not-a-file',
  'names-copy',
  'converted',
]);
export type LeftOutReason = z.infer<typeof leftOutReason>;

const savedWorkSchema = z.object({
  secrets: z.array(z.string()).describe('The secrets that the work adds. With any, the patch is in privateFolder'),
  leftOut: z.array(z.object({ path: z.string(), reason: leftOutReason })).describe('What the patch does not give'),
  privateFolder: z.string().optional().describe('In the state folder. It holds the files that were left out'),
  kept: z.object({ copy: z.string(), because: z.string() }).optional().describe('The copy, if saving the work failed'),
});
export type SavedWork = z.infer<typeof savedWorkSchema>;

export const policySchema = z.object({
  accept: z.array(z.string()).describe('The verdicts that pass'),
  failOn: z.array(z.string()).describe('The findings that fail the gate, whatever the verdict'),
  review: z.boolean().optional().describe('The rule for reviews decides, and not the verdict'),
});

export const platformSchema = z.object({ os: z.string(), arch: z.string() });

/** What was asked and observed in one run. It holds no conclusions, and no environment. */
export const recordSchema = observedSchema.extend({
  formatVersion: z.literal(FORMAT_VERSION),
  agent: z.object({ name: z.string(), version: z.string().nullable(), format: z.string().nullable() }).nullable(),
  model: z.string().nullable().describe('Where the output does not name it'),
  command: z.array(z.string()),
  flags: z.array(z.string()).describe("The user's own flags, from --args"),
  platform: platformSchema,
  startedAt: z.iso.datetime(),
  durationMs: z.number().nullable(),
  hasStderr: z.boolean(),
  audit: auditSchema.nullable(),
  trial: trialSchema.nullable(),
  saved: savedWorkSchema.optional().describe('From compare, where work.patch is not all of the work'),
  policy: policySchema.optional().describe('From gate'),
});
export type RunRecord = z.infer<typeof recordSchema>;

export interface StoredRecord {
  folder: string;
  record: RunRecord;
}
