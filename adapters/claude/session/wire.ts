import * as z from 'zod';
import { count, parserOf, text } from '../../../core/agent/parser.ts';
import { findBlockedPrompt } from '../refusals.ts';
import { block, usage } from '../wire.ts';

const flag = z.boolean().nullish();

export type Usage = z.infer<typeof usage>;

const message = z.object({
  type: z.literal(['user', 'assistant']),
  parentUuid: text,
  uuid: text,
  timestamp: text,
  sessionId: text,
  agentId: text,
  cwd: text,
  version: text,
  isSidechain: flag,
  isMeta: flag,
  isCompactSummary: flag,
  isApiErrorMessage: flag,
  apiErrorStatus: count,
  message: z.object({
    id: text,
    model: text,
    stop_reason: text,
    content: z.union([z.array(block), z.string()]),
    usage: usage.nullish().catch(null),
  }),
  toolUseResult: z.unknown().optional(),
  toolEndsTurn: flag,
  toolDenialKind: text.catch(null),
  permissionDecision: z
    .object({ decision: text, source: text.catch(null) })
    .nullish()
    .catch(null),
});
export type Message = z.infer<typeof message>;

const errorBody = z.object({ message: text, error: z.object({ message: text }).nullish() });
const apiError = z.object({
  status: count,
  message: text,
  cause: z.object({ code: text }).nullish(),
  error: errorBody.nullish(),
});
export type ApiError = z.infer<typeof apiError>;

const systemNotes = ['api_error', 'informational', 'local_command'] as const;

const note = z.discriminatedUnion('type', [
  z.object({ type: z.literal('cost-state'), totalCostUSD: count }),
  z.object({ type: z.literal('custom-title'), customTitle: z.string() }),
  z.object({ type: z.literal('ai-title'), aiTitle: z.string() }),
  z.object({ type: z.literal('summary'), summary: z.string(), leafUuid: z.string() }),
  z.object({
    type: z.literal('system'),
    subtype: z.literal(systemNotes),
    uuid: text,
    timestamp: text,
    sessionId: text,
    cwd: text,
    version: text,
    error: apiError.optional().catch(undefined),
    // The words with which the CLI stopped a prompt on its way to the model. Any other content may be the user's.
    content: z.string().transform(findBlockedPrompt).optional().catch(undefined),
  }),
  z.object({
    type: z.literal('attachment'),
    uuid: text,
    timestamp: text,
    attachment: z.discriminatedUnion('type', [
      z.object({ type: z.literal('hook_stopped_continuation'), message: text }),
      z.object({ type: z.literal('max_turns_reached') }),
      z.object({ type: z.literal('structured_output'), data: z.unknown() }),
    ]),
  }),
]);
export type Note = z.infer<typeof note>;

// Qwen Code's rows have the same names, with `parts` in place of `content`, or with a `systemPayload`.
const ownRow = z.union([
  z.object({
    sessionId: z.string(),
    uuid: z.string(),
    message: z.object({ content: z.union([z.string(), z.array(z.unknown())]) }),
  }),
  z.object({
    parentUuid: z.string().nullable(),
    sessionId: z.string(),
    message: z.object({ parts: z.never().optional() }).optional(),
    systemPayload: z.never().optional(),
  }),
  z.object({ type: z.literal('summary'), leafUuid: z.string() }),
  z.object({ type: z.string().startsWith('file-history-') }),
]);

const leadingRow = z.object({ type: z.string(), sessionId: z.string(), message: z.never().optional() });

const thread = z.object({ uuid: z.string(), sessionId: z.string(), isSidechain: flag, agentId: text });

export const parseMessage = parserOf(message);
const noteTypes = new Set<unknown>(note.options.map(({ shape }) => shape.type.value));
const parseKnownNote = parserOf(note);
// A failed parse is slow, and most rows are of other types.
export const parseNote = (row: unknown): Note | undefined =>
  noteTypes.has(Object(row).type) && [undefined, ...systemNotes].includes(Object(row).subtype)
    ? parseKnownNote(row)
    : undefined;
export const parseOwnRow = parserOf(ownRow);
export const parseLeadingRow = parserOf(leadingRow);
export const parseThread = parserOf(thread);
