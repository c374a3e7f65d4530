import type { ReaderRules } from '../../../core/agent/described/schema.ts';

// A result has no status, so only its wording tells how a call went.
export const saying = (matches: string) => ({ content: { matches } });
export const wrote = saying('^((Wrote|Appended) \\d+ bytes to|Replaced \\d+ occurrences? in) ');
export const toolError =
  '^(old_string (not found|is not unique)|Parent path is not a directory)|Command failed with exit code: ';

export const reader: ReaderRules = {
  recognise: [{ role: 'meta', type: { oneOf: ['system.version', 'session.resume_hint'] } }],
  rules: [
    { when: { role: 'meta', type: 'system.version' }, start: true, session: { version: 'version' } },
    { when: { role: 'assistant' }, message: { text: 'content' } },
    {
      when: { role: 'assistant' },
      call: { id: 'tool_calls[].id', name: 'tool_calls[].function.name', input: 'tool_calls[].function.arguments' },
    },
    {
      when: { role: 'assistant', ...saying('^UserPromptSubmit hook blocked') },
      refusal: { reason: 'content' },
      end: { state: 'failed', reason: 'content', cause: 'no-reply' },
    },
    {
      when: { role: 'tool' },
      result: {
        id: 'tool_call_id',
        text: 'content',
        error: [saying(toolError)],
        ok: [wrote, saying('^(\\d+\\t|Command executed successfully|agent_id: .*\\n.*\\nstatus: completed)')],
      },
    },
    {
      when: { role: 'meta', type: 'session.resume_hint' },
      session: { id: 'session_id' },
      end: { state: 'completed' },
    },
  ],
  refusals: {
    user: '^Tool \\S+ was not run because the user',
    hook: '^(Blocked by \\w+ hook|UserPromptSubmit hook blocked)',
    rule: '^Tool \\S+ (was denied|is disabled by)',
    approval: '^Tool \\S+ was not run',
    mode: '^(Tool \\S+ not found|Plan mode is active\\. You may only|\\w+ is not available in plan mode)',
  },
  ignore: [{ role: 'meta' }],
};
