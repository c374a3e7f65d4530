import type { ReaderRules } from '../../../core/agent/described/schema.ts';

export const block = 'message.content[]';
export const toolUse = { type: 'assistant', [`${block}.type`]: 'tool_use' };
const failedWith = (matches: string) => ({ [`${block}.is_error`]: true, [`${block}.content`]: { matches } });
const stoppedBy = (...oneOf: string[]) => ({ type: 'result', terminal_reason: { oneOf } });
export const toolError =
  '^(Failed to edit|Edit error|Parameter "|params[ /]|Question \\d|Timeout cannot exceed|Could not stat|File not found|File .+ has not been read in this session)|\\nExit Code: [1-9]';

export const reader: ReaderRules = {
  recognise: [{ type: 'system', subtype: 'init', qwen_code_version: { is: 'present' } }],
  rules: [
    {
      when: { type: 'system', subtype: 'init' },
      start: true,
      session: { id: 'session_id', workspace: 'cwd', model: 'model', version: 'qwen_code_version' },
    },
    { when: toolUse, call: { id: `${block}.id`, name: `${block}.name`, input: `${block}.input` } },
    {
      when: { type: 'user', [`${block}.type`]: 'tool_result' },
      result: {
        id: `${block}.tool_use_id`,
        text: `${block}.content`,
        error: [failedWith(toolError)],
        failed: [{ [`${block}.is_error`]: true }],
        ok: [{ [`${block}.is_error`]: false }],
      },
    },
    {
      when: { type: 'result' },
      refusal: {
        id: 'permission_denials[].tool_use_id',
        name: 'permission_denials[].tool_name',
        input: 'permission_denials[].tool_input',
      },
    },
    {
      when: { type: 'result' },
      usage: {
        inputTokens: 'usage.input_tokens',
        cachedInputTokens: 'usage.cache_read_input_tokens',
        outputTokens: 'usage.output_tokens',
        withSubagents: true,
      },
    },
    {
      when: { type: 'result', subtype: 'success', is_error: false },
      message: { text: 'result' },
      end: { state: 'completed' },
    },
    { when: { type: 'result', is_error: true }, end: { state: 'failed', reason: 'error.message' } },
    { when: stoppedBy('max_turns'), end: { state: 'failed', reason: 'error.message', cause: 'limit' } },
    { when: stoppedBy('hook_stopped', 'user_prompt_blocked'), end: { state: 'failed', cause: 'hook' } },
    { when: stoppedBy('user_prompt_blocked'), refusal: { reason: 'terminal_reason' } },
    {
      when: { type: 'result', result: { matches: '^\\[API Error: ' } },
      end: { state: 'failed', reason: 'result', cause: 'service' },
    },
  ],
  refusals: {
    user: '^(\\[Operation Cancelled\\] Reason: )?(User did not allow|Tool \\S+ was canceled by the user)',
    hook: '^(Tool execution blocked|Permission denied) by hook|^user_prompt_blocked$',
    rule: '^Qwen Code requires permission to use.* deny rule',
    approval: '^(Qwen Code requires permission to use|Tool \\S+ was not run: it needs)',
    mode: '^(Tool blocked by plan mode|Plan mode blocked)',
  },
  ignore: [{ type: { oneOf: ['stream_event', 'assistant', 'user', 'system'] } }],
};
