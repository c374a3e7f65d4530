import type { ReaderRules } from '../../../core/agent/described/schema.ts';

const call = { id: 'data.toolCallId', name: 'data.toolName', input: 'data.arguments', parent: 'data.parentToolCallId' };
const failedWith = (matches: string) => ({ 'data.success': false, 'data.error.message': { matches } });
export const finished = { type: 'tool.execution_complete' };

export const reader: ReaderRules = {
  recognise: [
    {
      type: { matches: '^(session|user|assistant|tool)\\.\\w+$' },
      data: { is: 'present' },
      timestamp: { is: 'present' },
      parentId: { is: 'present' },
    },
  ],
  rules: [
    { when: { type: 'session.tools_updated' }, session: { model: 'data.model' } },
    { when: { type: 'user.message', agentId: { is: 'unset' } }, start: true, session: { prompt: 'data.content' } },
    { when: { type: 'tool.execution_start' }, call },
    {
      when: finished,
      result: {
        id: 'data.toolCallId',
        text: 'data.error.message',
        exitCode: 'data.shellExecution.exitCode',
        refused: [{ 'data.error.code': { oneOf: ['denied', 'rejected'] } }],
        error: [
          failedWith(
            '^(No match found|Multiple matches|(Path|Parent directory) .*(not exist|already exists)|Invalid inputs: |Agent not found|Unhandled error: Error: E[A-Z]+:)',
          ),
        ],
        failed: [{ 'data.success': false }],
        ok: [{ 'data.success': true }],
      },
    },
    { when: { type: 'assistant.message', agentId: { is: 'unset' } }, message: { text: 'data.content' } },
    { when: { type: 'session.task_complete' }, message: { text: 'data.summary' } },
    // The session goes on after an MCP server, or the list of models, fails to load.
    { when: { type: 'session.error' }, warning: { message: 'data.message' } },
    ...[{ is: 'unset' } as const, { matches: '^(?!(mcp|model)$)' }].map((kind) => ({
      when: { type: 'session.error', 'data.errorType': kind },
      end: { state: 'failed', reason: 'data.message', cause: 'service' } as const,
    })),
    {
      when: { type: 'session.warning', 'data.warningType': 'policy_blocked' },
      start: true,
      refusal: { reason: 'data.message' },
      end: { state: 'failed', reason: 'data.message', cause: 'hook' },
    },
    { when: { type: 'result' }, session: { id: 'sessionId' } },
    { when: { type: 'result', exitCode: 0 }, end: { state: 'completed' } },
  ],
  refusals: {
    user: '^The user rejected this tool call',
    rule: '^Permission to run this tool was denied',
    approval: '^Permission denied (because no interactive|and could not request)',
  },
  ignore: [
    { type: { matches: '^(session|user|assistant|model|subagent|skill|system)\\.' } },
    { type: { oneOf: ['tool.shell_output', 'tool.execution_partial_result', 'tool.execution_progress'] } },
  ],
};
