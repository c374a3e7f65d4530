import * as z from 'zod';
import { count, parserOf, text } from '../../core/agent/parser.ts';
import { wordsIn } from '../../core/base/text.ts';

const toolInput = z.unknown().optional();

export const block = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('tool_use'), id: z.string(), name: z.string(), input: toolInput }),
  z.object({
    type: z.literal('tool_result'),
    tool_use_id: z.string(),
    is_error: z.boolean().nullish(),
    content: z.unknown().optional(),
  }),
  z.object({
    type: z.literal([
      'thinking',
      'redacted_thinking',
      'image',
      'document',
      'compaction',
      'fallback',
      'server_tool_use',
      'web_search_tool_result',
      'web_fetch_tool_result',
      'advisor_tool_result',
      'tool_search_tool_result',
    ]),
  }),
]);
export type ToolResult = Extract<z.infer<typeof block>, { type: 'tool_result' }>;

/** The `tool_use_result` of a write. */
const writeResult = z.object({
  type: text,
  staged: z.boolean().nullish(),
  content: text,
  originalFile: text,
  oldString: text,
  newString: text,
  replaceAll: z.boolean().nullish(),
});

const message = z.object({
  type: z.literal(['assistant', 'user']),
  message: z.object({ model: text, content: z.union([z.array(block), z.string()]) }),
  parent_tool_use_id: text,
  tool_use_result: z.unknown().optional(),
  tool_result_meta: z
    .array(
      z.object({ id: text, permission_decision: z.object({ decision: text, source: text.catch(null) }).nullish() }),
    )
    .nullish()
    .catch(null),
});
export type Message = z.infer<typeof message>;

const init = z.object({
  type: z.literal('system'),
  subtype: z.literal('init'),
  cwd: text,
  session_id: text,
  model: text,
  claude_code_version: text,
  tools: z.array(z.string()).nullish().catch(null),
  /** Only in the summary that the action prints in place of the stream. */
  message: text,
});
export type Init = z.infer<typeof init>;

const system = z.discriminatedUnion('subtype', [
  init,
  z.object({
    type: z.literal('system'),
    subtype: z.literal('permission_denied'),
    tool_name: z.string(),
    tool_use_id: z.string(),
    message: text,
  }),
  z.object({
    type: z.literal('system'),
    subtype: z.literal('api_retry'),
    error: text.catch(null),
    error_status: count,
  }),
  z.object({
    type: z.literal('system'),
    subtype: z.literal(['task_started', 'task_updated', 'task_notification']),
    task_id: text,
    tool_use_id: text,
    task_type: text,
    ambient: z.boolean().nullish(),
    status: text,
    patch: z.object({ status: text }).nullish(),
  }),
]);
export type Task = Extract<z.infer<typeof system>, { task_id?: unknown }>;

const subagentStats = z.object({
  spawned: z.number(),
  completed: z.number(),
  failed: z.number(),
  killed: z.object({ parent: z.number(), user: z.number(), system: z.number() }),
});

const modelUsage = z.object({
  inputTokens: count,
  outputTokens: count,
  cacheReadInputTokens: count,
  cacheCreationInputTokens: count,
});

export const usage = z.object({
  input_tokens: count,
  cache_creation_input_tokens: count,
  cache_read_input_tokens: count,
  output_tokens: count,
});

const result = z.object({
  type: z.literal('result'),
  subtype: z.string(),
  is_error: z.boolean(),
  result: text,
  errors: z.array(z.string()).nullish(),
  terminal_reason: text,
  stop_reason: text,
  subagent_stats: subagentStats.nullish().catch(null),
  permission_denials_count: count,
  api_error_status: count,
  num_turns: count,
  session_id: text,
  total_cost_usd: count,
  usage: usage.nullish(),
  modelUsage: z.record(z.string(), modelUsage.catch({})).nullish(),
  permission_denials: z
    .array(z.object({ tool_name: z.string(), tool_use_id: z.string(), tool_input: toolInput }))
    .nullish(),
  structured_output: z.unknown().optional(),
});
export type Result = z.infer<typeof result>;

export const parseEvent = parserOf(z.discriminatedUnion('type', [message, system, result]));

/** The types of event, and the subtypes of `system`, that say nothing of what the agent did. */
const bookkeeping = new Set(
  wordsIn(`
    stream_event rate_limit_event tool_progress tool_use_summary auth_status prompt_suggestion keep_alive active_goal
    control_request control_response control_cancel_request control_request_progress conversation_reset
    task_progress task_summary background_tasks_changed hook_started hook_progress hook_response stop_hook_summary
    status thinking_tokens compact_boundary session_state_changed post_turn_summary turn_duration
    notification informational memory_recall commands_changed plugin_install local_command_output files_persisted
    model_fallback model_refusal_fallback model_refusal_no_fallback elicitation_complete mirror_error
    worker_shutting_down session_writes_lost vcs_state_changed code_change_published
  `),
);
const parseLabel = parserOf(z.object({ type: z.string(), subtype: text }));

export function isBookkeeping(value: unknown): boolean {
  const { type = '', subtype } = parseLabel(value) ?? {};
  return bookkeeping.has(type === 'system' ? (subtype ?? '') : type);
}

// Other agents print the same event names, but not these fields.
const ownInit = z.union([
  z.object({ subtype: z.literal('init'), message: z.literal('Claude Code initialized') }),
  z.object({ subtype: z.literal('init'), claude_code_version: z.string() }),
  z.object({
    subtype: z.literal('init'),
    apiKeySource: z.string(),
    permissionMode: z.string(),
    mcp_servers: z.array(z.unknown()),
  }),
]);
const ownResult = z.object({ type: z.literal('result'), subtype: z.string(), total_cost_usd: z.number().nullable() });
const ownMessage = z.object({
  type: z.literal('assistant'),
  parent_tool_use_id: z.string().nullable(),
  message: z.object({ model: z.string().startsWith('claude') }),
});
export const parseAnyInit = parserOf(z.looseObject({ type: z.literal('system'), subtype: z.literal('init') }));
const earlyResult = z.union([
  // Its stream began with just these fields.
  z.strictObject({
    type: z.literal('system'),
    subtype: z.literal('init'),
    session_id: z.string(),
    tools: z.array(z.string()),
    mcp_servers: z.array(z.unknown()),
  }),
  z.object({ role: z.literal('system'), cost_usd: z.number() }),
  z.object({
    type: z.literal('result'),
    cost_usd: z.number(),
    duration_api_ms: z.number(),
    total_cost_usd: z.never().optional(),
  }),
]);
// The start of Cursor's stream, one of its calls, and a row of its transcript.
const cursorRow = z.union([
  z.object({
    subtype: z.literal('init'),
    apiKeySource: z.enum(['env', 'flag', 'login']),
    mcp_servers: z.never().optional(),
  }),
  z.object({ type: z.literal('tool_call'), subtype: z.string(), call_id: z.string(), tool_call: z.object({}) }),
  z.strictObject({ role: z.enum(['user', 'assistant']), message: z.strictObject({ content: z.array(z.unknown()) }) }),
]);

export const parseWriteResult = parserOf(writeResult);
export const parseTextBlocks = parserOf(z.tuple([z.object({ text: z.string() })], z.unknown()));
export const parseOwnInit = parserOf(ownInit);
export const parseOwnResult = parserOf(ownResult);
export const parseOwnMessage = parserOf(ownMessage);
export const parseEarlyResult = parserOf(earlyResult);
export const parseCursorRow = parserOf(cursorRow);
