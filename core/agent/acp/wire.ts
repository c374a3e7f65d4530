import * as z from 'zod';
import { count, parserOf, text } from '../parser.ts';

/** Agents differ in all that is optional, so a part of the wrong shape is dropped and the message is still read. */
const maybe = <Part extends z.ZodType>(part: Part) => part.nullish().catch(undefined);

const usage = z.object({
  inputTokens: count,
  outputTokens: count,
  totalTokens: count,
  cachedReadTokens: count,
  cachedWriteTokens: count,
});
export type Usage = z.infer<typeof usage>;

const content = z.object({
  content: maybe(z.object({ text })),
  path: text,
  oldText: text,
  newText: text,
  _meta: maybe(z.object({ kind: text })),
});

const exit = z.object({ exit_code: count, exitCode: count, exit: count });

const toolCall = z.object({
  toolCallId: z.string(),
  title: text,
  kind: text,
  status: z.enum(['pending', 'in_progress', 'completed', 'failed', 'cancelled']).nullish(),
  locations: maybe(z.array(z.object({ path: z.string() }))),
  content: maybe(z.array(content)),
  rawInput: z.unknown().optional(),
  rawOutput: maybe(exit.extend({ message: maybe(z.string()), metadata: maybe(exit) }).or(z.string())),
  _meta: maybe(z.object({ terminal_exit: maybe(exit) })),
});
export type ToolCall = z.infer<typeof toolCall>;

const update = z.discriminatedUnion('sessionUpdate', [
  toolCall.extend({ sessionUpdate: z.literal(['tool_call', 'tool_call_update']) }),
  z.object({
    sessionUpdate: z.literal('agent_message_chunk'),
    messageId: text,
    content: z.object({ text }),
    _meta: maybe(z.object({ usage: maybe(usage) })),
  }),
  z.object({
    sessionUpdate: z.literal('usage_update'),
    cost: maybe(z.object({ amount: z.number(), currency: z.literal('USD') })),
  }),
  z.object({ sessionUpdate: z.literal('user_message_chunk') }),
  z.object({
    sessionUpdate: z.literal([
      'agent_thought_chunk',
      'plan',
      'plan_update',
      'plan_removed',
      'available_commands_update',
      'current_mode_update',
      'config_option_update',
      'session_info_update',
      'notice',
      'compaction_update',
      'compaction_summary_chunk',
      'prompt_suggestions_update',
      'cursor_update',
    ]),
  }),
]);
export type Update = z.infer<typeof update>;

export const parseUpdate = parserOf(z.object({ sessionId: text, update }));

export const parsePermissionRequest = parserOf(
  z.object({ toolCall, options: z.array(z.object({ optionId: z.string(), kind: z.string() })).catch([]) }),
);

export const parsePermissionAnswer = parserOf(z.object({ outcome: z.object({ outcome: z.string(), optionId: text }) }));

export const parseGreeting = parserOf(
  z.object({ protocolVersion: z.number(), agentInfo: maybe(z.object({ name: z.string(), version: text })) }),
);

export const parseSession = parserOf(
  z.object({ sessionId: text, cwd: text, models: maybe(z.object({ currentModelId: text })) }),
);

export const parseStop = parserOf(z.object({ stopReason: z.string(), usage: maybe(usage) }));
