import { outcomesBy } from '../../../core/agent/described/outcomes.ts';
import type { ReaderRules } from '../../../core/agent/described/schema.ts';

export const outcomes = outcomesBy(
  '^Error: Error(: The text to replace| (writing|reading) file)|\\[Process exited with code',
);

export const reader: ReaderRules = {
  recognise: [
    { type: 'system', subtype: 'init', reasoning_effort: { is: 'present' }, mcp_servers: { is: 'unset' } },
    { type: 'tool_call', messageId: { is: 'present' }, toolId: { is: 'present' } },
    { type: 'completion', finalText: { is: 'present' } },
  ],
  rules: [
    {
      when: { type: 'system', subtype: 'init' },
      start: true,
      session: { id: 'session_id', workspace: 'cwd', model: 'model' },
    },
    { when: { type: 'tool_call' }, call: { id: 'id', name: 'toolId', input: 'parameters' } },
    { when: { type: 'tool_result' }, result: { id: 'id', ...outcomes('isError', 'error.message') } },
    { when: { type: 'message', role: 'assistant' }, message: { text: 'text' } },
    {
      when: { type: 'completion' },
      usage: {
        inputTokens: ['usage.input_tokens', 'usage.cache_read_input_tokens', 'usage.cache_creation_input_tokens'],
        cachedInputTokens: 'usage.cache_read_input_tokens',
        outputTokens: 'usage.output_tokens',
        isTotal: true,
      },
      end: { state: 'completed' },
    },
    { when: { type: 'error', message: { matches: 'insufficient permission' } }, refusal: { reason: 'message' } },
    { when: { type: 'error' }, end: { state: 'failed', reason: 'message' } },
  ],
  refusals: {
    user: '^Error: Tool execution cancelled by user',
    hook: '^Error: Tool execution blocked by hook|^PreToolUse$',
    approval: '^[^\\n]*insufficient permission',
    mode: '^Error: Tool \\S+ is not permitted',
  },
  ignore: [{ type: { oneOf: ['message', 'reasoning'] } }],
};
