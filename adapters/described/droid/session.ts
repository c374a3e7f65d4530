import type { DescribedSession } from '../../../core/agent/described/session.ts';
import type { Expectation } from '../../../core/model/grading/conditions.ts';
import { outcomes } from './read.ts';

const block = 'message.content[]';
const deniedBy = (answer: string, expectation: Expectation) => ({
  when: { 'message.hookEventName': 'PreToolUse', [`message.hookResults[].${answer}`]: expectation },
  refusal: { id: 'message.hookToolCallId', reason: 'message.hookEventName' },
});

export const droidSession: DescribedSession = {
  folder: ['{FACTORY_HOME_OVERRIDE}/.factory/sessions', '{HOME}/.factory/sessions'],
  companions: /\/[\da-f-]{36}\.settings\.json/,
  resume: '--resume',
  recognise: [{ type: 'session_start', owner: { is: 'present' } }],
  identify: (field) => ({ id: field('id'), parent: field('callingSessionId') }),
  key: ['timestamp', 'id'],
  rules: [
    { when: { type: 'session_start' }, session: { id: 'id', workspace: 'cwd' } },
    { when: { type: 'session_start', title: { not: 'New Session' } }, session: { title: 'title' } },
    { when: { 'message.role': 'user', [`${block}.type`]: 'text', 'message.visibility': { is: 'unset' } }, start: true },
    {
      when: { 'message.role': 'user', [`${block}.text`]: { matches: '^Request (interrupted|cancelled) by user' } },
      end: { state: 'cut-off', cause: 'user' },
    },
    // A message ends the turn. If the same row also has a call, the call opens the turn again.
    {
      when: { 'message.role': 'assistant', [`${block}.type`]: 'text' },
      session: { model: 'message.modelId' },
      message: { text: `${block}.text` },
      end: { state: 'completed' },
    },
    {
      when: { [`${block}.type`]: 'tool_use' },
      call: { id: `${block}.id`, name: `${block}.name`, input: `${block}.input` },
    },
    {
      when: { [`${block}.type`]: 'tool_result' },
      result: { id: `${block}.tool_use_id`, ...outcomes(`${block}.is_error`, `${block}.content`) },
    },
    deniedBy('exitCode', 2),
    deniedBy('stdout', { matches: '"permissionDecision":\\s*"deny"' }),
    { when: { type: 'agent_turn_outcome', reason: { not: 'completed' } }, end: { state: 'failed', reason: 'reason' } },
    { when: { type: 'agent_turn_outcome', reason: 'cancelled' }, end: { state: 'cut-off', cause: 'user' } },
  ],
};
