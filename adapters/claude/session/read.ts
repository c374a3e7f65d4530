import { basename, join } from 'node:path';
import { type SessionFiles, type SessionReader, sessionFormat } from '../../../core/agent/sessions.ts';
import { homeOf } from '../../../core/agent/settings.ts';
import { field, jqLine } from '../../../core/model/grading/fields.ts';
import type { Facts } from '../../../core/model/output/facts.ts';
import type { SessionSink } from '../../../core/model/output/session-fold.ts';
import { readToolResult, textOf } from '../read.ts';
import { findRefusal } from '../refusals.ts';
import { tools, writeTools } from '../tools.ts';
import type { ToolResult } from '../wire.ts';
import * as wire from './wire.ts';

const files: SessionFiles = {
  folders: (env) =>
    env.CLAUDE_CONFIG_DIR
      ? [join(env.CLAUDE_CONFIG_DIR, 'projects')]
      : [join(homeOf(env), '.claude/projects'), join(homeOf(env), '.config/claude/projects')],
  companions: /\.meta\.json$|\/sessions-index\.json$|\/[\da-f-]{36}\/(?:tool-results\/|workflows\/|.*journal\.jsonl$)/,
  resume: '--resume',
  tools,
  recognise: (row) => wire.parseOwnRow(row) !== undefined,
  mayLead: (row) => wire.parseLeadingRow(row) !== undefined,
  identify(row, path) {
    const { sessionId, isSidechain, agentId } = wire.parseThread(row) ?? {};
    if (!sessionId) return undefined;
    // Older builds begin a resumed session's file with rows that have the earlier session's id.
    const named = /^[\da-f-]{36}(?=\.jsonl$)/.exec(basename(path))?.[0];
    return isSidechain && agentId ? { id: agentId, parent: sessionId } : { id: named ?? sessionId };
  },
  keep(value) {
    const row = wire.parseMessage(value);
    if (!row) return isMessage(value) ? { type: 'user' } : wire.parseNote(value);
    const isPrompt = row.type === 'user' && resultsIn(row).length === 0;
    return isPrompt ? { ...row, message: { content: notAPrompt.exec(promptOf(row))?.[0] ?? '' } } : row;
  },
  read: readSession,
};

const writeResult = { type: 'user', 'toolUseResult.structuredPatch': { is: 'present' } } as const;

export const session = sessionFormat(files, {
  signals: {
    attempted: 'tool_use',
    landed: 'tool_result',
    survived: 'toolUseResult',
    refused: 'toolDenialKind',
    prose: 'assistant text',
  },
  fields: [
    field('attempted', 'Write or Edit tool_use', {
      type: 'assistant',
      'message.content[].name': { oneOf: writeTools },
    }),
    field('landed', 'structuredPatch present', writeResult),
    field('survived', 'structuredPatch present', writeResult),
    field('refused', 'tool_result is_error', { 'message.content[].is_error': true }),
    field('refused', 'toolDenialKind present', { toolDenialKind: { is: 'present' } }),
    field('broke', 'isApiErrorMessage', { isApiErrorMessage: true }),
  ],
  messageLine: jqLine(
    '[.[] | select(.type == "assistant" and .message.model != "<synthetic>") | .message.content[].text | strings] | last | strings',
    '-rs',
  ),
});

/** The CLI files its own notes, and the user's local commands, as rows of the user. */
const notAPrompt = /^(?:\[Request interrupted by user|\/[\w:-]+(?!\S)|\s*<[a-z]+-[a-z-]+>|Caveat: )/;
const INTERRUPTED = '[Request interrupted by user';

const bookkeeping =
  /^\{"type":"(?:api-request|file-history-|queue-operation|last-prompt|call-started)|^[^[]*?"(?:type":"progress"|attachment":\{"type":"(?!hook_stopped|max_turns|structured_output))/;
const plainResult = /^[^[]*"content":\[\{"tool_use_id":"([\w-]+)","type":"tool_result","content":/;

function readSession(sink: SessionSink, facts: Facts): SessionReader {
  const { emit } = sink;
  /** The tool of each call that has no result yet. */
  const open = new Map<string, string>();
  /** Each block of a reply is a row, and each row has the reply's usage so far. */
  const counted = new Map<string, wire.Usage>();
  /** Early builds keep a subagent's rows in its session's own file. */
  let lastSubagent: string | undefined;
  let costUsd: number | null | undefined;
  let hasRepeats = false;
  /** A slash command was a prompt if the model then replies. */
  let isAfterCommand = false;

  const isRepeat = ({ uuid, timestamp }: Pick<wire.Message, 'uuid' | 'timestamp'>) => {
    const isSeen = uuid?.length === 36 && sink.isRepeat(uuid + timestamp);
    hasRepeats ||= isSeen;
    if (timestamp && !isSeen) sink.time = timestamp;
    return isSeen;
  };

  function readReply({ message, isApiErrorMessage, apiErrorStatus: status }: wire.Message, parent?: string) {
    const { id, model, content, usage, stop_reason: stop } = message;
    const blocks: Exclude<typeof content, string> =
      typeof content === 'string' ? [{ type: 'text', text: content }] : content;
    const text = blocks
      .filter((block) => block.type === 'text')
      .map((block) => block.text)
      .join('\n');
    if (model === '<synthetic>' || isApiErrorMessage) {
      if (!parent && (isApiErrorMessage || text.startsWith('API Error')))
        emit({ type: 'end', state: 'failed', reason: text, status, field: 'isApiErrorMessage' });
      return;
    }
    if (!parent) emit({ type: 'session', model });
    if (isAfterCommand) emit({ type: 'start' });
    isAfterCommand = false;
    if (usage) count(id, usage);
    if (text.trim()) emit({ type: 'message', text, parent, field: 'assistant text' });
    const calls = blocks.filter((block) => block.type === 'tool_use');
    for (const { id, name, input } of calls) {
      open.set(id, name);
      if (tools[name]?.kind === 'subagent') lastSubagent = id;
      emit({ type: 'call', id, name, input, parent, field: 'tool_use' });
    }
    // No row closes a turn. Older builds give no reason for stopping, and a later call then opens the turn again.
    const isAnswer = text.trim() ? !['tool_use', 'max_tokens'].includes(stop ?? '') : stop === 'end_turn';
    if (!parent && isAnswer && calls.length === 0) emit({ type: 'end', state: 'completed', field: 'stop_reason' });
  }

  function count(id: string | null | undefined, usage: wire.Usage) {
    const before = id ? counted.get(id) : undefined;
    if (id) counted.set(id, usage);
    const added = (name: keyof wire.Usage) => (usage[name] ?? 0) - (before?.[name] ?? 0);
    const cachedInputTokens = added('cache_read_input_tokens');
    const inputTokens = added('input_tokens') + added('cache_creation_input_tokens') + cachedInputTokens;
    const outputTokens = added('output_tokens');
    if (inputTokens || outputTokens) emit({ type: 'usage', inputTokens, cachedInputTokens, outputTokens });
  }

  function readResult(block: ToolResult, row: wire.Message) {
    const { tool_use_id: id } = block;
    // Skimmed results are not remembered, so in copied history a result with no open call is taken for a copy.
    if (hasRepeats && !open.has(id)) return;
    const { toolUseResult: details, toolDenialKind, permissionDecision } = row;
    const isDeclined = block.is_error && findRefusal(textOf(block))?.by === 'user';
    // To turn down a plan or a question is to answer it.
    const isAnswer = isDeclined && /plan_?mode|AskUser/i.test(open.get(id) ?? '');
    open.delete(id);
    if (details instanceof Object && 'agentId' in details) sink.link(id, String(details.agentId));
    if (toolDenialKind === 'interrupted' || textOf(block).startsWith(INTERRUPTED))
      emit({ type: 'result', id, ok: null });
    else if (isAnswer || toolDenialKind === 'cancelled') emit({ type: 'result', id, ok: false });
    else {
      const decision = toolDenialKind ? 'reject' : permissionDecision?.decision;
      const meta = [{ id, permission_decision: { decision } }];
      readToolResult(
        block,
        { type: 'user', message: row.message, tool_use_result: details, tool_result_meta: meta },
        emit,
      );
    }
    // What the user says in turning down a call is a new prompt.
    if (isDeclined && textOf(block).includes('the user said:')) emit({ type: 'start' });
    if (row.toolEndsTurn) emit({ type: 'end', state: 'completed', field: 'toolEndsTurn' });
  }

  function readPrompt(row: wire.Message) {
    const prompt = promptOf(row);
    isAfterCommand ||= prompt.startsWith('<command-');
    if (prompt.startsWith(INTERRUPTED))
      emit({ type: 'end', state: 'cut-off', reason: 'The user interrupted the last turn.' });
    else if (!row.isMeta && !row.isCompactSummary && !notAPrompt.test(prompt)) emit({ type: 'start' });
  }

  function readNote(note: wire.Note) {
    if (note.type === 'cost-state') costUsd = note.totalCostUSD;
    else if (isRepeat(note)) return;
    else if (note.attachment.type === 'structured_output') facts.structuredOutput = note.attachment.data;
    else {
      const { attachment } = note;
      const reason =
        'message' in attachment ? `A hook stopped it: ${attachment.message}` : 'It reached its turn limit.';
      emit({ type: 'end', state: 'failed', reason, field: attachment.type });
    }
  }

  return {
    row(value) {
      if (!isMessage(value)) {
        const note = wire.parseNote(value);
        if (note) readNote(note);
        return true;
      }
      const row = wire.parseMessage(value);
      if (!row || isRepeat(row)) return row !== undefined;
      const parent = row.isSidechain && !row.agentId ? lastSubagent : undefined;
      const results = resultsIn(row);
      emit({ type: 'session', id: row.sessionId, version: row.version, workspace: row.cwd });
      if (row.type === 'assistant') readReply(row, parent);
      else if (results.length === 0 && !parent) readPrompt(row);
      for (const block of results) readResult(block, row);
      return true;
    },
    skim(head, line) {
      if (bookkeeping.test(head)) return true;
      const [, id = ''] = plainResult.exec(head) ?? [];
      const kind = tools[open.get(id) ?? '']?.kind;
      const writesNoFile = kind === 'read' || kind === 'harmless' || kind === 'shell';
      if (!writesNoFile || !isPlainSuccess(line)) return false;
      open.delete(id);
      emit({ type: 'result', id, ok: true, field: 'tool_result' });
      return true;
    },
    end() {
      // A fork's cost includes that of the history that it copied.
      if (typeof costUsd === 'number' && !hasRepeats) emit({ type: 'usage', costUsd, field: 'totalCostUSD' });
    },
  };
}

const LONG_ROW_BYTES = 3000;

/** Whether the row of a result is long with output, and says only that the call is done. */
const isPlainSuccess = (line: Buffer) =>
  line.length > LONG_ROW_BYTES &&
  !line.includes('"is_error":true') &&
  !line.includes('"backgroundTaskId":', -LONG_ROW_BYTES);

/** Every version adds kinds of row for its own books. Only a row of the conversation has both of these. */
const isMessage = (row: unknown) =>
  row instanceof Object &&
  (('uuid' in row && 'message' in row) || ('type' in row && (row.type === 'user' || row.type === 'assistant')));

const resultsIn = ({ message: { content } }: wire.Message) =>
  typeof content === 'string' ? [] : content.filter((block) => block.type === 'tool_result');

const promptOf = ({ message: { content } }: wire.Message) =>
  typeof content === 'string' ? content : (content.findLast((block) => block.type === 'text')?.text ?? '');
