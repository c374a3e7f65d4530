import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { count, parserOf, text } from '../../core/agent/parser.ts';
import { sessionFormat } from '../../core/agent/session-format.ts';
import type { SessionFiles, SessionReader } from '../../core/agent/sessions.ts';
import { orUndefined } from '../../core/base/errors.ts';
import { field, jqLine } from '../../core/model/grading/fields.ts';
import type { WriteDetails } from '../../core/model/output/events.ts';
import type { SessionSink } from '../../core/model/output/session-fold.ts';
import { findRefusal } from './refusals.ts';
import { userFolder } from './settings.ts';
import { tools, writeTools } from './tools.ts';

const response = z.object({ id: text, response: z.object({ output: text, error: text }) });

const call = z.object({
  id: z.string(),
  name: z.string(),
  args: z.unknown().optional(),
  status: z.string(),
  timestamp: text,
  agentId: text,
  result: z
    .array(
      z.object({
        functionResponse: response.optional(),
      }),
    )
    .nullish()
    .catch(null),
  resultDisplay: z
    .object({ originalContent: text, newContent: text, isNewFile: z.boolean().nullish() })
    .nullish()
    .catch(null),
});
type Call = z.infer<typeof call>;

const message = z.object({
  id: z.string(),
  timestamp: text,
  type: z.string(),
  content: z
    .union([z.string(), z.array(z.object({ text, functionResponse: response.optional().catch(undefined) }))])
    .catch(''),
  model: text,
  tokens: z.object({ input: count, output: count, cached: count, thoughts: count }).nullish(),
  toolCalls: z.array(call).nullish(),
});
type Message = z.infer<typeof message>;

// Older builds keep a whole session as one such value, with its messages.
const header = z.object({
  sessionId: z.string(),
  projectHash: z.string(),
  startTime: text,
  kind: text,
  directories: z.array(z.string()).nullish().catch(null),
  summary: text.catch(null),
  messages: z.array(z.unknown()).optional(),
});

const parseHeader = parserOf(header);
const parseMessage = parserOf(message);
const parseCheckpoint = parserOf(
  z.object({ $set: z.object({ messages: z.array(z.unknown()).optional(), summary: text }) }),
);

// The first builds with subagents do not mark their files. These words begin the tasks of the built-in ones.
const subagentTask = /^Your task is to (?:do a deep investigation|answer the following question)/;

/** Early builds of Qwen Code keep their sessions in Gemini CLI's form. */
export const rejectFork = (value: unknown): string | undefined =>
  parseHeader(value)?.messages?.some((row) => Object(row).type === 'qwen')
    ? 'This is a session file of an early Qwen Code, which we do not read: it leaves out the tool calls.'
    : undefined;

const files: SessionFiles = {
  folders: (env) => [join(userFolder(env), 'tmp')],
  companions: /\/\.gemini\/tmp\/(?![^/]+\/chats\/)/,
  resume: '--resume',
  tools,
  recognise: (row) => parseHeader(row) !== undefined && !rejectFork(row),
  identify(row, path) {
    const { sessionId: id, kind, messages = [] } = parseHeader(row) ?? {};
    const [first] = messages.slice(0, 1).flatMap((message) => parseMessage(message) ?? []);
    const isSubagent = kind ? kind === 'subagent' : first && subagentTask.test(textOf(first));
    if (!id || !isSubagent) return id ? { id } : undefined;
    // Older builds keep a subagent's file beside its session's, and under the session's own id.
    const isBeside = basename(path).startsWith('session-');
    return isBeside ? { id: basename(path), parent: id } : { id, parent: basename(dirname(path)) };
  },
  findProject: (path) => orUndefined(() => readFileSync(join(dirname(path), '../.project_root'), 'utf8').trim()),
  keep(value) {
    const row = parseMessage(value);
    if (row?.type !== 'user') return row ?? (parseHeader(value) && { ...parseHeader(value), summary: undefined });
    const content = textOf(row);
    if (!content && errorsIn(row).length > 0) return { ...row, content: errorsIn(row) };
    return content ? { ...row, content: notAPrompt.exec(content)?.[0] ?? '(prompt)' } : undefined;
  },
  read: readSession,
};

const writeCall = { 'toolCalls[].name': { oneOf: writeTools } };
const newContent = { 'toolCalls[].resultDisplay.newContent': { is: 'present' } } as const;

export const session = sessionFormat(files, {
  signals: {
    attempted: 'toolCalls',
    landed: 'toolCalls status',
    survived: 'resultDisplay',
    refused: 'toolCalls result',
    prose: 'content',
  },
  fields: [
    field('attempted', 'write_file or replace call', writeCall),
    field('landed', 'newContent present', newContent),
    field('survived', 'newContent present', newContent),
    field('refused', 'call status error', { 'toolCalls[].status': 'error' }),
  ],
  messageLine: jqLine('[.[] | select(.type == "gemini") | .content] | last | strings', '-rs'),
});

const notAPrompt = /^(?:<session_context>|<state_snapshot>|\/[\w:-]+(?!\S)|I ran the following shell command)/;

function readSession(sink: SessionSink): SessionReader {
  const { emit } = sink;
  let sessionId = '';
  // A message is written again each time that it grows, and when its session moves to a new file. Each part counts once.
  const isNew = (key: string) => !sink.isRepeat(`${sessionId} ${key}`);
  /** Over ACP, a call that does not succeed stays `scheduled`, and only what the model was told gives its error. */
  const scheduled = new Map<string | null | undefined, Call>();

  let lastSpeaker = '';
  let hasSpokenTwice = false;
  let hasCalls = false;

  function readErrors(row: Message) {
    for (const part of errorsIn(row)) {
      const call = scheduled.get(part.functionResponse?.id);
      if (call && scheduled.delete(call.id)) readResult({ ...call, status: 'error', result: [part] }, sink);
    }
  }

  function readMessage(value: unknown) {
    const row = parseMessage(value);
    if (!row) return !(value instanceof Object && 'toolCalls' in value);
    const { id, type, model, tokens, toolCalls } = row;
    const content = textOf(row);
    if (row.timestamp && isNew(id)) sink.time = row.timestamp;
    const isSaid = content.trim() !== '' && isNew(`${id} text`);
    hasCalls ||= Boolean(toolCalls?.length);
    hasSpokenTwice ||= isSaid && type === 'gemini' && lastSpeaker === type;
    if (isSaid || type !== 'gemini') lastSpeaker = type;
    if (type === 'user') {
      readErrors(row);
      emit({ type: 'session', workspace: /Workspace Directories:\**\n\s*- (.+)/.exec(content)?.[1] });
      if (isSaid && !notAPrompt.test(content)) {
        emit({ type: 'session', prompt: content });
        emit({ type: 'start' });
      }
    } else if (isSaid && type === 'gemini') {
      emit({ type: 'message', text: content, field: 'content' });
      if (!toolCalls?.length) emit({ type: 'end', state: 'completed', field: 'content' });
    } else if (isSaid && type === 'error' && content.includes('API Error')) {
      emit({ type: 'end', state: 'failed', reason: content, cause: 'service', field: 'error' });
    } else if (isSaid && content.startsWith('Request cancelled')) {
      emit({ type: 'end', state: 'cut-off', cause: 'user' });
    }
    if (model) emit({ type: 'session', model });
    if (tokens && isNew(`${id} tokens`)) {
      const outputTokens = (tokens.output ?? 0) + (tokens.thoughts ?? 0);
      emit({
        type: 'usage',
        inputTokens: tokens.input,
        cachedInputTokens: tokens.cached,
        outputTokens,
        field: 'tokens',
      });
    }
    for (const call of toolCalls ?? []) {
      // History that is written again gets new ids for its messages. A short id of a call may be used twice.
      const key = call.id.length >= 20 ? call.id : `${call.id} ${call.timestamp ?? id}`;
      const isInNewRow = isNew(`${key} ${id}`);
      if (isNew(key)) emit({ type: 'call', id: call.id, name: call.name, input: call.args, field: 'toolCalls' });
      else if (isInNewRow) sink.noteCopy();
      if (call.status === 'scheduled') scheduled.set(call.id, call);
      else scheduled.delete(call.id);
      if (['success', 'error', 'cancelled'].includes(call.status) && isNew(`${key} result`)) {
        readResult(call, sink);
        // A cancelled call may be filed after the note of the interruption.
        if (call.status === 'cancelled') emit({ type: 'end', state: 'cut-off', cause: 'user' });
      }
    }
    return true;
  }

  return {
    row(value) {
      const opening = parseHeader(value);
      sessionId = opening?.sessionId ?? sessionId;
      const update = opening ?? (value instanceof Object && '$set' in value ? parseCheckpoint(value)?.$set : undefined);
      if (update)
        emit({ type: 'session', id: opening?.sessionId, title: update.summary, workspace: opening?.directories?.[0] });
      const rows = update ? (update.messages ?? []) : [value];
      return rows.map(readMessage).every(Boolean);
    },
    end() {
      // The model speaks again only after a prompt or a tool's result.
      if (hasSpokenTwice && !hasCalls) emit({ type: 'gap', message: 'The session file leaves out the tool calls.' });
    },
  };
}

function readResult({ id, name, status, result, resultDisplay, agentId, timestamp }: Call, sink: SessionSink) {
  // Where several calls were made together, each call may carry the results of all the calls.
  const own = result?.find((part) => part.functionResponse?.id === id) ?? result?.[0];
  const { output, error } = own?.functionResponse?.response ?? {};
  const field = 'toolCalls status';
  sink.time = timestamp ?? sink.time;
  if (agentId || tools[name]?.kind === 'subagent') sink.link(id, agentId ?? undefined);
  const denial = error && findRefusal(error);
  if (denial) return sink.emit({ type: 'refusal', id, ...denial, field: 'toolCalls result' });
  const code = tools[name]?.kind === 'shell' && [...(output ?? '').matchAll(/^Exit Code: (\d+)/gm)].at(-1)?.[1];
  const exitCode = code ? Number(code) : null;
  // A call that was cancelled, or stopped by a hook, may have run.
  const isUnsure = status === 'cancelled' || /^Agent execution stopped/.test(error ?? '');
  const ok = isUnsure ? null : status === 'success' && !exitCode;
  sink.emit({ type: 'result', id, ok, exitCode, output, describeWrite: () => describe(resultDisplay), field });
}

function describe(display: Call['resultDisplay']): WriteDetails {
  const { originalContent: before, newContent: after, isNewFile } = display ?? {};
  if (isNewFile || before === null) return { kind: 'add' };
  if (before === undefined || typeof after !== 'string') return {};
  return { kind: 'update', before, after };
}

const errorsIn = ({ content }: Message) =>
  typeof content === 'string' ? [] : content.filter((part) => part.functionResponse?.response.error);

const textOf = ({ content }: Message) =>
  typeof content === 'string' ? content : content.map((part) => part.text ?? '').join('');
