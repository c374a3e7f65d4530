import type { ReaderRules } from '../../../core/agent/described/schema.ts';

const inner = (type: string) => ({ type: 'agent_event', 'event.type': type });
export const toolCall = { ...inner('content_start'), 'event.contentType': 'tool' };
export const toolResult = { ...inner('content_end'), 'event.contentType': 'tool' };
const ofMainAgent = { 'event.parentAgentId': { is: 'unset' } } as const;

export const reader: ReaderRules = {
  recognise: [
    { type: 'agent_event', ts: { is: 'present' }, 'event.type': { is: 'present' } },
    { type: 'hook_event', ts: { is: 'present' }, hookEventName: { is: 'present' } },
  ],
  rules: [
    {
      when: { ...inner('iteration_start'), ...ofMainAgent, 'event.iteration': 1 },
      start: true,
      session: { id: 'event.conversationId' },
    },
    { when: { type: 'run_result', iterations: 0 }, start: true },
    { when: toolCall, call: { id: 'event.toolCallId', name: 'event.toolName', input: 'event.input' } },
    {
      when: toolResult,
      result: {
        id: 'event.toolCallId',
        text: ['event.output.error', 'event.output[].error', 'event.error'],
        error: [
          { 'event.output.error': { matches: '^Editor operation failed: ' } },
          { 'event.output[].error': { matches: '^(Command exited with code|Error reading file)' } },
        ],
        failed: [
          { 'event.error': { is: 'present' } },
          { 'event.output.success': false },
          { 'event.output[].success': false },
        ],
        ok: [
          { 'event.output.success': true },
          { 'event.output[].success': true },
          { 'event.output.finishReason': 'completed' },
          { 'event.toolName': 'submit_and_exit' },
        ],
      },
    },
    {
      when: { ...inner('content_end'), ...ofMainAgent, 'event.contentType': 'text' },
      message: { text: 'event.text' },
    },
    { when: { ...toolCall, 'event.toolName': 'submit_and_exit' }, message: { text: 'event.input.summary' } },
    {
      when: { type: 'run_result' },
      session: { model: 'model.id' },
      usage: {
        inputTokens: 'aggregateUsage.inputTokens',
        cachedInputTokens: 'aggregateUsage.cacheReadTokens',
        outputTokens: 'aggregateUsage.outputTokens',
        costUsd: 'aggregateUsage.totalCost',
        withSubagents: true,
      },
    },
    { when: { type: 'run_result', finishReason: 'completed' }, end: { state: 'completed' } },
    { when: { type: 'run_result', finishReason: { not: 'completed' } }, end: { state: 'failed', reason: 'text' } },
    { when: { type: 'run_result', finishReason: 'aborted' }, end: { state: 'failed', reason: 'finishReason' } },
  ],
  refusals: {
    approval: '^(\\{"error":")?Tool \\S+ requires approval',
    mode: '^(\\{"error":")?(Tool call \\S+ was rejected before execution: AI_NoSuchToolError|Command not executed: )',
  },
  ignore: [
    { type: { oneOf: ['hook_event', 'run_start', 'run_aborted'] } },
    { type: 'agent_event', 'event.type': { matches: '^(iteration_|content_|usage$|notice$|error$|done$)' } },
  ],
};
