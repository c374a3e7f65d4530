import { resolve } from 'node:path';
import type { DescribedSession } from '../../../core/agent/described/session.ts';
import { toolError } from './read.ts';

const failedWith = (matches: string) => ({ 'event.result.isError': true, 'event.result.output': { matches } });

export const kimiSession: DescribedSession = {
  folder: ['{KIMI_CODE_HOME}/sessions', '{HOME}/.kimi-code/sessions'],
  companions: /\/session_[\da-f-]{36}\/(?!agents\/[^/]+\/wire\.jsonl)/,
  subagentFolder: '../../../{id}/agents',
  resume: '--session',
  recognise: [{ type: 'metadata', protocol_version: { is: 'present' }, created_at: { is: 'present' } }],
  identify(_field, path) {
    const [, session, agent] = /([^/]+)\/agents\/([^/]+)\/wire\.jsonl/.exec(resolve(path)) ?? [];
    return agent === 'main' ? { id: session } : { id: agent, parent: session };
  },
  key: ['time', 'type', 'agentId', 'event.type', 'event.uuid', 'event.toolCallId'],
  rules: [
    { when: { type: 'config.update' }, session: { workspace: 'cwd' } },
    { when: { type: 'profile.bind' }, session: { workspace: 'environmentDisclosure.cwd' } },
    { when: { type: 'turn.prompt' }, start: true, session: { prompt: 'input[].text' } },
    { when: { 'event.part.type': 'text' }, message: { text: 'event.part.text' } },
    { when: { 'event.type': 'tool.call' }, call: { id: 'event.toolCallId', name: 'event.name', input: 'event.args' } },
    {
      when: { 'event.type': 'tool.result' },
      result: {
        id: 'event.toolCallId',
        text: 'event.result.output',
        error: [failedWith(toolError)],
        failed: [{ 'event.result.isError': true }],
        ok: [{ 'event.result.isError': { is: 'unset' } }],
      },
    },
    {
      when: { type: 'usage.record' },
      session: { model: 'model' },
      usage: {
        inputTokens: ['usage.inputOther', 'usage.inputCacheRead', 'usage.inputCacheCreation'],
        cachedInputTokens: 'usage.inputCacheRead',
        outputTokens: 'usage.output',
      },
    },
    { when: { 'event.finishReason': 'end_turn' }, end: { state: 'completed' } },
    { when: { type: 'turn.ended', reason: 'completed' }, end: { state: 'completed' } },
    { when: { type: 'turn.ended', reason: { not: 'completed' } }, end: { state: 'failed', reason: 'error.message' } },
    { when: { type: 'turn.ended', reason: 'cancelled' }, end: { state: 'cut-off', cause: 'user' } },
    { when: { type: 'turn.cancel' }, end: { state: 'cut-off', cause: 'user' } },
  ],
};
