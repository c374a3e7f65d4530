import type { Reader, Reading } from '../../core/agent/types.ts';
import { beginCall, type Call, refuseCall, settleCall } from '../../core/model/calls.ts';
import { cite, type Evidence, type Facts, type LogPosition, type Usage } from '../../core/model/facts.ts';
import { failure, noteFlaw, noteGap, noteSession, openTurn, sumUsage } from '../../core/model/turns.ts';
import { isRefusal, toRequest } from './tools.ts';
import * as wire from './wire.ts';

export const reading: Reading = {
  jsonFlags: '--output-format stream-json',
  recognise: (value) =>
    ['init', 'tool_use'].includes(wire.parseEvent(value)?.type ?? '') || Boolean(wire.parseSummary(value)),
  bulk: { event: '{"type":"tool_result"', leads: ['"output":"'] },
  read: (facts) => new GeminiReader(facts),
};

const notice = /^(?:YOLO mode is enabled|Ripgrep is not available|Loaded cached credentials|Warning: 256-color)/;

class GeminiReader implements Reader {
  readonly #facts: Facts;
  readonly #calls = new Map<string, Call>();
  readonly #usage: Usage[] = [];
  /** The `json` format counts failed calls, and only stderr says which were refused. */
  readonly #counted: Call[] = [];
  readonly #toldRefusals: { name: string; reason: string; evidence: Evidence }[] = [];
  #isSpeaking = false;
  #lastError: string | undefined;

  constructor(facts: Facts) {
    this.#facts = facts;
  }

  event = (value: unknown, at: LogPosition) => {
    const event = wire.parseEvent(value);
    const summary = event ? undefined : wire.parseSummary(value);
    if (event) this.#stream(event, at);
    if (summary) this.#summary(summary, at);
    return Boolean(event ?? summary);
  };

  text = (text: string, at: LogPosition) => {
    const [, name, reason = ''] = /^Error executing tool (\S+): (.*)/.exec(text) ?? [];
    if (name && isRefusal(name, reason))
      this.#toldRefusals.push({ name, reason, evidence: cite(at, 'Error executing tool') });
    return name !== undefined || notice.test(text);
  };

  end = ({ hasStderr }: { hasStderr: boolean }) => {
    const facts = this.#facts;
    facts.usage = sumUsage(this.#usage);
    if (facts.format !== 'json') return;
    if (!hasStderr && this.#counted.length > 0) {
      const message = 'A tool call failed, and only stderr, which was not given, tells a refusal from a failure.';
      noteFlaw(facts, { id: 'missing-stderr', message, doubts: ['refused'] });
    }
    for (const { name, reason, evidence } of this.#toldRefusals) {
      const index = this.#counted.findIndex((call) => call.name === name);
      const [call = { name }] = index === -1 ? [] : this.#counted.splice(index, 1);
      refuseCall(facts, call, reason, evidence);
    }
  };

  #stream(event: wire.Event, at: LogPosition) {
    const facts = this.#facts;
    const evidence = cite(at, event.type);
    if (facts.format === null && event.type !== 'init') noteGap(facts, 'The start of the log is missing.', evidence);
    facts.format = 'stream-json';
    const wasSpeaking = this.#isSpeaking;
    this.#isSpeaking = event.type === 'message' && event.role === 'assistant';
    if (event.type !== 'init' && event.type !== 'error') facts.ending = { state: 'cut-off' };

    switch (event.type) {
      case 'init':
        noteSession(facts, event.session_id, evidence);
        openTurn(facts, evidence);
        facts.model = event.model;
        break;
      case 'message':
        if (!this.#isSpeaking) break;
        if (wasSpeaking && event.delta && facts.message) facts.message.text += event.content;
        else facts.message = { text: event.content, evidence };
        break;
      case 'tool_use':
        this.#calls.set(event.tool_id, beginCall(facts, toRequest(event.tool_name, event.parameters), at, event.type));
        break;
      case 'tool_result': {
        const call = this.#calls.get(event.tool_id);
        if (!call) noteGap(facts, 'A tool result answers no call in the log.', evidence);
        else if (event.error && isRefusal(call.name, event.error.message, event.error.type))
          refuseCall(facts, call, event.error.message, evidence);
        else settleCall(call, event.status === 'success' ? 'done' : 'failed', evidence);
        break;
      }
      case 'error':
        this.#lastError = event.message;
        break;
      case 'result': {
        const { status, error, stats } = event;
        facts.ending =
          status === 'success'
            ? { state: 'completed', evidence }
            : failure(error?.message ?? this.#lastError ?? status, evidence);
        if (stats) this.#count(stats.input_tokens, stats.cached, stats.output_tokens, at);
      }
    }
  }

  #summary({ session_id, response, error, stats }: wire.Summary, at: LogPosition) {
    const facts = this.#facts;
    const evidence = cite(at, 'stats.tools.byName');
    facts.format = 'json';
    if (session_id) noteSession(facts, session_id, cite(at, 'session_id'));
    facts.ending = error
      ? failure(error.message, cite(at, 'error'))
      : { state: 'completed', evidence: cite(at, 'response') };
    facts.message = response ? { text: response, evidence: cite(at, 'response') } : null;
    if (!stats) {
      facts.ending.serviceFailed = false;
      return noteGap(facts, 'The error came without stats, so what ran before it is not known.', cite(at, 'error'));
    }
    for (const [model, { tokens }] of Object.entries(stats.models)) {
      facts.model = model;
      this.#count(tokens.prompt, tokens.cached, tokens.candidates, at);
    }
    for (const [name, { success, fail, decisions }] of Object.entries(stats.tools.byName)) {
      for (let index = 0; index < success + fail; index++) {
        const call = beginCall(facts, toRequest(name), at, evidence.field);
        settleCall(call, index < success ? 'done' : 'failed', evidence);
        if (index >= success + fail - Math.min(decisions?.reject ?? 0, fail))
          refuseCall(facts, call, `${name} was rejected`, evidence);
        else if (index >= success) this.#counted.push(call);
      }
    }
  }

  #count(input: Count, cached: Count, output: Count, at: LogPosition) {
    const tokens = { inputTokens: input ?? null, cachedInputTokens: cached ?? null, outputTokens: output ?? null };
    this.#usage.push({ ...tokens, costUsd: null, evidence: cite(at, 'stats') });
  }
}

type Count = number | null | undefined;
