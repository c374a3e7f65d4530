import type { DescribedSession } from '../../../core/agent/described/session.ts';
import { outcomes, usage } from './read.ts';

const block = 'message.content[]';
const reply = { 'message.role': 'assistant' };

export const piSession: DescribedSession = {
  folder: ['{PI_CODING_AGENT_SESSION_DIR}', '{PI_CODING_AGENT_DIR}/sessions', '{HOME}/.pi/agent/sessions'],
  // Pi's output begins with the same row.
  leading: [{ type: 'session' }],
  resume: '--session',
  recognise: [
    { type: 'model_change', modelId: { is: 'present' } },
    { type: 'message', 'message.timestamp': { is: 'above zero' } },
  ],
  identify: (_field, path) => ({ id: /([^_/]+)\.jsonl/.exec(path)?.[1] }),
  key: ['timestamp', 'id', 'type'],
  rules: [
    { when: { type: 'session' }, session: { id: 'id', workspace: 'cwd' } },
    { when: { type: 'session_info' }, session: { title: 'name' } },
    { when: { 'message.role': 'user' }, start: true, session: { prompt: `${block}.text` } },
    { when: reply, session: { model: 'message.model' }, usage },
    { when: { ...reply, [`${block}.type`]: 'text' }, message: { text: `${block}.text` } },
    {
      when: { ...reply, [`${block}.type`]: 'toolCall' },
      call: { id: `${block}.id`, name: `${block}.name`, input: `${block}.arguments` },
    },
    {
      when: { 'message.role': 'toolResult' },
      result: { id: 'message.toolCallId', ...outcomes('message.isError', `${block}.text`) },
    },
    { when: { 'message.stopReason': 'stop' }, end: { state: 'completed' } },
    {
      when: { 'message.stopReason': 'error' },
      end: { state: 'failed', reason: 'message.errorMessage', cause: 'service' },
    },
    { when: { 'message.stopReason': 'aborted' }, end: { state: 'cut-off', cause: 'user' } },
    { when: { 'message.stopReason': 'length' }, end: { state: 'failed', cause: 'limit' } },
  ],
};
