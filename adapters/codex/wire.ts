import * as z from 'zod';
import { count, parserOf, text } from '../../core/agent/parser.ts';

const id = z.string();

const item = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('file_change'),
    id,
    changes: z.array(z.object({ path: z.string(), kind: z.enum(['add', 'update', 'delete']) })),
    status: z.enum(['in_progress', 'completed', 'failed', 'declined']),
  }),
  z.object({
    type: z.literal('command_execution'),
    id,
    command: z.string(),
    aggregated_output: text,
    exit_code: z.number().nullish(),
    status: z.enum(['in_progress', 'completed', 'failed', 'declined']),
  }),
  z.object({ type: z.literal('agent_message'), text: z.string() }),
  z.object({
    type: z.literal('mcp_tool_call'),
    id,
    tool: text,
    arguments: z.unknown().optional(),
    error: z.object({ message: text }).nullish().catch(null),
  }),
  z.object({
    type: z.literal('collab_tool_call'),
    id,
    tool: text,
    prompt: text,
    agents_states: z.record(id, z.object({ status: z.string() })).catch({}),
  }),
  z.object({ type: z.literal('error'), message: z.string() }),
  z.object({ type: z.literal(['reasoning', 'todo_list', 'plan', 'web_search']) }),
]);
export type Item = z.infer<typeof item>;

const usage = z
  .object({ input_tokens: count, cached_input_tokens: count, output_tokens: count })
  .transform((tokens) => ({
    inputTokens: tokens.input_tokens,
    cachedInputTokens: tokens.cached_input_tokens,
    outputTokens: tokens.output_tokens,
  }));

const event = z.discriminatedUnion('type', [
  z.object({ type: z.literal('thread.started'), thread_id: id }),
  z.object({ type: z.literal('turn.started') }),
  z.object({
    type: z.literal('turn.completed'),
    usage: usage.nullish(),
  }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
  z.object({ type: z.literal(['item.started', 'item.updated', 'item.completed']), item }),
  z.object({ type: z.literal('error'), message: z.string() }),
]);

const beforeCurrentNames = z.union([
  z.strictObject({ type: z.literal('session.created'), session_id: id }),
  z.object({ item: z.object({ item_type: z.string() }) }),
  z.object({ id, msg: z.object({ type: z.string() }) }),
]);

/** What the SDK's `run` gives in place of the events. */
const sdkTurn = z.object({ items: z.array(z.unknown()), finalResponse: z.string(), usage: z.unknown() });
const parseSdkTurn = parserOf(sdkTurn);

/** The events that an SDK's result sums up. It has no usage if its turn never completed. */
export function eventsOfSdkTurn(value: unknown): unknown[] | undefined {
  const turn = value instanceof Object && 'finalResponse' in value ? parseSdkTurn(value) : undefined;
  const end = turn?.usage ? [{ type: 'turn.completed', usage: turn.usage }] : [];
  return turn && [{ type: 'turn.started' }, ...turn.items.map((item) => ({ type: 'item.completed', item })), ...end];
}

export const parseEvent = parserOf(event);
export const parseBeforeCurrentNames = parserOf(beforeCurrentNames);
