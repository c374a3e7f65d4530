import type { Reader, Reading } from '../../core/agent/types.ts';
import { sum } from '../../core/base/lists.ts';
import { beginCall, type Call, refuseCall, settleCall } from '../../core/model/calls.ts';
import { cite, type Evidence, type Facts, type LogPosition, type Usage } from '../../core/model/facts.ts';
import { failure, noteFlaw, noteGap, noteSession, openTurn, sumUsage } from '../../core/model/turns.ts';
import { describeWrite, subagentTools, toRequest } from './tools.ts';
import * as wire from './wire.ts';

export const reading: Reading = {
  jsonFlags: '-p --output-format stream-json --verbose',
  recognise: (value) => Boolean(wire.parseOwnInit(value) ?? wire.parseOwnResult(value) ?? wire.parseOwnMessage(value)),
  reject(value) {
    if (wire.parseTranscriptLine(value)) {
      return 'This is a session transcript of Claude Code, not the output of a run. Save the stdout of claude -p --output-format stream-json --verbose.';
    }
    const init = wire.parseAnyInit(value);
    const vendor = Object.keys(init ?? {})
      .map((key) => /^(?!claude)(\w{1,20}?)_(?:code|cli)_version$/.exec(key)?.[1])
      .find(Boolean);
    if (!init || (!vendor && wire.parseOwnInit(value))) return undefined;
    return `The output looks like that of Claude Code, but is ${vendor ? `that of ${vendor}` : "another agent's"}, and is not recognised. Pass --adapter with an adapter for it.`;
  },
  bulk: { event: '{"type":"user"', leads: ['"type":"tool_result","content":"', '"tool_use_result":{"stdout":"'] },
  read: (facts) => new ClaudeReader(facts),
};

class ClaudeReader implements Reader {
  readonly #facts: Facts;
  readonly #calls = new Map<string, Call>();
  readonly #denied = new Set<string>();
  /** Subagents, by the call that started them, until one of their own events shows. */
  readonly #hidden = new Map<string, { name: string; evidence: Evidence }>();
  readonly #turnUsage: Usage[] = [];
  /** Cost is cumulative over a session's turns, resumed ones included. */
  readonly #costs = new Map<string | null, number>();
  #isStream = false;
  #openTurns = 0;
  #isTaskDone = false;

  constructor(facts: Facts) {
    this.#facts = facts;
  }

  event = (value: unknown, at: LogPosition) => {
    const event = wire.parseEvent(value);
    if (!event) return false;
    if (event.type === 'result') this.#result(event, at);
    else if ('message' in event && event.type !== 'system') this.#message(event, at);
    else if (event.type !== 'system') return true;
    else if (event.subtype === 'init') this.#init(event, at);
    else if (event.subtype === 'task_notification') this.#isTaskDone = true;
    else if (event.subtype === 'permission_denied') this.#deny(event, event.message, cite(at, event.subtype));
    return true;
  };

  end = () => {
    const facts = this.#facts;
    facts.format = this.#isStream || this.#turnUsage.length === 0 ? 'stream-json' : 'json';
    if (this.#openTurns > 0 || facts.ending.state === 'unknown') facts.ending = { state: 'cut-off' };
    for (const subagent of this.#hidden.values()) facts.opaqueCalls.push(subagent);
    const usage = sumUsage(this.#turnUsage);
    facts.usage = usage && { ...usage, costUsd: sum([...this.#costs.values()]) };
  };

  #init({ cwd, session_id, model, claude_code_version }: wire.Init, at: LogPosition) {
    const facts = this.#facts;
    facts.workspace ??= cwd ?? null;
    facts.model = model ?? null;
    facts.version = claude_code_version ?? null;
    if (session_id) noteSession(facts, session_id, cite(at, 'session_id'));
    // A finished background task starts a turn of its own, perhaps before the last one's result is printed.
    if (this.#isTaskDone && this.#isStream) this.#openTurns++;
    else {
      openTurn(facts, cite(at, 'init'));
      this.#openTurns = 1;
    }
    this.#isStream = true;
    this.#isTaskDone = false;
  }

  #message({ type, message, parent_tool_use_id: parent, tool_use_result }: wire.Message, at: LogPosition) {
    const facts = this.#facts;
    if (!this.#isStream) noteGap(facts, 'The start of the log is missing.', cite(at, type));
    this.#isStream = true;
    if (parent) this.#hidden.delete(parent);
    else if (type === 'assistant') this.#openTurns ||= 1;

    for (const block of typeof message.content === 'string' ? [] : message.content) {
      if (block.type === 'tool_use') this.#begin(block, at);
      else if (block.type === 'tool_result') this.#settle(block, tool_use_result, at);
      // The CLI words API errors as messages from a model of this name.
      else if (block.type === 'text' && type === 'assistant' && !parent && message.model !== '<synthetic>') {
        facts.message = { text: block.text, evidence: cite(at, 'assistant text') };
      }
    }
  }

  #begin({ id, name, input }: Extract<wire.Block, { type: 'tool_use' }>, at: LogPosition) {
    const isSubagent = subagentTools.includes(name);
    if (isSubagent) this.#hidden.set(id, { name, evidence: cite(at, 'tool_use') });
    this.#calls.set(id, beginCall(this.#facts, isSubagent ? { name } : toRequest(name, input), at, 'tool_use'));
    this.#denied.delete(id);
  }

  #settle(
    { tool_use_id: id, is_error, content }: Extract<wire.Block, { type: 'tool_result' }>,
    details: unknown,
    at: LogPosition,
  ) {
    const call = this.#calls.get(id);
    if (!call) return noteGap(this.#facts, 'A tool result answers no call in the log.', cite(at, 'tool_result'));
    if (this.#denied.has(id)) return;
    settleCall(call, is_error ? 'failed' : 'done', cite(at, 'tool_result'));
    if (!is_error) for (const write of call.writes ?? []) Object.assign(write, describeWrite(details));
    const code = call.command && is_error && typeof content === 'string' && /^Exit code (\d+)/.exec(content)?.[1];
    if (call.command && code) call.command.exitCode = Number(code);
  }

  #deny(
    denial: { tool_name: string; tool_use_id: string; tool_input?: object },
    message: string | null | undefined,
    evidence: Evidence,
  ) {
    const { tool_name: name, tool_use_id: id, tool_input: input = {} } = denial;
    if (this.#denied.has(id)) return;
    this.#denied.add(id);
    this.#hidden.delete(id);
    const call =
      this.#calls.get(id) ??
      beginCall(this.#facts, { ...toRequest(name, input), opaque: false }, evidence, evidence.field);
    const subject = call.command?.command ?? call.writes?.[0]?.path;
    refuseCall(
      this.#facts,
      call,
      message?.split(/(?<=\.) /)[0] ?? `${name} was denied${subject ? `: ${subject}` : ''}`,
      evidence,
    );
  }

  #result(result: wire.Result, at: LogPosition) {
    const facts = this.#facts;
    const { subtype, is_error, session_id, permission_denials: denials } = result;
    this.#openTurns = Math.max(this.#openTurns - 1, 0);
    if (session_id) noteSession(facts, session_id, cite(at, 'session_id'));
    facts.model ??= Object.keys(result.modelUsage ?? {})[0] ?? null;
    facts.structuredOutput = result.structured_output ?? null;
    facts.hidesCalls ||= !this.#isStream && result.num_turns !== 1;
    this.#count(result, at);
    for (const denial of denials ?? []) this.#deny(denial, null, cite(at, 'permission_denials'));
    if (!denials) {
      const message = 'The result has no permission_denials.';
      noteFlaw(facts, { id: 'unknown-event', message, doubts: ['refused'], evidence: cite(at, 'result') });
    }

    // No one field gives the ending.
    const isAborted = /^aborted|^api_error$|^max_turns$/.test(result.terminal_reason ?? '');
    if (subtype === 'success' && !is_error && !isAborted) {
      facts.ending = { state: 'completed', evidence: cite(at, 'result') };
      if (result.result?.trim()) facts.message = { text: result.result, evidence: cite(at, 'result') };
      return;
    }
    facts.ending = failure(
      result.result || result.errors?.join('; ') || subtype,
      cite(at, 'result'),
      result.api_error_status,
    );
    // Without the stream, only a first turn proves that nothing was attempted.
    if (!this.#isStream && result.num_turns !== 1) facts.ending.serviceFailed = false;
    facts.message = null;
    if ((subtype === 'success') === is_error) {
      const message = `The result has subtype "${subtype}" and is_error ${is_error}.`;
      noteFlaw(facts, { id: 'contradictory-status', message, doubts: [], evidence: cite(at, 'result') });
    }
  }

  #count({ usage, total_cost_usd: cost }: wire.Result, at: LogPosition) {
    const {
      input_tokens: input,
      cache_creation_input_tokens: written,
      cache_read_input_tokens: read,
      output_tokens,
    } = usage ?? {};
    this.#turnUsage.push({
      inputTokens: typeof input === 'number' ? input + (written ?? 0) + (read ?? 0) : null,
      cachedInputTokens: read ?? null,
      outputTokens: output_tokens ?? null,
      costUsd: null,
      evidence: cite(at, 'usage'),
    });
    if (typeof cost !== 'number') return;
    // A total that falls has started again, as it does where a build does not carry it over a resume.
    const { sessionId } = this.#facts;
    const earlier = this.#costs.get(sessionId) ?? 0;
    if (cost < earlier) this.#costs.set(`${sessionId} until line ${at.line}`, earlier);
    this.#costs.set(sessionId, cost);
  }
}
