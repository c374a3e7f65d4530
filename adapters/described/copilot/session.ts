import type { DescribedSession } from '../../../core/agent/described/session.ts';
import { copilot } from './index.ts';

const ofMainAgent = { agentId: { is: 'unset' }, 'data.parentToolCallId': { is: 'unset' } } as const;

export const copilotSession: DescribedSession = {
  folder: ['{COPILOT_HOME}/session-state', '{HOME}/.copilot/session-state'],
  companions: /\/session-state\/[\da-f-]{36}\/(?!events\.jsonl)/,
  resume: '--resume',
  recognise: [{ type: 'session.start', 'data.producer': { is: 'present' } }],
  identify: (field) => ({ id: field('data.sessionId') }),
  key: ['timestamp', 'id'],
  rules: [
    ...(copilot.reader?.rules ?? []),
    {
      when: { type: 'session.start' },
      session: { id: 'data.sessionId', version: 'data.copilotVersion', workspace: 'data.context.cwd' },
    },
    {
      when: { type: 'session.usage_record' },
      session: { model: 'data.usage.model' },
      usage: {
        inputTokens: 'data.usage.inputTokens',
        cachedInputTokens: 'data.usage.cacheReadTokens',
        outputTokens: 'data.usage.outputTokens',
      },
    },
    {
      when: { type: 'assistant.message', ...ofMainAgent, 'data.toolRequests[].name': { is: 'unset' } },
      end: { state: 'completed' },
    },
    { when: { type: 'abort', ...ofMainAgent }, end: { state: 'cut-off', cause: 'user' } },
    { when: { type: 'session.title_changed' }, session: { title: 'data.title' } },
    { when: { type: 'session.context_changed' }, session: { workspace: 'data.cwd' } },
  ],
};
