import type { Reader, Reading } from '../../core/agent/types.ts';
import { parseJson } from '../../core/base/json.ts';
import { beginCall, type Call, refuseCall, settleCall } from '../../core/model/calls.ts';
import { cite, type Facts, type LogPosition, type Usage } from '../../core/model/facts.ts';
import { failure, noteFlaw, noteGap, noteSession, openTurn, sumUsage } from '../../core/model/turns.ts';
import { StderrReader } from './stderr.ts';
import * as wire from './wire.ts';

export const reading: Reading = {
  jsonFlags: 'exec --json',
  recognise: (value) => /^(?:thread|turn|item)\./.test(wire.parseEvent(value)?.type ?? ''),
  reject(value) {
    if (wire.parseBeforeCurrentNames(value)) {
      return 'This is the old output of Codex, from before 0.44, which we do not read. Upgrade Codex, and run it again.';
    }
    if (!wire.parseSessionFile(value)) return undefined;
    return 'This is a session file of Codex, not the output of a run. Save the stdout of codex exec --json.';
  },
  bulk: { event: '{"type":"item.', leads: ['"aggregated_output":"'] },
  read: (facts) => new CodexReader(facts),
};

class CodexReader implements Reader {
  readonly #facts: Facts;
  readonly #stderr: StderrReader;
  readonly #open = new Map<string, Call>();
  readonly #failedPatches: Call[] = [];
  /** Usage is cumulative over a thread's turns, resumed ones included. */
  readonly #usage = new Map<string | null, Usage>();
  #isBetweenThreadAndTurn = false;

  constructor(facts: Facts) {
    this.#facts = facts;
    this.#stderr = new StderrReader(facts);
  }

  text = (text: string, at: LogPosition) => this.#stderr.read(text, at);

  event = (value: unknown, at: LogPosition) => {
    const event = wire.parseEvent(value);
    const facts = this.#facts;
    this.#stderr.interrupt();
    if (!event) return false;
    if (
      facts.sessionId === null &&
      facts.ending.state === 'unknown' &&
      event.type !== 'thread.started' &&
      event.type !== 'turn.started'
    ) {
      noteGap(facts, 'The start of the log is missing.', cite(at, event.type));
    }

    switch (event.type) {
      case 'thread.started':
      case 'turn.started':
        if (event.type === 'thread.started') noteSession(facts, event.thread_id, cite(at, 'thread_id'));
        if (!this.#isBetweenThreadAndTurn || event.type === 'thread.started') openTurn(facts, cite(at, event.type));
        this.#isBetweenThreadAndTurn = event.type === 'thread.started';
        // Ids start again in each process.
        this.#open.clear();
        break;
      case 'turn.completed':
        facts.ending = { state: 'completed', evidence: cite(at, event.type) };
        if (event.usage) {
          const { input_tokens = null, cached_input_tokens = null, output_tokens = null } = event.usage;
          const tokens = {
            inputTokens: input_tokens,
            cachedInputTokens: cached_input_tokens,
            outputTokens: output_tokens,
          };
          this.#usage.set(facts.sessionId, { ...tokens, costUsd: null, evidence: cite(at, 'usage') });
        }
        break;
      case 'turn.failed':
        facts.ending = failure(event.error.message, cite(at, event.type));
        break;
      case 'error':
        // Often a mere reconnect. The last turn event decides.
        if (facts.ending.state === 'cut-off')
          facts.ending.reason = `The output ends inside a turn, after: ${event.message}`;
        break;
      default:
        this.#item(event.item, event.type === 'item.completed', at);
    }
    return true;
  };

  end = ({ hasStderr }: { hasStderr: boolean }) => {
    const facts = this.#facts;
    facts.usage = sumUsage(this.#usage.values());
    facts.structuredOutput = /^\s*[{[]/.test(facts.message?.text ?? '')
      ? (parseJson(facts.message?.text ?? '') ?? null)
      : null;
    if (!hasStderr) {
      const message = 'Codex shows some refusals and bad patches on stderr alone, and stderr was not given.';
      noteFlaw(facts, { id: 'missing-stderr', message, doubts: ['attempted', 'refused'] });
    }

    const { approvals, commandApprovals } = this.#stderr;
    const patches = approvals.length > commandApprovals ? this.#failedPatches : [];
    for (const evidence of approvals) {
      const reason = 'codex exec turned down a request for approval';
      facts.refusals.push({ reason, ambiguous: patches.length > 0, evidence });
    }
    // Approval is also asked for after an OS error, so a patch of several files may still have landed in part.
    for (const { writes = [] } of patches)
      for (const write of writes) if (write.outcome === 'failed') write.outcome = 'refused';
  };

  #item(item: wire.Item, isCompleted: boolean, at: LogPosition) {
    const facts = this.#facts;
    if (item.type === 'error' && /dropped \d+ events/.test(item.message))
      noteGap(facts, item.message, cite(at, 'error'));
    if (item.type !== 'error' && facts.ending.state !== 'cut-off') facts.ending = { state: 'cut-off' };
    if (item.type === 'agent_message' && isCompleted)
      facts.message = { text: item.text, evidence: cite(at, item.type) };
    if (!('id' in item)) return;

    const call = this.#open.get(item.id) ?? beginCall(facts, toRequest(item), at, item.type);
    if (!isCompleted) return void this.#open.set(item.id, call);
    this.#open.delete(item.id);
    if (!('status' in item) || item.status === 'in_progress') return;

    // Spelt out, so that a long log does not keep a new string for each item.
    const evidence = cite(at, item.type === 'file_change' ? 'file_change status' : 'command_execution status');
    if (item.status === 'declined') return refuseCall(facts, call, `${item.type} was declined`, evidence);
    settleCall(call, item.status === 'completed' ? 'done' : 'failed', evidence);
    if (call.command && 'command' in item) call.command.exitCode = item.exit_code ?? null;
    if (call.writes && item.status === 'failed') this.#failedPatches.push(call);
  }
}

function toRequest(item: Extract<wire.Item, { id: string }>) {
  if (item.type === 'file_change') return { name: item.type, files: item.changes };
  return item.type === 'command_execution'
    ? { name: item.type, command: item.command }
    : { name: item.tool ?? item.type, opaque: true };
}
