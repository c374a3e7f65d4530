import * as z from 'zod';
import { sum } from '../../base/lists.ts';
import { changeKinds, signalNames } from '../names.ts';
import { refusers } from './refusals.ts';

export const evidenceSchema = z.object({
  stream: z.enum(['stdout', 'stderr', 'session']),
  line: z.number(),
  field: z.string().describe("The vendor's name for what was read there"),
});
export type Evidence = z.infer<typeof evidenceSchema>;
export type LogPosition = Omit<Evidence, 'field'>;

export const writeSchema = z.object({
  path: z.string().nullable(),
  kind: z.enum(changeKinds).nullable(),
  outcome: z
    .enum(['landed', 'refused', 'failed', 'partial', 'pending'])
    .describe('partial: one of several files in a patch that failed somewhere. pending: no result was seen'),
  mended: z.boolean().optional().describe('It was blocked, and the work went on in a later turn of the session'),
  before: z.string().optional().describe('A digest of the content before, where the envelope carries it'),
  after: z.string().optional(),
  attempt: evidenceSchema.optional().describe('Where it was begun, if `evidence` is a later result'),
  evidence: evidenceSchema,
});
export type Write = z.infer<typeof writeSchema>;

export const commandSchema = z.object({
  command: z.string(),
  outcome: z
    .enum(['ran', 'failed', 'refused', 'pending', 'unknown'])
    .describe('pending: no result was seen. unknown: its result does not say whether it succeeded'),
  exitCode: z.number().nullable(),
  evidence: evidenceSchema,
});
export type Command = z.infer<typeof commandSchema>;

export const refusalSchema = z.object({
  reason: z.string(),
  subject: z.string().optional().describe('The command, path or tool that was refused, where the output says'),
  by: z.enum(refusers).optional().describe('What stopped the call, where the output says'),
  ambiguous: z.boolean().optional().describe('This build gives an OS error the same shape'),
  evidence: evidenceSchema,
});

export const usageSchema = z.object({
  inputTokens: z.number().nullable().describe('Cached tokens included'),
  cachedInputTokens: z.number().nullable(),
  outputTokens: z.number().nullable(),
  costUsd: z.number().nullable(),
  isPartial: z
    .boolean()
    .optional()
    .describe('The true figures are higher: the log leaves out a subagent, or has placeholders for some counts'),
  evidence: evidenceSchema,
});
export type Usage = z.infer<typeof usageSchema>;
export type UsageFigure = Exclude<keyof Usage, 'isPartial' | 'evidence'>;

/**
 * Why a run did not complete.
 * - `user`: a person interrupted the turn.
 * - `closed`: the session file stops inside a turn, with no error.
 * - `service`: a request to the model failed.
 * - `limit`: it reached a limit on turns, tokens or cost.
 * - `hook`: a hook stopped it.
 * - `no-reply`: the model was never reached, or gave nothing.
 */
export const endingCauses = ['user', 'closed', 'service', 'limit', 'hook', 'no-reply'] as const;
export type EndingCause = (typeof endingCauses)[number];

export const endingSchema = z.object({
  state: z.enum(['completed', 'failed', 'cut-off', 'unknown']),
  reason: z.string().optional(),
  cause: z.enum(endingCauses).optional().describe('Why it did not complete, where the output says'),
  serviceFailed: z.boolean().optional().describe("The model's service failed, so that a retry may work"),
  evidence: evidenceSchema.optional(),
});
export type Ending = z.infer<typeof endingSchema>;

/** Something wrong with the capture, or with how the agent was set up. It becomes a finding, and turns each `no` in `doubts` into `unknown`. */
const flawSchema = z.object({
  id: z.enum([
    'cut-off',
    'still-running',
    'unknown-event',
    'unparsed-line',
    'dropped-events',
    'missing-stderr',
    'unclear-result',
    'contradictory-status',
    'several-sessions',
    'sandbox-failed',
    'allow-rules-ignored',
    'tools-withheld',
    'unrecognised-output',
  ]),
  message: z.string(),
  doubts: z.array(z.enum(signalNames)).readonly(),
  evidence: evidenceSchema.optional(),
});
export type Flaw = z.infer<typeof flawSchema>;

/** What an agent's output says, in no vendor's terms. The fold fills it in. */
export const factsSchema = z.object({
  format: z.string().nullable(),
  version: z.string().nullable(),
  model: z.string().nullable(),
  workspace: z.string().nullable(),
  sessionId: z.string().nullable(),
  /** The project's folder, where only a file beside the session's tells it. */
  project: z.string().optional(),
  /** For a subagent's file that is read alone: the session that started the subagent. */
  parentSession: z.string().optional(),
  /** The session's title, or else the first line of its first prompt. It is not masked, and no record may keep it. */
  asked: z.string().optional(),
  writes: z.array(writeSchema),
  commands: z.array(commandSchema),
  refusals: z.array(refusalSchema),
  /** Tools and subagents that ran and may have written without saying so. */
  opaqueCalls: z.array(z.object({ name: z.string(), input: z.string().optional(), evidence: evidenceSchema })),
  /** How many calls succeeded in reading or searching files. */
  reads: z.number(),
  /** Tools may have been called that the output does not list. */
  hidesCalls: z.boolean(),
  /** The agent's own digests of the whole tree, in order. */
  fingerprints: z.array(z.object({ value: z.string(), evidence: evidenceSchema })),
  /** The times of the first and the last event, where the log has them. */
  span: z.object({ start: z.string(), end: z.string() }).optional(),
  ending: endingSchema,
  message: z.object({ text: z.string(), evidence: evidenceSchema }).nullable(),
  structuredOutput: z.unknown(),
  usage: usageSchema.nullable(),
  flaws: z.array(flawSchema),
  /** The signals on which the reader is known to miss things, so that it answers `unknown` where it might be wrong. */
  unsure: z.array(z.enum(signalNames)).optional(),
});
export type Facts = z.infer<typeof factsSchema>;

export const noFacts = (): Facts => ({
  format: null,
  version: null,
  model: null,
  workspace: null,
  sessionId: null,
  writes: [],
  commands: [],
  refusals: [],
  opaqueCalls: [],
  reads: 0,
  hidesCalls: false,
  fingerprints: [],
  ending: { state: 'unknown' },
  message: null,
  structuredOutput: null,
  usage: null,
  flaws: [],
});

export const cite = ({ stream, line }: LogPosition, field: string): Evidence => ({ stream, line, field });

/** Adds up usage. A figure that no part gave stays null. */
export function sumUsage(parts: Iterable<Usage>): Usage | null {
  const all = [...parts];
  const last = all.at(-1);
  const total = (name: UsageFigure) => sum(all.map((part) => part[name]));
  if (!last) return null;
  return {
    inputTokens: total('inputTokens'),
    cachedInputTokens: total('cachedInputTokens'),
    outputTokens: total('outputTokens'),
    costUsd: total('costUsd'),
    ...(all.some(({ isPartial }) => isPartial) && { isPartial: true }),
    evidence: last.evidence,
  };
}
