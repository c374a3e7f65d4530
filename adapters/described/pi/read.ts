import { outcomesBy } from '../../../core/agent/described/outcomes.ts';
import type { ReaderRules } from '../../../core/agent/described/schema.ts';

export const outcomes = outcomesBy(
  '^(Could not find|Found \\d+ occurrences|No changes made|E[A-Z]+: )|Command (exited with code|aborted|timed out)',
);
export const usage = {
  inputTokens: ['message.usage.input', 'message.usage.cacheRead', 'message.usage.cacheWrite'],
  cachedInputTokens: 'message.usage.cacheRead',
  outputTokens: 'message.usage.output',
  costUsd: 'message.usage.cost.total',
};
const turnEnd = (...oneOf: string[]) => ({ type: 'turn_end', 'message.stopReason': { oneOf } });

export const reader: ReaderRules = {
  recognise: [
    { type: 'session', version: { is: 'above zero' }, id: { is: 'present' }, cwd: { is: 'present' } },
    { type: 'message_start', 'message.role': 'user', 'message.timestamp': { is: 'above zero' } },
    { type: 'tool_execution_start', toolCallId: { is: 'present' }, args: { is: 'present' } },
  ],
  rules: [
    { when: { type: 'session' }, start: true, session: { id: 'id', workspace: 'cwd' } },
    { when: { type: 'tool_execution_start' }, call: { id: 'toolCallId', name: 'toolName', input: 'args' } },
    {
      when: { type: 'tool_execution_end' },
      result: {
        id: 'toolCallId',
        exitCode: 'result.structuredContent.exit_code',
        ...outcomes('isError', 'result.content[].text'),
      },
    },
    {
      when: { type: 'message_end', 'message.role': 'assistant', 'message.content[].type': 'text' },
      message: { text: 'message.content[].text' },
    },
    { when: { type: 'turn_end' }, session: { model: 'message.model' }, usage },
    { when: turnEnd('stop'), end: { state: 'completed' } },
    { when: turnEnd('error'), end: { state: 'failed', reason: 'message.errorMessage', cause: 'service' } },
    { when: turnEnd('aborted'), end: { state: 'failed', reason: 'message.errorMessage' } },
  ],
  refusals: { hook: '^(Not permitted: |Tool execution was blocked)', mode: '^Tool (write|edit|bash) not found' },
  ignore: [
    {
      type: {
        matches: '^((agent|turn|message|compaction|auto_retry|auto_compaction|queue)_|tool_execution_update$)',
      },
    },
  ],
};
