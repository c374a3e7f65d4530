import * as z from 'zod';
import type { DescribedSession } from '../../../core/agent/described/session.ts';
import { parserOf } from '../../../core/agent/parser.ts';
import { parseJson } from '../../../core/base/json.ts';
import { cline } from './index.ts';
import { toolResult } from './read.ts';

const parseFile = parserOf(
  z.looseObject({
    sessionId: z.string(),
    system_prompt: z.string().optional(),
    messages: z.array(z.looseObject({ content: z.array(z.looseObject({})).catch([]) })),
  }),
);
/** The file is one value. Each message becomes a row, and each call and result becomes the event that is printed for it. */
function split(value: unknown): unknown[] {
  const file = parseFile(value);
  if (!file) return [value];
  const cwd = /Working Directory: (.+)/.exec(file.system_prompt ?? '')?.[1];
  const rows = file.messages.flatMap((message) => [
    { ...message, prompt: message.role === 'user' ? promptIn(message.content) : undefined },
    ...message.content.flatMap(
      ({ type, id, tool_use_id: toolCallId = id, name: toolName, input, content, is_error }) => {
        const output = (typeof content === 'string' && parseJson(content)) || content;
        const event = { contentType: 'tool', toolCallId, toolName, input, output, error: is_error ? 'failed' : null };
        const stage = type === 'tool_use' ? 'content_start' : 'content_end';
        return toolCallId ? { ts: message.ts, type: 'agent_event', event: { type: stage, ...event } } : [];
      },
    ),
  ]);
  return [{ ...file, messages: null, cwd }, ...rows];
}

/** Cline wraps what the user typed in a tag. */
const promptIn = ([first]: Record<string, unknown>[]) => String(first?.text ?? '').replace(/<\/?user_\w+[^>]*>/g, '');

export const clineSession: DescribedSession = {
  folder: [
    '{CLINE_SESSION_DATA_DIR}',
    '{CLINE_DATA_DIR}/sessions',
    '{CLINE_DIR}/data/sessions',
    '{HOME}/.cline/data/sessions',
  ],
  companions: /\/sessions\/([^/]+)\/\1(?!\.messages)[^/]*\.json$/,
  split,
  resume: '--id',
  recognise: [{ sessionId: { is: 'present' }, version: { is: 'above zero' }, updated_at: { is: 'present' } }],
  identify: (field) => ({ id: field('sessionId'), parent: field('origin.parentThreadId') }),
  key: ['ts', 'id', 'event.type', 'event.toolCallId'],
  rules: [
    {
      when: { sessionId: { is: 'present' } },
      session: { id: 'sessionId', version: 'origin.version', workspace: 'cwd' },
    },
    { when: { role: 'user', 'content[].tool_use_id': { is: 'unset' } }, start: true, session: { prompt: 'prompt' } },
    {
      when: { role: 'assistant' },
      session: { model: 'modelInfo.id' },
      usage: {
        inputTokens: 'metrics.inputTokens',
        cachedInputTokens: 'metrics.cacheReadTokens',
        outputTokens: 'metrics.outputTokens',
        costUsd: 'metrics.cost',
      },
    },
    // A message ends the turn. If the same row also has a call, the call opens the turn again.
    {
      when: { role: 'assistant', 'content[].type': 'text', 'metadata.displayOnly': { is: 'unset' } },
      message: { text: 'content[].text' },
      end: { state: 'completed' },
    },
    { when: { 'metadata.displayRole': 'error' }, end: { state: 'failed', reason: 'content[].text', cause: 'service' } },
    ...(cline.reader?.rules ?? []),
    { when: { ...toolResult, 'event.toolName': 'submit_and_exit' }, end: { state: 'completed' } },
  ],
};
