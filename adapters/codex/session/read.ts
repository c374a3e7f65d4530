import { join } from 'node:path';
import { type SessionFiles, type SessionReader, sessionFormat } from '../../../core/agent/sessions.ts';
import { parseJson } from '../../../core/base/json.ts';
import { jqLine, someEvent } from '../../../core/model/grading/fields.ts';
import type { SessionSink } from '../../../core/model/output/session-fold.ts';
import { userFolder } from '../settings.ts';
import { Actions } from './actions.ts';
import { tools, useOf } from './calls.ts';
import * as wire from './wire.ts';

const files: SessionFiles = {
  folders: (env) => ['sessions', 'archived_sessions'].map((name) => join(userFolder(env), name)),
  tools,
  recognise: (row) => wire.parseOwnRow(row) !== undefined || wire.parseSessionRow(row).type === 'session_meta',
  identify(row) {
    const { payload } = wire.parseSessionRow(row);
    if (payload?.type !== 'session_meta') return undefined;
    return {
      id: payload.id,
      parent: payload.parent_thread_id ?? payload.source?.subagent.thread_spawn.parent_thread_id,
    };
  },
  keep(value) {
    const row = wire.parseSessionRow(value);
    if (row.payload === null) return { type: 'response_item', payload: { call_id: 'unread' } };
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
    { name: 'task_complete error', question: 'broke', ...someEvent({ 'payload.error': { is: 'present' } }) },
  ],
  messageLine: jqLine('[.[].payload | select(.type == "task_complete")] | last | .last_agent_message | strings', '-rs'),
});

const rowStart =
  /^\{"timestamp":"([^"]+)",(?:"ordinal":\d+,)?"type":"(\w+)","payload":\{(?:"type":"(\w+)"(?:[^{]*"item":\{"type":"(\w+)"|[^{]*"role":"(\w+)")?)?/;
const COMPLETED = '"status":"completed"';
const outputStart =
  /"call_id":"([\w-]+)","output":(?:("(?:Exit code: 0|Chunk ID: \w+\\nWall time: [\w. ]+\\nProcess exited with code 0)\\n)|\[\{"type":"input_text","text":"Script completed)/;

function readSession(sink: SessionSink): SessionReader {
  const { emit } = sink;
  const actions = new Actions(emit);
  const history = new CopiedHistory();
  const spawns = new Set<string>();
  let isOld = false;
  let total: wire.Tokens | undefined;
  let error: string | undefined;
  /** Older builds have no rows for the start and end of a turn. */
  let marksTurns = false;
  let hasSpoken = false;

  function readPayload(row: wire.Payload) {
    switch (row.type) {
      case 'session_meta':
        isOld = Number(/^0\.(\d+)/.exec(row.cli_version ?? '')?.[1]) < 115;
        actions.reportsCommands = row.history_mode === 'paginated';
        return emit({ type: 'session', id: row.id, version: row.cli_version, workspace: row.cwd });
      case 'turn_context': {
        const isOff = (row.sandbox_policy?.type ?? row.sandbox_policy?.mode) === 'danger-full-access';
        actions.sandbox = isOff ? 'none' : isOld ? 'old' : 'new';
        return emit({ type: 'session', model: row.model, workspace: row.cwd });
      }
      case 'task_started':
      case 'turn_started':
        [marksTurns, hasSpoken, error] = [true, false, undefined];
        actions.endTurn();
        return emit({ type: 'start', field: row.type });
      case 'task_complete':
      case 'turn_complete': {
        const reason = row.error?.message ?? (row.last_agent_message ? undefined : error);
        actions.endTurn();
        if (row.last_agent_message && !hasSpoken) emit({ type: 'message', text: row.last_agent_message });
        return emit({
          type: 'end',
          state: reason ? 'failed' : 'completed',
          reason,
          needsMessage: hasSpoken,
          field: row.type,
        });
      }
      case 'turn_aborted':
        actions.endTurn();
        return emit({ type: 'end', state: 'cut-off', reason: 'The user interrupted the last turn.', field: row.type });
      case 'error':
        error = row.message;
        return emit({ type: 'warning', message: row.message });
      case 'message':
        return readMessage(row.role, partsOf(row.content).join('\n'), row.phase);
      case 'function_call':
      case 'custom_tool_call':
      case 'local_shell_call':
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
        return actions.patchEnded({ ...row, id: row.call_id });
      case 'exec_command_end':
        return actions.commandEnded({ ...row, id: row.call_id });
      case 'sub_agent_activity':
        return readItem({ ...row, type: 'SubAgentActivity', id: row.event_id });
    }
  }

  function readItem(item: wire.Item) {
    if (item.type === 'FileChange') actions.patchEnded(item);
    else if (item.type === 'CommandExecution') actions.commandEnded(item);
    else if (item.kind === 'started' && item.agent_thread_id) sink.link(item.id, item.agent_thread_id);
  }

  function readMessage(role: string, text: string, phase: string | null | undefined) {
    hasSpoken ||= role === 'assistant';
    if (role === 'assistant') emit({ type: 'message', text });
    if (marksTurns) return;
    if (role === 'assistant' && phase !== 'commentary') emit({ type: 'end', state: 'completed', field: 'message' });
    if (role !== 'user') return;
    emit({ type: 'session', workspace: /<cwd>(.+?)<\/cwd>/.exec(text)?.[1] });
    if (!/^(?:<\w+[> ]|# AGENTS\.md)/.test(text)) emit({ type: 'start' });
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

  /** A command's status comes before its output, which matters only if it failed. */
  function skimCommand(line: Buffer) {
    const start = line.toString('latin1', 0, 2000);
    const end = start.indexOf(COMPLETED);
    const { payload } =
      end === -1
        ? {}
        : wire.parseSessionRow(parseJson(`${line.toString('utf8', 0, end + COMPLETED.length)},"exit_code":0}}}`));
    if (payload) readPayload(payload);
    return Boolean(payload);
  }

  return {
    row(value) {
      const { timestamp, payload } = wire.parseSessionRow(value);
      if (!payload) return payload !== null;
      sink.time = timestamp ?? sink.time;
      const isCopied = history.holds(payload, sink.time);
      if (payload.type !== 'token_count') isCopied || readPayload(payload);
      else if (payload.info) readTokens(payload.info.total_token_usage, payload.info.last_token_usage, isCopied);
      return true;
    },
    skim(head, line) {
      const [, time, type, inner = '', item, role] = rowStart.exec(head) ?? [];
      if (!time || type === 'session_meta' || type === 'turn_context') return false;
      if (role === 'developer' || (role === 'user' && marksTurns) || wire.isBookkeeping(inner, item)) return true;
      if (history.isCopying) return false;
      sink.time = time;
      if (item === 'CommandExecution') return skimCommand(line);
      const [, id = '', isSuccess] = outputStart.exec(head) ?? [];
      if (!isSuccess && !actions.isFullyReported(id)) return false;
      actions.output(id, ['Exit code: 0']);
      return true;
    },
    end: () => actions.endTurn(),
  };
}

const partsOf = (content: string | { content: string } | { text?: string | null | undefined }[]) =>
  typeof content === 'string'
    ? [content]
    : 'content' in content
      ? [content.content]
      : content.map(({ text }) => text ?? '');

/** A fork, and a subagent that was given its parent's context, may begin with a copy of the parent's rows. */
class CopiedHistory {
  isCopying = false;
  #id: string | undefined;
  #isByTurn = false;
  #lastTime = '';

  /** The copies get new timestamps, all at once. But an id begins with the time at which it was made. */
  holds(row: wire.Payload, time: string): boolean {
    const isFirst = this.#id === undefined;
    if (row.type === 'session_meta') {
      this.isCopying ||= isFirst ? Boolean(row.forked_from_id) : row.id !== this.#id && !this.#isLater(time);
      this.#id ??= row.id;
    } else if (this.isCopying && 'turn_id' in row && /^\w{8}-\w{4}-7/.test(row.turn_id ?? '')) {
      this.#isByTurn = true;
      this.isCopying = (row.turn_id ?? '').slice(0, 13) < (this.#id ?? '').slice(0, 13);
    } else if (this.isCopying && !this.#isByTurn) this.isCopying = !this.#isLater(time);
    this.#lastTime = time;
    return this.isCopying && !isFirst;
  }

  #isLater(time: string) {
    return Date.parse(time) - Date.parse(this.#lastTime) > 1000;
  }
}
