import { hash } from 'node:crypto';
import { type Emit, type Reader, type Reading, readEvents } from '../../../core/agent/reading.ts';
import { onlyClientSide, parseRpc, type RpcMessage } from '../../../core/agent/rpc.ts';
import type { Facts } from '../../../core/model/output/facts.ts';
import type { Tools } from '../../../core/model/output/tools.ts';
import { findRefusal } from '../refusals.ts';
import { readStderr } from '../stderr.ts';
import * as wire from './messages.ts';

const items: Tools = {
  // Codex's stderr is read as for `codex exec`, under that format's name for a patch.
  file_change: { kind: 'edit' },
  commandExecution: { kind: 'shell', command: 'command' },
};

export const reading: Reading = {
  jsonFlags: '',
  findRefusal,
  recognise(value) {
    const { method = '', result } = parseRpc(value) ?? {};
    return (
      /^(?:thread|turn|item)\/(?:start|started|completed)$/.test(method) || wire.parseGreeting(result) !== undefined
    );
  },
  read: readEvents(items, startReader),
};

/** Refusals that stdout has already told of, in a typed field. */
const repeatedOnStderr = /error=.*(?:rejected by user(?! approval)|blocked by \w+ hook)/;

function startReader(emit: Emit, facts: Facts): Reader {
  const stderr = readStderr(emit, facts);
  /** The threads that the client started. Any other is a subagent's. */
  const ownThreads = new Set<string>();
  const subagents = new Set<string>();
  const running = new Set<string>();
  const diffByTurn = new Map<string, string>();
  const totals = new Map<string, wire.Tokens>();
  let hasServerSpoken = false;
  let hasClientSpoken = false;
  let blockedPrompt: string | undefined;

  function readItem(item: wire.Item, isCompleted: boolean, parent: string | undefined) {
    const field = item.type;
    if (item.type === 'agentMessage' && isCompleted) emit({ type: 'message', text: item.text, parent, field });
    if (item.type === 'subAgentActivity') subagents.add(item.agentThreadId);
    if (!('id' in item)) return;
    const { id } = item;
    if (!running.has(id)) {
      const files = item.type === 'fileChange' ? wire.filesOf(item) : undefined;
      const [name, input] = 'status' in item ? [item.type, item] : [item.tool ?? item.type, item.arguments];
      emit({ type: 'call', id, name, input, files, parent, field });
    }
    running[isCompleted ? 'delete' : 'add'](id);
    if (!isCompleted) return;
    if (!('status' in item)) {
      const denial = findRefusal(item.error?.message ?? '');
      if (denial) emit({ type: 'refusal', id, ...denial, field });
    } else if (item.status === 'declined') {
      emit({ type: 'refusal', id, by: 'user', reason: `${item.type} was declined`, field: `${field} status` });
    } else if (item.status !== 'inProgress') {
      const ran = item.type === 'commandExecution' ? { exitCode: item.exitCode, output: item.aggregatedOutput } : {};
      emit({ type: 'result', id, ok: item.status === 'completed', ...ran, field: `${field} status` });
    }
  }

  function endTurn({ status, error }: { status: string; error?: { message: string } | null | undefined }) {
    const field = 'turn.status';
    // The joined diffs of all turns are empty exactly when the patches left the tree unchanged.
    const digest = hash('sha1', [...diffByTurn.values()].join(''));
    if (diffByTurn.size > 0) emit({ type: 'fingerprint', value: digest, field: 'turn/diff/updated' });
    if (status === 'interrupted')
      emit({ type: 'end', state: 'failed', cause: 'user', reason: 'The turn was interrupted.', field });
    else if (status !== 'completed') emit({ type: 'end', state: 'failed', reason: error?.message, field });
    else if (blockedPrompt) emit({ type: 'end', state: 'failed', cause: 'hook', reason: blockedPrompt, field });
    else if (facts.message) emit({ type: 'end', state: 'completed', needsMessage: true, field });
    else
      emit({
        type: 'end',
        state: 'failed',
        cause: 'no-reply',
        reason: 'The turn ended with no message from the model.',
        field,
      });
    blockedPrompt = undefined;
  }

  function readNotification({ method, params }: wire.Notification) {
    const thread = params.threadId ?? '';
    const isSubagent = subagents.has(thread) || (ownThreads.size > 0 && !ownThreads.has(thread));
    if ('item' in params) return readItem(params.item, method === 'item/completed', isSubagent ? thread : undefined);
    if ('diff' in params) {
      if (diffByTurn.size === 0) emit({ type: 'fingerprint', value: hash('sha1', ''), field: method });
      diffByTurn.set(params.turnId, params.diff && hash('sha1', params.diff));
    } else if ('tokenUsage' in params) totals.set(thread, params.tokenUsage.total);
    else if ('run' in params && ['blocked', 'stopped'].includes(params.run.status)) {
      const reason = `A ${params.run.eventName} hook blocked it: ${params.run.entries.map(({ text }) => text).join(' ')}`;
      if (/^(?:userPromptSubmit|sessionStart)$/.test(params.run.eventName) && !isSubagent) blockedPrompt = reason;
      if (!/^(?:preToolUse|permissionRequest)$/.test(params.run.eventName)) return;
      emit({ type: 'refusal', by: 'hook', reason, field: method });
      // Codex does not say what the hook denied, which may have been a patch.
      facts.unsure = ['attempted'];
    } else if ('turn' in params && isSubagent)
      emit({ type: 'subagent', id: thread, isRunning: method === 'turn/started' });
    else if ('turn' in params && method === 'turn/started') emit({ type: 'start' });
    else if ('turn' in params) endTurn(params.turn);
    else if ('error' in params && !isSubagent) emit({ type: 'warning', message: params.error.message });
  }

  function readResponse({ result, error }: RpcMessage) {
    const { id, cwd, model, cliVersion, parentThreadId } = wire.parseThread(result)?.thread ?? {};
    if (id && !parentThreadId) {
      ownThreads.add(id);
      emit({ type: 'session', id, workspace: cwd, model, version: cliVersion, field: 'thread.id' });
    }
    // The error may also be the client's answer to the server, so the error only explains a run that has no ending.
    if (error) emit({ type: 'warning', message: error.message });
  }

  return {
    text: (text, at) => repeatedOnStderr.test(text) || stderr.text(text, at),
    event(value) {
      const message = parseRpc(value);
      if (!message) return false;
      stderr.interrupt();
      const told = wire.parseNotification(message);
      hasClientSpoken ||= message.method === 'initialize' || message.method === 'turn/start';
      hasServerSpoken ||= Boolean(told ?? wire.parseGreeting(message.result));
      if (told) readNotification(told);
      else if (!message.method) readResponse(message);
      return told !== undefined || !wire.mustParse.test(message.method ?? '');
    },
    end(capture) {
      if (hasClientSpoken && !hasServerSpoken) throw onlyClientSide();
      for (const total of totals.values()) emit({ type: 'usage', ...total, field: 'thread/tokenUsage/updated' });
      stderr.end(capture);
    },
  };
}
