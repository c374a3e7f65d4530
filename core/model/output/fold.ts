import { hash } from 'node:crypto';
import { beginCall, type Call, dropOpaqueCall, refuseCall, settleCall } from './calls.ts';
import { ENDED_ON_A_CALL, failure, findSandboxFailure } from './endings.ts';
import type { AgentEvent, CallDetails, EventOf, WriteDetails } from './events.ts';
import { type Evidence, type Facts, sumUsage, type Usage, type Write } from './facts.ts';
import { noteFlaw, noteGap, noteSession } from './flaws.ts';
import { describeCall, type Tools } from './tools.ts';

const withinTurn = new Set<AgentEvent['type']>(['call', 'result', 'message', 'end']);

/** Adds events up into facts, the same way for every agent: it pairs calls, follows turns and totals usage. */
export class Fold {
  readonly #facts: Facts;
  readonly #tools: Tools;
  #calls = new Map<string | undefined, Call>();
  readonly #usage = new Set<Usage>();
  /** The latest running total of each session. */
  readonly #totals = new Map<string | null, Usage>();
  readonly #runningSubagents = new Set<string>();
  readonly #writtenPaths = new Set<string | null>();
  /** The lengths that those files had before their first write. */
  readonly #originalLengths = new Set<number>();
  #isAfterCall = false;
  #hasStarted = false;
  #countsSubagents = false;
  #openTurns = 0;
  #warning: string | undefined;
  #previous: AgentEvent['type'] | undefined;

  constructor(facts: Facts, tools: Tools) {
    this.#facts = facts;
    this.#tools = tools;
  }

  add(event: AgentEvent, evidence: Evidence): void {
    const facts = this.#facts;
    if (!this.#hasStarted && withinTurn.has(event.type)) noteGap(facts, 'The start of the log is missing.', evidence);
    if (event.type === 'call') this.#call(event, evidence);
    else if (event.type === 'result') this.#result(event, evidence);
    else if (event.type === 'refusal') this.#refusal(event, evidence);
    else if (event.type === 'message') this.#message(event, evidence);
    else if (event.type === 'subagent') this.#runningSubagents[event.isRunning ? 'add' : 'delete'](event.id);
    else if (event.type === 'session') this.#session(event, evidence);
    else if (event.type === 'start') this.#start(event, evidence);
    else if (event.type === 'end') this.#end(event, evidence);
    else if (event.type === 'usage') this.#count(event, evidence);
    else if (event.type === 'warning') this.#warning = event.message;
    else if (event.type === 'fingerprint') facts.fingerprints.push({ value: event.value, evidence });
    else if (event.type === 'gap') noteGap(facts, event.message, evidence);
    else noteFlaw(facts, { id: event.id, message: event.message, doubts: event.doubts, evidence });
    this.#previous = event.type;
  }

  finish(): void {
    const facts = this.#facts;
    facts.usage = sumUsage(this.#usage);
    const hasHiddenSubagent = facts.opaqueCalls.some(({ name }) => this.#tools[name]?.kind === 'subagent');
    if (facts.usage && hasHiddenSubagent && !this.#countsSubagents) facts.usage.isPartial = true;
    if (this.#openTurns > 0 || facts.ending.state === 'unknown') {
      facts.ending = { state: 'cut-off' };
      if (this.#warning) facts.ending.reason = `The output ends inside a turn, after: ${this.#warning}`;
    }
    if (facts.ending.state === 'completed' && this.#runningSubagents.size > 0)
      facts.ending = { state: 'cut-off', reason: 'The run ended before a subagent was seen to finish.' };
    // A retry is safe only if nothing was attempted, which an output that hides calls cannot prove.
    if (facts.hidesCalls && facts.ending.serviceFailed) facts.ending.serviceFailed = false;
  }

  #session({ id, model, version, workspace }: EventOf<'session'>, evidence: Evidence) {
    const facts = this.#facts;
    if (id && id !== facts.sessionId) this.#runningSubagents.clear();
    if (id) noteSession(facts, id, evidence);
    facts.model = model ?? facts.model;
    facts.version = version ?? facts.version;
    facts.workspace ??= workspace ?? null;
  }

  #start({ overlaps }: EventOf<'start'>, evidence: Evidence) {
    this.#hasStarted = true;
    if (overlaps) return void this.#openTurns++;
    if (this.#openTurns > 0) noteGap(this.#facts, 'An earlier turn in this log was cut off.', evidence);
    this.#openTurns = 1;
    this.#isAfterCall = false;
    this.#warning = undefined;
    this.#facts.ending = { state: 'cut-off' };
    this.#facts.message = null;
  }

  #end({ state, reason, status, needsMessage }: EventOf<'end'>, evidence: Evidence) {
    const facts = this.#facts;
    this.#openTurns = Math.max(this.#openTurns - 1, 0);
    if (state === 'failed') facts.ending = failure(reason ?? this.#warning ?? 'The run failed.', evidence, status);
    else if (needsMessage && this.#isAfterCall) facts.ending = failure(ENDED_ON_A_CALL, evidence);
    else facts.ending = { state, ...(reason && { reason }), evidence };
  }

  /** A subagent that shows its own events hides nothing. The main agent, by acting, shows that its turn is open. */
  #noteActor(parent: string | null | undefined) {
    const subagent = parent && this.#calls.get(parent);
    if (subagent) dropOpaqueCall(this.#facts, subagent);
    if (!parent && this.#facts.ending.state !== 'failed') this.#openTurns ||= 1;
  }

  #message({ text, isDelta, parent }: EventOf<'message'>, evidence: Evidence) {
    const facts = this.#facts;
    this.#noteActor(parent);
    if (parent) return;
    if (text.trim()) this.#isAfterCall = false;
    if (isDelta && this.#previous === 'message' && facts.message) facts.message.text += text;
    else facts.message = { text, evidence };
  }

  #begin({ name = '', input, files }: CallDetails, evidence: Evidence) {
    const request = files ? { name, files } : describeCall(this.#tools, name, input);
    return beginCall(this.#facts, request, evidence, evidence.field);
  }

  #call(event: EventOf<'call'>, evidence: Evidence) {
    this.#noteActor(event.parent);
    if (!event.parent) this.#isAfterCall = true;
    const call = this.#begin(event, evidence);
    if (event.id !== undefined) this.#calls.set(event.id, call);
  }

  #result(event: EventOf<'result'>, evidence: Evidence) {
    const call = this.#calls.get(event.id) ?? (event.name && this.#begin(event, evidence));
    if (!call) return noteGap(this.#facts, 'A tool result answers no call in the log.', evidence);
    // A Map that lives long holds on to what it has dropped, so an emptied one is replaced.
    if (event.name && this.#calls.delete(event.id) && this.#calls.size === 0) this.#calls = new Map();
    if (call.isRefused) return;
    settleCall(call, event.ok === null ? 'unknown' : event.ok ? 'done' : 'failed', evidence);
    if (event.ok === false && event.wroteNothing) for (const write of call.writes ?? []) write.outcome = 'failed';
    const message = event.ok === false && event.output && findSandboxFailure(event.output);
    if (message) noteFlaw(this.#facts, { id: 'sandbox-failed', message, doubts: [], evidence });
    if (call.command) call.command.exitCode = event.exitCode ?? null;
    if (event.ok && event.describeWrite)
      for (const write of call.writes ?? []) this.#describe(write, event.describeWrite());
  }

  /** Only a file's first content, and a later one of the same length, can show that an edit was undone. */
  #describe(write: Write, { kind = write.kind, outcome = write.outcome, before, after }: WriteDetails) {
    write.kind = kind;
    write.outcome = outcome;
    if (before !== undefined && !this.#writtenPaths.has(write.path)) {
      this.#writtenPaths.add(write.path);
      this.#originalLengths.add(before.length);
      write.before = hash('sha1', before);
    }
    if (after !== undefined && this.#originalLengths.has(after.length)) write.after = hash('sha1', after);
  }

  #refusal(event: EventOf<'refusal'>, evidence: Evidence) {
    const call =
      this.#calls.get(event.id) ??
      (event.name ? this.#begin(event, evidence) : { name: 'A call', subject: event.subject });
    if (event.id !== undefined) this.#calls.set(event.id, call);
    if (call.isRefused) return;
    const { by, ambiguous } = event;
    refuseCall(this.#facts, call, { reason: event.reason ?? `${call.name} was denied`, by, ambiguous, evidence });
    if (call.command) call.command.exitCode = event.exitCode ?? null;
  }

  #count(event: EventOf<'usage'>, evidence: Evidence) {
    const { inputTokens = null, cachedInputTokens = null, outputTokens = null, costUsd = null } = event;
    const usage = { inputTokens, cachedInputTokens, outputTokens, costUsd, evidence };
    this.#usage.add(usage);
    this.#countsSubagents = event.withSubagents === true;
    if (!event.isTotal) return;
    const earlier = this.#totals.get(this.#facts.sessionId);
    // A total that falls has started again, as it does where a build does not carry it over a resume.
    if (earlier && sizeOf(usage) >= sizeOf(earlier)) this.#usage.delete(earlier);
    this.#totals.set(this.#facts.sessionId, usage);
  }
}

const sizeOf = ({ costUsd, inputTokens }: Usage) => inputTokens ?? costUsd ?? 0;
