import type { SessionReader } from '../../../core/agent/sessions.ts';
import { matchesFrom } from '../../../core/agent/skim.ts';
import type { AgentEvent } from '../../../core/model/output/events.ts';
import type { Facts } from '../../../core/model/output/facts.ts';
import type { SessionSink } from '../../../core/model/output/session-fold.ts';
import { readToolResult, textOf } from '../read.ts';
import { findBlockedPrompt, findRefusal, stopBeforeModel } from '../refusals.ts';
import { anotherRow, skimResult } from '../skim.ts';
import { tools } from '../tools.ts';
import type { ToolResult } from '../wire.ts';
import { CopiedRows } from './copies.ts';
import { blocksOf, commandIn, describeApiError, isMessage, notAPrompt, promptOf, resultsIn } from './rows.ts';
import { Titles } from './titles.ts';
import { Replies } from './usage.ts';
import * as wire from './wire.ts';

const INTERRUPTED = '[Request interrupted by user';

const bookkeeping =
  /^\{"type":"(?:api-request|file-history-|queue-operation|last-prompt|call-started)|^\{"parentUuid":[^[{]{0,600}(?:"type":"progress"|"attachment":\{"type":"(?!hook_stopped|max_turns|structured_output))/;
const rowTime = /"uuid":"[\w-]+","timestamp":"([^"]+)"/;

export function readSession(sink: SessionSink, facts: Facts): SessionReader {
  const { emit } = sink;
  const copies = new CopiedRows(sink);
  const replies = new Replies(emit);
  /** The tool of each call that has no result yet. */
  const open = new Map<string, string>();
  /** The calls whose result has been read, here or in the file that this one copies. */
  const settled = new Set<string>();
  /** Results that were written before their call. */
  const early = new Map<string, () => void>();
  /** What the user did since the last reply. These rows count as copies if the next reply is a copy. */
  let waiting: (() => void)[] = [];
  /** Early builds keep a subagent's rows in its session's own file. */
  let lastSubagent: string | undefined;
  let costUsd: number | null | undefined;
  /** A slash command was a prompt if the model then replies. */
  let command: string | undefined;
  const titles = new Titles();

  /** Makes a function that calls `read` later, with the line and the time of the current row. */
  function postpone(read: () => void) {
    const place = { line: sink.line, time: sink.time };
    return () => {
      const now = { line: sink.line, time: sink.time };
      Object.assign(sink, place);
      read();
      Object.assign(sink, now);
    };
  }
  const emitLater = (event: AgentEvent) => waiting.push(postpone(() => emit(event)));

  function catchUp() {
    for (const read of waiting) read();
    waiting = [];
  }

  function skipReply(row: wire.Message) {
    waiting = [];
    for (const block of blocksOf(row)) {
      if (block.type !== 'tool_use' || open.has(block.id)) continue;
      settled.add(block.id);
      early.delete(block.id);
    }
  }

  function readReply(row: wire.Message, parent?: string) {
    const { message, isApiErrorMessage, apiErrorStatus: status } = row;
    const { model, stop_reason: stop } = message;
    const blocks = blocksOf(row);
    const text = blocks.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
    catchUp();
    if (model === '<synthetic>' || isApiErrorMessage) {
      if (!parent && (isApiErrorMessage || text.startsWith('API Error')))
        emit({ type: 'end', state: 'failed', reason: text, status, cause: 'service', field: 'isApiErrorMessage' });
      return;
    }
    if (!parent) emit({ type: 'session', model, prompt: command });
    if (command) emit({ type: 'start' });
    command = undefined;
    replies.count(row);
    if (text.trim()) emit({ type: 'message', text, parent, field: 'assistant text' });
    const calls = blocks.filter((block) => block.type === 'tool_use');
    for (const { id, name, input } of calls) {
      open.set(id, name);
      if (tools[name]?.kind === 'subagent') lastSubagent = id;
      emit({ type: 'call', id, name, input, parent, field: 'tool_use' });
      early.get(id)?.();
      early.delete(id);
    }
    // No row closes a turn. Older builds give no reason for stopping, and a later call then opens the turn again.
    const isAnswer = text.trim() ? !['tool_use', 'max_tokens'].includes(stop ?? '') : stop === 'end_turn';
    if (!parent && isAnswer && calls.length === 0) emit({ type: 'end', state: 'completed', field: 'stop_reason' });
  }

  function readResult(block: ToolResult, row: wire.Message) {
    const { tool_use_id: id } = block;
    const { toolUseResult: details, toolDenialKind, permissionDecision } = row;
    const isDeclined = block.is_error && findRefusal(textOf(block))?.by === 'user';
    // Turning down a plan or a question counts as an answer, and not as a refusal.
    const isAnswer = isDeclined && /plan_?mode|AskUser/i.test(open.get(id) ?? '');
    open.delete(id);
    settled.add(id);
    if (details instanceof Object && 'agentId' in details) sink.link(id, String(details.agentId));
    if (toolDenialKind === 'interrupted' || (block.is_error && textOf(block).startsWith(INTERRUPTED)))
      emit({ type: 'result', id, ok: null });
    else if (isAnswer || toolDenialKind === 'cancelled') emit({ type: 'result', id, ok: false });
    else {
      const decision = toolDenialKind ? 'reject' : permissionDecision?.decision;
      const meta = [{ id, permission_decision: { decision, source: permissionDecision?.source } }];
      readToolResult(
        block,
        { type: 'user', message: row.message, tool_use_result: details, tool_result_meta: meta },
        emit,
      );
    }
    // What the user says in turning down a call is a new prompt.
    if (isDeclined && textOf(block).includes('the user said:')) emit({ type: 'start' });
    else if (isDeclined) emit({ type: 'warning', message: 'The user turned a call down.', cause: 'user' });
    if (row.toolEndsTurn) emit({ type: 'end', state: 'completed', field: 'toolEndsTurn' });
  }

  function takeResult(block: ToolResult, row: wire.Message) {
    const { tool_use_id: id } = block;
    if (!open.has(id) && settled.has(id)) return;
    sink.time = row.timestamp ?? sink.time;
    if (!open.has(id))
      return void early.set(
        id,
        postpone(() => readResult(block, row)),
      );
    catchUp();
    readResult(block, row);
  }

  function readPrompt(row: wire.Message) {
    const prompt = promptOf(row);
    if (prompt.startsWith('<command-')) command = commandIn(prompt);
    const blocked = prompt.startsWith('<local-command-stderr>') && findBlockedPrompt(prompt);
    if (blocked) readBlockedPrompt(blocked);
    else if (prompt.startsWith(INTERRUPTED)) emitLater({ type: 'end', state: 'cut-off', cause: 'user' });
    else if (!row.isMeta && !row.isCompactSummary && !notAPrompt.test(prompt)) {
      command = undefined;
      emit({ type: 'session', prompt });
      emitLater({ type: 'start' });
    }
  }

  function readNote(note: wire.Note) {
    if (note.type === 'cost-state') costUsd = note.totalCostUSD;
    else if (note.type !== 'system' && note.type !== 'attachment') titles.add(note);
    else if (!copies.holdsRow(note)) {
      sink.time = note.timestamp ?? sink.time;
      if (note.type === 'system') readSystemNote(note);
      else readAttachment(note.attachment);
    }
  }

  function readSystemNote({
    subtype,
    error,
    content,
    sessionId,
    version,
    cwd,
  }: Extract<wire.Note, { type: 'system' }>) {
    if (subtype === 'api_error')
      emitLater({ type: 'warning', message: describeApiError(error ?? {}), cause: 'service' });
    if (!content) return;
    emit({ type: 'session', id: sessionId, version, workspace: cwd, prompt: command });
    readBlockedPrompt(content);
  }

  function readBlockedPrompt(words: string) {
    command = undefined;
    for (const event of [{ type: 'start' } as const, ...stopBeforeModel(words)]) emitLater(event);
  }

  function readAttachment(attachment: Extract<wire.Note, { type: 'attachment' }>['attachment']) {
    if (attachment.type === 'structured_output') facts.structuredOutput = attachment.data;
    else if (attachment.type === 'max_turns_reached')
      emitLater({
        type: 'end',
        state: 'failed',
        reason: 'It reached its turn limit.',
        cause: 'limit',
        field: attachment.type,
      });
    else
      emitLater({
        type: 'end',
        state: 'failed',
        reason: `A hook stopped it: ${attachment.message}`,
        cause: 'hook',
        field: attachment.type,
      });
  }

  function readMessage(row: wire.Message) {
    const results = resultsIn(row);
    if (results.length > 0) {
      copies.noteTime(row.timestamp);
      for (const block of results) takeResult(block, row);
      return;
    }
    const isReply = row.type === 'assistant';
    if (isReply ? copies.holdsReply(row) : copies.holdsRow(row)) return isReply ? skipReply(row) : undefined;
    const parent = row.isSidechain && !row.agentId ? lastSubagent : undefined;
    sink.time = row.timestamp ?? sink.time;
    titles.noteRow(row.uuid);
    emit({ type: 'session', id: row.sessionId, version: row.version, workspace: row.cwd });
    if (isReply) readReply(row, parent);
    else if (!parent) readPrompt(row);
  }

  return {
    row(value) {
      if (!isMessage(value)) {
        const note = wire.parseNote(value);
        if (note) readNote(note);
        return true;
      }
      const row = wire.parseMessage(value);
      if (row) readMessage(row);
      return row !== undefined;
    },
    skim(bytes) {
      const start = bookkeeping.exec(bytes)?.[0];
      if (start) return matchesFrom(anotherRow, bytes, start.length) ? undefined : {};
      const row = skimResult(bytes, (id) => open.get(id));
      const timestamp = row && rowTime.exec(bytes)?.[1];
      return timestamp ? { ...row, timestamp: Buffer.from(timestamp).toString() } : undefined;
    },
    end() {
      catchUp();
      for (const read of early.values()) read();
      replies.end();
      emit({ type: 'session', title: titles.best });
      // A fork's cost includes that of the history that it copied.
      if (typeof costUsd === 'number' && !copies.wereFound) emit({ type: 'usage', costUsd, field: 'totalCostUSD' });
    },
  };
}
