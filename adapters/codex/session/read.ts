import { join } from 'node:path';
import { sessionFormat } from '../../../core/agent/session-format.ts';
import type { SessionFiles, SessionReader } from '../../../core/agent/sessions.ts';
import { jqLine, someEvent } from '../../../core/model/grading/fields.ts';
import type { SessionSink } from '../../../core/model/output/session-fold.ts';
import { userFolder } from '../settings.ts';
import { Actions } from './actions.ts';
import { tools, useOf } from './calls.ts';
import { CopiedHistory, isErrand, parentOf } from './copies.ts';
import { skimRow } from './skim.ts';
import * as wire from './wire.ts';

const files: SessionFiles = {
  folders: (env) => ['sessions', 'archived_sessions'].map((name) => join(userFolder(env), name)),
  companions:
    /\/\.?codex\/(?:(?:history|session_index)\.jsonl|(?:auth|version|models_cache)\.json|log\/codex-\w+\.log)$/,
  resume: 'resume',
  tools,
  recognise: (row) =>
    wire.parseOwnRow(row) !== undefined || wire.parseSessionRow(wire.rowsIn(row)[0]).type === 'session_meta',
  identify(row) {
    const { payload } = wire.parseSessionRow(wire.rowsIn(row)[0]);
    return payload?.type === 'session_meta' ? { id: payload.id, parent: parentOf(payload) } : undefined;
  },
  keep(value) {
    const row = wire.parseSessionRow(value);
    if (row.payload === null) return { type: 'response_item', payload: { call_id: 'unread' } };
    if (row.payload?.type === 'thread_name_updated') return undefined;
    return row.payload && (row.payload.type !== 'message' || row.payload.role === 'assistant') ? row : undefined;
  },
  read: readSession,
};

const fileChange = { 'payload.item.type': 'FileChange' };
const completed = someEvent({ ...fileChange, 'payload.item.status': 'completed' });

export const session = sessionFormat(files, {
  signals: {
    attempted: 'apply_patch',
    landed: 'apply_patch output',
    survived: 'FileChange changes',
    refused: 'call output',
    prose: 'message',
  },
  fields: [
    { name: 'FileChange present', question: 'attempted', ...someEvent(fileChange) },
    { name: 'FileChange completed', question: 'landed', ...completed },
    { name: 'FileChange completed', question: 'survived', ...completed },
    { name: 'item declined', question: 'refused', ...someEvent({ 'payload.item.status': 'declined' }) },
    {
      name: 'words of a denial in a result',
      question: 'refused',
      ...someEvent({ 'payload.output[].text': { matches: 'blocked by PreToolUse hook|Read-only file system' } }),
    },
    { name: 'task_complete error', question: 'broke', ...someEvent({ 'payload.error': { is: 'present' } }) },
  ],
  messageLine: jqLine('[.[].payload | select(.type == "task_complete")] | last | .last_agent_message | strings', '-rs'),
});

const notAPrompt = /^(?:<(?!image)\w+[> ]|# AGENTS\.md|Warning: (?:apply_patch was|The maximum number of))/;

function readSession(sink: SessionSink): SessionReader {
  const { emit } = sink;
  const actions = new Actions(emit);
  const history = new CopiedHistory(sink);
  const spawns = new Set<string>();
  let isOld = false;
  let total: wire.Tokens | undefined;
  let error: string | undefined;
  /** Older builds have no rows for the start and end of a turn. */
  let marksTurns = false;
  let hasSpoken = false;
  /** A turn has started with no sign of the agent yet. It may be only a compaction, or a command of the user's own. */
  let isWaiting = false;
  /** Nothing has happened yet that could be compacted. */
  let isFirstTurn = true;
  let isOwnErrand: boolean | undefined;

  function beginTurn() {
    if (isWaiting) emit({ type: 'start', field: 'task_started' });
    isWaiting = isFirstTurn = false;
  }

  function readPayload(row: wire.Payload) {
    switch (row.type) {
      case 'session_meta':
        isOld = Number(/^0\.(\d+)/.exec(row.cli_version ?? '')?.[1]) < 115;
        actions.reportsCommands = row.history_mode === 'paginated';
        return emit({ type: 'session', id: row.id, version: row.cli_version, workspace: row.cwd });
      case 'turn_context': {
        const { mode, type = mode, network_access: network } = row.sandbox_policy ?? {};
        const isOffline = Boolean(type) && network !== true && network !== 'enabled';
        actions.sandbox = type === 'danger-full-access' ? undefined : { isOld, isOffline };
        return emit({ type: 'session', model: row.model, workspace: row.cwd });
      }
      case 'task_started':
      case 'turn_started':
        [marksTurns, isWaiting, hasSpoken, error] = [true, true, false, undefined];
        return actions.endTurn();
      case 'task_complete':
      case 'turn_complete': {
        const reason = row.error?.message ?? (row.last_agent_message ? undefined : error);
        if (reason || row.last_agent_message || isFirstTurn) beginTurn();
        if (isWaiting) {
          isWaiting = false;
          return;
        }
        actions.endTurn();
        if (row.last_agent_message && !hasSpoken) emit({ type: 'message', text: row.last_agent_message });
        return emit({
          type: 'end',
          state: reason ? 'failed' : 'completed',
          reason,
          cause: reason ? 'service' : undefined,
          needsMessage: true,
          field: row.type,
        });
      }
      case 'turn_aborted':
        beginTurn();
        actions.endTurn();
        return emit({
          type: 'end',
          state: 'cut-off',
          cause: row.reason?.includes('limit') ? 'limit' : 'user',
          field: row.type,
        });
      case 'error':
      case 'stream_error':
        if (row.type === 'error') error = row.message;
        if (row.type === 'stream_error') beginTurn();
        return emit({ type: 'warning', message: row.message, cause: 'service' });
      case 'thread_name_updated':
        return emit({ type: 'session', title: row.thread_name });
      case 'message':
        return readMessage(row.role, partsOf(row.content).join('\n'), row.phase);
      case 'function_call':
      case 'custom_tool_call':
      case 'local_shell_call':
        beginTurn();
        if (row.name === 'spawn_agent') spawns.add(row.call_id);
        return actions.call(row.call_id, useOf(row));
      case 'function_call_output':
      case 'custom_tool_call_output': {
        const parts = partsOf(row.output);
        const thread = spawns.has(row.call_id) && /"agent_id":"([\w-]+)"/.exec(parts.join())?.[1];
        if (thread) sink.link(row.call_id, thread);
        return actions.output(row.call_id, parts);
      }
      case 'item_completed':
        return readItem(row.item);
      case 'patch_apply_end':
        return readItem({ ...row, type: 'FileChange', id: row.call_id });
      case 'exec_command_end':
        return readItem({ ...row, type: 'CommandExecution', id: row.call_id });
      case 'sub_agent_activity':
        return readItem({ ...row, type: 'SubAgentActivity', id: row.event_id });
    }
  }

  function readItem(item: wire.Item) {
    isFirstTurn = false;
    if ('source' in item && item.source === 'user_shell') return;
    beginTurn();
    if (item.type === 'FileChange') actions.patchEnded(item);
    else if (item.type === 'CommandExecution') actions.commandEnded(item);
    else if (item.kind === 'started' && item.agent_thread_id) sink.link(item.id, item.agent_thread_id);
  }

  function readMessage(role: string, text: string, phase: string | null | undefined) {
    if (role === 'user') {
      if (!marksTurns) emit({ type: 'session', workspace: /<cwd>(.+?)<\/cwd>/.exec(text)?.[1] });
      isFirstTurn &&= !text.startsWith('<user_shell_command>');
      if (notAPrompt.test(text)) return;
      // An editor puts the open files before what the user typed.
      emit({
        type: 'session',
        prompt: text
          .replace(/^(?:<\/?image[^>]*>\s*)+/, '')
          .replace(/^# (?:Context from|Files mentioned by)[\s\S]*?## My request for Codex:/, ''),
      });
      isWaiting ||= !marksTurns;
      beginTurn();
    } else if (role === 'assistant' && !isWaiting) {
      hasSpoken = true;
      emit({ type: 'message', text });
      if (!marksTurns && phase !== 'commentary') emit({ type: 'end', state: 'completed', field: 'message' });
    }
  }

  /** The total runs on from a fork's history, and the same figures are written again when only a rate limit moves. */
  function readTokens(now: wire.Tokens, last: wire.Tokens | null | undefined, isCopied: boolean) {
    const added = (name: keyof wire.Tokens) => {
      const figure = now[name];
      return last?.[name] ?? (typeof figure === 'number' ? figure - (total?.[name] ?? 0) : null);
    };
    if (!isCopied && now.input_tokens !== total?.input_tokens) {
      const [inputTokens, cachedInputTokens] = [added('input_tokens'), added('cached_input_tokens')];
      emit({
        type: 'usage',
        inputTokens,
        cachedInputTokens,
        outputTokens: added('output_tokens'),
        field: 'token_count',
      });
    }
    total = now;
  }

  function readRow(value: unknown) {
    const { timestamp, payload } = wire.parseSessionRow(value);
    if (!payload) return payload !== null;
    if (payload.type === 'session_meta') isOwnErrand ??= isErrand(payload);
    if (isOwnErrand) return true;
    sink.time = timestamp ?? sink.time;
    const isCopied = history.holds(payload);
    isFirstTurn &&= !isCopied;
    if (payload.type !== 'token_count') isCopied || readPayload(payload);
    else if (payload.info) readTokens(payload.info.total_token_usage, payload.info.last_token_usage, isCopied);
    return true;
  }

  return {
    row: (value) => wire.rowsIn(value).map(readRow).every(Boolean),
    skim: (bytes) => skimRow(bytes, (id) => actions.isFullyReported(id)),
    end() {
      beginTurn();
      actions.endTurn();
    },
  };
}

const partsOf = (content: string | { content: string } | { text?: string | null | undefined }[]) =>
  typeof content === 'string'
    ? [content]
    : 'content' in content
      ? [content.content]
      : content.map(({ text }) => text ?? '');
