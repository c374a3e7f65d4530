import * as z from 'zod';
import { count, parserOf, text } from '../../../core/agent/parser.ts';

const texts = z.array(z.object({ text }));
const command = z.union([z.string(), z.array(z.string())]);
const tokens = z.object({ input_tokens: count, cached_input_tokens: count, output_tokens: count });
export type Tokens = z.infer<typeof tokens>;

const patchEnd = {
  changes: z.record(z.string(), z.object({ type: text, move_path: text })).nullish(),
  status: text,
  success: z.boolean().nullish(),
  stderr: text,
};
const commandEnd = {
  command: command.nullish(),
  source: text.catch(null),
  status: text,
  exit_code: count,
  aggregated_output: text,
};
const subagent = { agent_thread_id: text, kind: text };

const item = z.discriminatedUnion('type', [
  z.object({ type: z.literal('FileChange'), id: z.string(), ...patchEnd }),
  z.object({ type: z.literal('CommandExecution'), id: z.string(), ...commandEnd }),
  z.object({ type: z.literal('SubAgentActivity'), id: z.string(), ...subagent }),
]);
export type Item = z.infer<typeof item>;

const meta = z.object({
  type: z.literal('session_meta'),
  id: z.string(),
  cwd: text,
  cli_version: text,
  history_mode: text,
  forked_from_id: text,
  parent_thread_id: text,
  thread_source: text.catch(null),
  source: z
    .object({
      subagent: z
        .union([
          z.string(),
          z.object({ thread_spawn: z.object({ parent_thread_id: z.string() }).optional(), other: text }),
        ])
        .optional(),
      internal: z.unknown().optional(),
    })
    .nullish()
    .catch(undefined),
});

const call = z.object({
  type: z.literal(['function_call', 'custom_tool_call', 'local_shell_call']),
  call_id: z.string(),
  name: text,
  arguments: z.unknown().optional(),
  input: text,
  action: z.object({ command }).nullish(),
});
export type Call = z.infer<typeof call>;

const payload = z.discriminatedUnion('type', [
  meta,
  call,
  z.object({
    type: z.literal('turn_context'),
    turn_id: text,
    cwd: text,
    model: text,
    sandbox_policy: z.object({ type: text, mode: text, network_access: z.unknown().optional() }).nullish().catch(null),
  }),
  z.object({
    type: z.literal(['function_call_output', 'custom_tool_call_output']),
    call_id: z.string(),
    output: z.union([
      z.string(),
      texts,
      z.object({ content: z.string() }),
      z.looseObject({}).transform((all) => JSON.stringify(all)),
    ]),
  }),
  z.object({ type: z.literal('message'), role: z.string(), phase: text, content: z.union([texts, z.string()]) }),
  z.object({ type: z.literal(['task_started', 'turn_started']), turn_id: text }),
  z.object({
    type: z.literal(['task_complete', 'turn_complete']),
    last_agent_message: text,
    error: z.object({ message: z.string() }).nullish(),
  }),
  z.object({ type: z.literal('turn_aborted'), reason: text.catch(null) }),
  z.object({ type: z.literal('thread_name_updated'), thread_name: text }),
  z.object({ type: z.literal(['error', 'stream_error']), message: z.string() }),
  z.object({
    type: z.literal('token_count'),
    info: z.object({ total_token_usage: tokens, last_token_usage: tokens.nullish() }).nullish().catch(null),
  }),
  z.object({ type: z.literal('item_completed'), item }),
  z.object({ type: z.literal('patch_apply_end'), call_id: z.string(), ...patchEnd }),
  z.object({ type: z.literal('exec_command_end'), call_id: z.string(), ...commandEnd }),
  z.object({ type: z.literal('sub_agent_activity'), event_id: z.string(), ...subagent }),
]);
export type Payload = z.infer<typeof payload>;

const parsePayload = parserOf(payload);
const readTypes = new Set<unknown>(payload.options.flatMap(({ shape }) => [...shape.type.values]));
const itemTypes = new Set<unknown>(item.options.map(({ shape }) => shape.type.value));

/** Enough of a row to tell which schema it needs, if any. Most rows need none. */
interface Label {
  timestamp?: unknown;
  type?: unknown;
  payload?: unknown;
  call_id?: unknown;
  item?: { type?: unknown } | null;
}
const labelOf = (value: unknown): Label => Object(value);
const textIn = (value: unknown) => (typeof value === 'string' ? value : undefined);

const parseEarlyMeta = parserOf(z.object({ id: z.uuid(), timestamp: z.string(), type: z.undefined().optional() }));

export interface Row {
  timestamp?: string | null | undefined;
  type?: string | null | undefined;
  /** Undefined for bookkeeping, and null for what may tell of a call and cannot be read. */
  payload?: Payload | null | undefined;
}

/** The first builds kept a whole session as one value. */
const parseWhole = parserOf(
  z.object({ session: z.object({ id: z.string(), timestamp: z.string() }), items: z.array(z.unknown()) }),
);

export function rowsIn(value: unknown): unknown[] {
  const whole = value instanceof Object && 'items' in value && parseWhole(value);
  return whole ? [{ ...whole.session, type: 'session_meta' }, ...whole.items] : [value];
}

/** Before 0.34 a row was its payload alone, and the first row had no type. */
export function parseSessionRow(value: unknown): Row {
  const row = labelOf(value);
  const [timestamp, type] = [textIn(row.timestamp), textIn(row.type)];
  const { payload: body = value } = row;
  const isMeta = type === 'session_meta' || (!type && timestamp && parseEarlyMeta(value));
  if (isMeta || type === 'turn_context')
    return {
      timestamp,
      type: type ?? 'session_meta',
      payload: parsePayload({ ...Object(body), type: type ?? 'session_meta' }),
    };
  if (body !== value && type !== 'response_item' && type !== 'event_msg') return {};
  const label = labelOf(body);
  const isRead = label.type === 'item_completed' ? itemTypes.has(label.item?.type) : readTypes.has(label.type);
  if (isRead) return { timestamp, type, payload: parsePayload(body) ?? null };
  const isUnknownCall = type === 'response_item' && label.call_id && !/search|image_gen/.test(textIn(label.type) ?? '');
  return isUnknownCall ? { payload: null } : {};
}

export const isBookkeeping = (type: string, itemType: string | undefined): boolean =>
  itemType ? !itemTypes.has(itemType) : !readTypes.has(type) && !/call/.test(type);

export const parseOwnRow = parserOf(
  z.object({ type: z.literal(['session_meta', 'response_item', 'event_msg', 'turn_context']), payload: z.object({}) }),
);

export const parseArguments = parserOf(
  z.object({ cmd: command.nullish(), command: command.nullish(), input: text, cell_id: z.coerce.string().optional() }),
);
