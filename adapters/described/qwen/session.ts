import type { DescribedSession } from '../../../core/agent/described/session.ts';
import { toolError } from './read.ts';

const part = 'message.parts[]';
const [call, response] = [`${part}.functionCall`, `${part}.functionResponse`];
const error = `${response}.response.error`;
const apiError = 'systemPayload.uiEvent.error_message';

export const qwenSession: DescribedSession = {
  folder: ['{QWEN_RUNTIME_DIR}/projects', '{QWEN_HOME}/projects', '{HOME}/.qwen/projects'],
  companions: /\/projects\/[^/]+\/(?:(?:chats|subagents)\/.+\.json|meta\.json|extract-cursor\.json|memory\/.*)$/,
  subagentFolder: '../subagents/{id}',
  leading: [{ type: 'system', systemPayload: { is: 'present' } }],
  resume: '--resume',
  recognise: [
    {
      sessionId: { is: 'present' },
      uuid: { is: 'present' },
      'message.role': { is: 'present' },
      'message.content': { is: 'unset' },
    },
  ],
  identify: (field) =>
    field('agentId') ? { id: field('agentId'), parent: field('sessionId') } : { id: field('sessionId') },
  key: ['timestamp', 'uuid'],
  rules: [
    {
      when: { type: 'user', subtype: { is: 'unset' } },
      start: true,
      session: { id: 'sessionId', version: 'version', workspace: 'cwd', prompt: `${part}.text` },
    },
    { when: { subtype: 'custom_title' }, session: { title: 'systemPayload.customTitle' } },
    // Qwen Code retries after most errors, so an error only explains a turn that then has no end.
    {
      when: {
        subtype: 'ui_telemetry',
        [apiError]: { is: 'present' },
        'systemPayload.uiEvent.function_name': { is: 'unset' },
      },
      warning: { message: apiError, cause: 'service' },
    },
    {
      when: { type: 'assistant' },
      session: { model: 'model', workspace: 'cwd' },
      usage: {
        inputTokens: 'usageMetadata.promptTokenCount',
        cachedInputTokens: 'usageMetadata.cachedContentTokenCount',
        outputTokens: 'usageMetadata.candidatesTokenCount',
      },
    },
    {
      when: { 'systemPayload.uiEvent.error_type': 'APIUserAbortError' },
      warning: { message: apiError, cause: 'user' },
    },
    // A message ends the turn. If the same row also has a call, the call opens the turn again.
    {
      when: { type: 'assistant', [`${part}.text`]: { matches: '\\S' }, [`${part}.thought`]: { is: 'unset' } },
      message: { text: `${part}.text` },
      end: { state: 'completed' },
    },
    {
      when: { [`${call}.name`]: { is: 'present' } },
      call: { id: `${call}.id`, name: `${call}.name`, input: `${call}.args` },
    },
    {
      when: { [`${response}.id`]: { is: 'present' } },
      result: {
        id: `${response}.id`,
        text: error,
        exitCode: 'toolCallResult.resultDisplay.exitCode',
        refused: [{ 'toolCallResult.errorType': 'execution_denied' }],
        error: [{ [error]: { matches: toolError } }, { 'toolCallResult.executionStatus': 'error' }],
        failed: [{ [error]: { is: 'present' } }],
        ok: [{ [error]: { is: 'unset' } }],
      },
    },
    { when: { [error]: { matches: '^\\[Operation Cancelled\\]' } }, end: { state: 'cut-off', cause: 'user' } },
  ],
};
