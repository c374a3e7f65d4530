import { hash } from 'node:crypto';
import { beginCall, type Call, type CallRequest, dropOpaqueCall, refuseCall, settleCall } from './calls.ts';
import { ENDED_ON_A_CALL, failure, findSandboxFailure, usualReasons } from './endings.ts';
import type { AgentEvent, CallDetails, EventOf, WriteDetails } from './events.ts';
import { type Ending, type Evidence, type Facts, sumUsage, type Usage, type Write } from './facts.ts';
import { noteFlaw, noteGap, noteSession } from './flaws.ts';
import { describeCall, isReading, type Tools } from './tools.ts';
import { holdsPath } from './workspace.ts';

const withinTurn = new Set<AgentEvent['type']>(['call', 'result', 'message', 'end']);

/** Adds events up into facts, the same way for every agent: it pairs calls, follows turns and totals usage. */
export class Fold {
  readonly #facts: Facts;
  readonly #tools: Tools;
  #calls = new Map<string | undefined, Call>();
  /** Results that were written before their call. */
  readonly #early = new Map<string | undefined, [EventOf<'result'>, Evidence]>();
  readonly #usage = new Set<Usage>();
  /** The latest running total of each session. */
  readonly #totals = new Map<string | null, Usage>();
  readonly #runningSubagents = new Set<string>();
  readonly #writtenPaths = new Set<string | null>();
  /** The length of each written file before its first write. */
  readonly #originalLengths = new Set<number>();
  /** What the model did last in this turn. */
  #lastAct: 'call' | 'message' | undefined;
  #hasActed = false;
  #hasStarted = false;
  #countsSubagents = false;
  #openTurns = 0;
  #hasPlaceholders = false;
  #warning: EventOf<'warning'> | undefined;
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
    else if (event.type === 'warning') this.#warning = event;
    else if (event.type === 'fingerprint') facts.fingerprints.push({ value: event.value, evidence });
    else if (event.type === 'gap') noteGap(facts, event.message, evidence);
    else noteFlaw(facts, { id: event.id, message: event.message, doubts: event.doubts, evidence });
    this.#previous = event.type;
  }

  /** The error after which the model has done nothing more. */
  get lastError(): EventOf<'warning'> | undefined {
    return this.#warning;
  }

  finish(): void {
    const facts = this.#facts;
    this.#giveUpOnEarlyResults();
    facts.usage = this.#totalUsage();
    if (this.#openTurns > 0 || facts.ending.state === 'unknown') {
      const { message, cause } = this.#warning ?? {};
      facts.ending = { state: 'cut-off', ...(cause && { cause }) };
      if (message) facts.ending.reason = `The output ends inside a turn, after: ${message}`;
    }
    // What the agent said in a turn that never reached its end was a remark on the way.
    if (facts.ending.state === 'cut-off' || facts.ending.cause === 'no-reply') facts.message = null;
    if (facts.ending.state === 'completed' && this.#runningSubagents.size > 0)
      facts.ending = { state: 'cut-off', reason: 'The run ended before a subagent was seen to finish.' };
    // A retry is safe only if nothing was attempted, which an output that hides calls cannot prove.
    if (facts.hidesCalls && facts.ending.serviceFailed) facts.ending.serviceFailed = false;
  }

  #totalUsage() {
    const usage = sumUsage(this.#usage);
    if (!usage) return null;
    const hasHiddenSubagent = this.#facts.opaqueCalls.some(({ name }) => this.#tools[name]?.kind === 'subagent');
    if (this.#hasPlaceholders || (hasHiddenSubagent && !this.#countsSubagents)) usage.isPartial = true;
    // Agents print zeros where the model's service gave no counts.
    const isUncounted = this.#hasActed && usage.inputTokens === 0 && !usage.outputTokens;
    if (!isUncounted) return usage;
    return { ...usage, inputTokens: null, cachedInputTokens: null, outputTokens: null, costUsd: usage.costUsd || null };
  }

  #giveUpOnEarlyResults() {
    for (const [, evidence] of this.#early.values())
      noteGap(this.#facts, 'A tool result answers no call in the log.', evidence);
    this.#early.clear();
  }

  #session({ id, model, version, workspace }: EventOf<'session'>, evidence: Evidence) {
    const facts = this.#facts;
    if (id && id !== facts.sessionId) this.#runningSubagents.clear();
    if (id) noteSession(facts, id, evidence);
    facts.model = model ?? facts.model;
    facts.version = version ?? facts.version;
    facts.workspace ??= workspace ?? null;
  }

  #start({ overlaps, goesOn }: EventOf<'start'>, evidence: Evidence) {
    this.#hasStarted = true;
    if (overlaps) return void this.#openTurns++;
    if (this.#openTurns > 0) noteGap(this.#facts, 'An earlier turn in this log was cut off.', evidence);
    this.#openTurns = 1;
    if (!goesOn) this.#giveUpOnEarlyResults();
    this.#lastAct = undefined;
    this.#warning = undefined;
    this.#facts.ending = { state: 'cut-off' };
    this.#facts.message = null;
  }

  #end(event: EventOf<'end'>, evidence: Evidence) {
    this.#openTurns = Math.max(this.#openTurns - 1, 0);
    this.#facts.ending = this.#endingOf(event, evidence);
  }

  #endingOf({ state, reason: said, cause, status, needsMessage }: EventOf<'end'>, evidence: Evidence): Ending {
    const warning = this.#warning;
    const usual = cause && usualReasons[cause];
    if (state === 'failed') {
      const reason = said || warning?.message || usual || 'The run failed.';
      return failure(reason, evidence, status, cause ?? warning?.cause);
    }
    if (state === 'completed' && needsMessage && this.#lastAct !== 'message') {
      const missing = this.#lastAct ? ENDED_ON_A_CALL : usualReasons['no-reply'];
      const reason = warning ? `${missing} ${warning.message}` : missing;
      return failure(reason, evidence, null, warning?.cause ?? (this.#lastAct ? undefined : 'no-reply'));
    }
    const reason = said || usual;
    return { state, ...(reason && { reason }), ...(cause && { cause }), evidence };
  }

  #noteAct(act: 'call' | 'message') {
    this.#lastAct = act;
    this.#hasActed = true;
    this.#warning = undefined;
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
    if (text.trim()) this.#noteAct('message');
    if (isDelta && this.#previous === 'message' && facts.message) facts.message.text += text;
    else facts.message = { text, evidence };
  }

  #begin({ name = '', input, files }: CallDetails, evidence: Evidence) {
    const request: CallRequest = files ? { name, files } : describeCall(this.#tools, name, input);
    const ownFiles = this.#tools[name]?.ownFiles;
    const isOwn = (path: string) => ownFiles?.test(path) && !holdsPath(this.#facts.workspace, path);
    if (ownFiles && request.files) request.files = request.files.filter(({ path }) => !path || !isOwn(path));
    return beginCall(this.#facts, request, evidence, evidence.field);
  }

  #call(event: EventOf<'call'>, evidence: Evidence) {
    this.#noteActor(event.parent);
    if (!event.parent) this.#noteAct('call');
    const call = this.#begin(event, evidence);
    if (event.id === undefined) return;
    const { isUnseen, refusal } = this.#calls.get(event.id) ?? {};
    this.#calls.set(event.id, call);
    if (isUnseen && refusal) refuseCall(this.#facts, call, refusal, refusal);
    const early = this.#early.size > 0 && this.#early.get(event.id);
    if (early && this.#early.delete(event.id)) this.#result(...early);
  }

  #result(event: EventOf<'result'>, evidence: Evidence) {
    const call = this.#calls.get(event.id) ?? (event.name && this.#begin(event, evidence));
    if (!call) return void this.#early.set(event.id, [event, evidence]);
    // A long-lived Map keeps the memory of deleted entries, so an emptied Map is replaced.
    if (event.name && this.#calls.delete(event.id) && this.#calls.size === 0) this.#calls = new Map();
    if (call.refusal) return;
    if (event.ok && isReading(this.#tools, call.name)) this.#facts.reads++;
    settleCall(call, event.ok === null ? 'unknown' : event.ok ? 'done' : 'failed', evidence);
    if (event.ok === false && event.wroteNothing) for (const write of call.writes ?? []) write.outcome = 'failed';
    const message = event.ok === false && event.output && findSandboxFailure(event.output);
    if (message) noteFlaw(this.#facts, { id: 'sandbox-failed', message, doubts: [], evidence });
    if (call.command) call.command.exitCode = event.exitCode ?? null;
    if (event.ok && event.describeWrite)
      for (const write of call.writes ?? []) this.#describe(write, event.describeWrite());
  }

  /** Only a file's first content, and later content of the same length, can show that an edit was undone. */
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
    const call: Call =
      this.#calls.get(event.id) ??
      (event.name ? this.#begin(event, evidence) : { name: 'A call', subject: event.subject, isUnseen: true });
    if (event.id !== undefined) this.#calls.set(event.id, call);
    if (call.refusal) return;
    const { by, ambiguous } = event;
    refuseCall(this.#facts, call, { reason: event.reason ?? `${call.name} was denied`, by, ambiguous, evidence });
    if (call.command) call.command.exitCode = event.exitCode ?? null;
  }

  #count(event: EventOf<'usage'>, evidence: Evidence) {
    const { inputTokens = null, cachedInputTokens = null, outputTokens = null, costUsd = null } = event;
    const usage = { inputTokens, cachedInputTokens, outputTokens, costUsd, evidence };
    this.#usage.add(usage);
    this.#countsSubagents = event.withSubagents === true;
    this.#hasPlaceholders ||= event.isPartial === true;
    if (!event.isTotal) return;
    const earlier = this.#totals.get(this.#facts.sessionId);
    // A total that falls has started again, as it does where a build does not carry it over a resume.
    if (earlier && sizeOf(usage) >= sizeOf(earlier)) this.#usage.delete(earlier);
    this.#totals.set(this.#facts.sessionId, usage);
  }
}

const sizeOf = ({ costUsd, inputTokens }: Usage) => inputTokens ?? costUsd ?? 0;
