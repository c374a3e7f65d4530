import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { sessionThrough } from '../../core/agent/described/session.ts';
import { parserOf, text } from '../../core/agent/parser.ts';
import { homeOf } from '../../core/agent/settings.ts';
import type { Format } from '../../core/agent/types.ts';
import { copilot } from './copilot.ts';
import { droid } from './droid.ts';
import { pi } from './pi.ts';

const block = z.looseObject({ type: z.string(), text });
const parseRow = parserOf(
  z.looseObject({
    type: z.string(),
    id: text,
    cwd: text,
    agentId: text,
    reason: text.catch(null),
    data: z.looseObject({}).optional(),
    message: z.looseObject({ role: z.string(), content: z.array(block).catch([]) }).optional(),
  }),
);

const copilotSession = sessionThrough(copilot, {
  folders: (env) => [join(env.COPILOT_HOME || join(homeOf(env), '.copilot'), 'session-state')],
  companions: /\/session-state\/[\da-f-]{36}\/(?!events\.jsonl$)/,
  recognise: (row) => Object(row).type === 'session.start' && Object(row).data?.producer !== undefined,
  identify: (row, path) => ({ id: String(parseRow(row)?.data?.sessionId ?? basename(dirname(path))) }),
  keep(value) {
    const row = parseRow(value);
    if (row?.type === 'user.message') return { ...row, data: {} };
    return /^(?:session\.(?:start|error|usage_record)|tool\.|assistant\.message|abort)/.test(row?.type ?? '') && row;
  },
  translate(value, emit) {
    const { type, data = {}, agentId } = parseRow(value) ?? {};
    const { cwd: workspace } = Object(data.context);
    const { model, inputTokens, cacheReadTokens: cachedInputTokens, outputTokens } = Object(data.usage);
    if (type === 'session.start') emit({ type: 'session', id: String(data.sessionId), workspace });
    if (type === 'session.usage_record') emit({ type: 'usage', inputTokens, cachedInputTokens, outputTokens });
    if (type === 'session.usage_record') emit({ type: 'session', model });
    if (type === 'abort') emit({ type: 'end', state: 'cut-off', reason: 'The user interrupted the last turn.' });
    const isAnswer =
      type === 'assistant.message' && !agentId && !data.parentToolCallId && !Object(data.toolRequests).length;
    return isAnswer ? [value, { type: 'result', exitCode: 0 }] : [value];
  },
});

const piSession = sessionThrough(pi, {
  folders: (env) => [join(env.PI_CODING_AGENT_DIR || join(homeOf(env), '.pi/agent'), 'sessions')],
  // Its output begins with the same row.
  mayLead: (row) => Object(row).type === 'session',
  recognise: (row) => /^(?:message|model_change)$/.test(Object(row).type) && Object(row).parentId !== undefined,
  identify: (_row, path) => ({ id: basename(path, '.jsonl').replace(/^.*_/, '') }),
  keep(value) {
    const row = parseRow(value);
    if (row?.message?.role === 'user') return { ...row, message: { role: 'user' } };
    return (row?.type === 'session' || /^(?:assistant|toolResult)$/.test(row?.message?.role ?? '')) && row;
  },
  translate(value, emit) {
    const { type, id, cwd: workspace, message } = parseRow(value) ?? {};
    if (type === 'session') emit({ type: 'session', id, workspace });
    if (message?.role === 'user') emit({ type: 'start' });
    if (message?.role === 'toolResult') return [{ ...message, type: 'tool_execution_end', result: message }];
    if (message?.role !== 'assistant') return [];
    const calls = message.content
      .filter((part) => part.type === 'toolCall')
      .map((call) => ({
        type: 'tool_execution_start',
        toolCallId: call.id,
        toolName: call.name,
        args: call.arguments,
      }));
    return [{ type: 'message_end', message }, ...calls, { type: 'turn_end', message }];
  },
});

const droidSession = sessionThrough(droid, {
  folders: (env) => [join(homeOf(env), '.factory/sessions')],
  companions: /\/[\da-f-]{36}\.settings\.json/,
  recognise: (row) => Object(row).type === 'session_start' && Object(row).owner !== undefined,
  identify: (row) => ({ id: parseRow(row)?.id ?? '' }),
  keep(value) {
    const row = parseRow(value);
    if (row?.type === 'session_start') return { type: row.type, id: row.id, cwd: row.cwd, owner: '' };
    if (row?.message?.role !== 'user') return (row?.message || row?.type === 'agent_turn_outcome') && row;
    return { ...row, message: { role: 'user', content: row.message.content.filter(({ type }) => type !== 'text') } };
  },
  translate(value, emit) {
    const { type, id, cwd: workspace, message, reason } = parseRow(value) ?? {};
    if (type === 'session_start') emit({ type: 'session', id, workspace });
    if (type === 'agent_turn_outcome' && reason !== 'completed')
      emit({ type: 'end', state: 'failed', reason: `The turn ended with: ${reason}` });
    const { role, content = [] } = message ?? {};
    if (role === 'user' && !content.some((part) => part.type === 'tool_result')) emit({ type: 'start' });
    const events = content.map((part) => {
      if (part.type === 'tool_use')
        return { type: 'tool_call', id: part.id, toolId: part.name, parameters: part.input };
      if (part.type !== 'tool_result') return { type: 'message', role, text: part.text };
      return { type: part.type, id: part.tool_use_id, isError: part.is_error, error: { message: part.content } };
    });
    const isAnswer = role === 'assistant' && content.length > 0 && !content.some((part) => part.type === 'tool_use');
    return isAnswer ? [...events, { type: 'completion' }] : events;
  },
});

/** The `session` format of each described agent that has one. */
export const describedSessions: Record<string, Format> = {
  copilot: copilotSession,
  pi: piSession,
  droid: droidSession,
};
