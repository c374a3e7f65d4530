import * as z from 'zod';
import { count, parserOf, text } from '../../core/agent/parser.ts';

const toolInput = z.unknown().optional();

const block = z.discriminatedUnion('type', [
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
      'server_tool_use',
      'web_search_tool_result',
      'web_fetch_tool_result',
      'advisor_tool_result',
    ]),
  }),
]);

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
});
export type Message = z.infer<typeof message>;

const init = z.object({
  type: z.literal('system'),
  subtype: z.literal('init'),
  cwd: text,
  session_id: text,
  model: text,
  claude_code_version: text,
});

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
    subtype: z.literal([
      'task_started',
      'task_progress',
      'task_updated',
      'task_notification',
      'background_tasks_changed',

      'hook_started',
      'hook_progress',
      'hook_response',
      'status',
      'api_retry',
      'thinking_tokens',
      'compact_boundary',

      'session_state_changed',
      'notification',
      'informational',
      'memory_recall',
      'commands_changed',
      'plugin_install',
    ]),
  }),
]);

const result = z.object({
  type: z.literal('result'),
  subtype: z.string(),
  is_error: z.boolean(),
  result: text,
  errors: z.array(z.string()).nullish(),
  terminal_reason: text,
  api_error_status: count,
  num_turns: count,
  session_id: text,
  total_cost_usd: count,
  usage: z
    .object({
      input_tokens: count,
      cache_creation_input_tokens: count,
      cache_read_input_tokens: count,
      output_tokens: count,
    })
    .nullish(),
  modelUsage: z.record(z.string(), z.unknown()).nullish(),
  permission_denials: z
    .array(z.object({ tool_name: z.string(), tool_use_id: z.string(), tool_input: toolInput }))
    .nullish(),
  structured_output: z.unknown().optional(),
});
export type Result = z.infer<typeof result>;

const event = z.discriminatedUnion('type', [
  message,
  system,
  result,
  z.object({
    type: z.literal([
      'stream_event',
      'rate_limit_event',
      'tool_progress',
      'tool_use_summary',
      'auth_status',
      'prompt_suggestion',
      'control_request',
      'control_response',
      'control_cancel_request',
      'keep_alive',
    ]),
  }),
]);

// Other agents print the same event names. These fields they do not.
const ownInit = z.union([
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
const anyInit = z.looseObject({ type: z.literal('system'), subtype: z.literal('init') });
const earlyResult = z.union([
  z.object({ role: z.literal('system'), cost_usd: z.number() }),
  z.object({
    type: z.literal('result'),
    cost_usd: z.number(),
    duration_api_ms: z.number(),
    total_cost_usd: z.never().optional(),
  }),
]);
const transcriptLine = z.object({ parentUuid: z.string().nullable(), sessionId: z.string() });

export const parseWriteResult = parserOf(writeResult);
export const parseEvent = parserOf(event);
export const parseOwnInit = parserOf(ownInit);
export const parseOwnResult = parserOf(ownResult);
export const parseOwnMessage = parserOf(ownMessage);
export const parseAnyInit = parserOf(anyInit);
export const parseEarlyResult = parserOf(earlyResult);
export const parseTranscriptLine = parserOf(transcriptLine);
