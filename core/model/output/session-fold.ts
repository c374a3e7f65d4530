import { posix } from 'node:path';
import { compareText } from '../../base/lists.ts';
import { clipCopy } from '../../base/text.ts';
import { findMentions } from '../judging/mentions.ts';
import { signalNames } from '../names.ts';
import { CopyFilter } from './copies.ts';
import { usualReasons } from './endings.ts';
import type { AgentEvent, EventOf } from './events.ts';
import type { Evidence, Facts } from './facts.ts';
import { Fold } from './fold.ts';
import type { Tools } from './tools.ts';
import { WorkspaceTracker } from './workspace.ts';

/** What the reader of a session file reports to. */
export interface SessionSink {
  line: number;
  /** The time of the current row, as ISO 8601 in UTC. The reader keeps it up to date. */
  time: string;
  emit(event: AgentEvent): void;
  /**
   * Says which subagent a call started. If that subagent's file is read too, the call hides nothing. Without `thread`,
   * the call hides nothing if the session has as many subagent files as such calls.
   */
  link(call: string, thread?: string): void;
  /** Whether a row with this key was read before, in this file or in the file that this file is a fork of. */
  isRepeat(key: string): boolean;
  /** Says that the reader has left out a call of this turn, as a copy in a new row. */
  noteCopy(): void;
}

export interface SessionOptions {
  /** What happened before this time is left out. */
  since?: string | undefined;
  /** The keys of the rows that were read in other files. */
  seen?: Set<string> | undefined;
  /** The agent may still be writing to the file. */
  mayGrow?: boolean;
  stream?: Evidence['stream'];
  /** Subagents' files will be read after the main one. */
  hasSubagents?: boolean;
}

interface Timed {
  event: AgentEvent;
  evidence: Evidence;
  time: string;
}

// An agent may wait overnight for an answer.
const LONGEST_SILENCE_MS = 24 * 60 * 60 * 1000;

const ofSubagent = new Set<AgentEvent['type']>(['call', 'result', 'refusal', 'usage', 'gap', 'flaw']);
const declined = {
  state: 'completed',
  cause: undefined,
  needsMessage: false,
  reason: 'The user declined a call, which ended the turn.',
} as const;
const withinTurn = new Set<AgentEvent['type']>(['call', 'message', 'end']);

/**
 * Adds up a session of many turns, with its subagents. Unlike a run's output, a session goes on after a turn that
 * failed or was interrupted, so only the last turn gives the ending.
 */
export class SessionFold {
  readonly facts: Facts;
  readonly #fold: Fold;
  readonly #options: SessionOptions;
  readonly #seen: Set<string>;
  /** Subagents' events that wait for their place in time, the earliest last. */
  readonly #waiting: Timed[] = [];
  /** The main file's events, which wait too if there are subagents. */
  readonly #held: Timed[] = [];
  readonly #filters: CopyFilter[] = [];
  readonly #threads = new Set<string>();
  readonly #links: { call: string; thread: string | undefined }[] = [];
  /** How many writes and commands came before each prompt. */
  readonly #prompts: { writes: number; commands: number }[] = [];
  readonly #workspace = new WorkspaceTracker();
  #session: EventOf<'session'> = { type: 'session' };
  #wasDeclined = false;
  #state: 'unstarted' | 'open' | 'closed' = 'unstarted';

  constructor(facts: Facts, tools: Tools, options: SessionOptions = {}) {
    this.facts = facts;
    this.#fold = new Fold(facts, tools);
    this.#options = options;
    this.#seen = options.seen ?? new Set();
  }

  /** Subagents' files are read after the main one, since they may repeat its rows. */
  openSubagent(thread: string, fileName: string): SessionSink {
    this.#threads.add(thread);
    return this.#open(`${thread} `, (event, evidence, time) => {
      if (!ofSubagent.has(event.type)) return;
      const own = { ...event, ...('id' in event && event.type !== 'flaw' && { id: `${thread} ${event.id}` }) };
      this.#waiting.push({
        event: (event.type === 'call' ? { ...own, parent: thread } : own) as AgentEvent,
        evidence: { ...evidence, field: `${evidence.field}, in ${fileName}` },
        time,
      });
    });
  }

  openMain(): SessionSink {
    return this.#open('', (event, evidence, time) => {
      if (this.#options.hasSubagents) this.#held.push({ event, evidence, time });
      else this.#add(event, evidence, time);
    });
  }

  /** `isWhole` is false if the main file ends in the middle of a row. */
  finish(isWhole = true): void {
    const evidence = this.#cite(1, 'session');
    for (const filter of this.#filters) filter.endTurn();
    this.#waiting.sort((a, b) => compareText(a.time, b.time)).reverse();
    const subagentTime = this.#waiting[0]?.time;
    for (const { event, evidence, time } of this.#held) this.#add(event, evidence, time);
    this.#catchUp();
    for (const { call, thread } of this.#links)
      if (thread ? this.#threads.has(thread) : this.#threads.size >= this.#links.length)
        this.#fold.add({ type: 'message', text: '', parent: call }, evidence);
    this.#fold.add(this.#session, evidence);
    this.#fold.finish();
    this.#workspace.place(this.facts.writes);
    // A run that is watched has a workspace of its own.
    if (!this.#options.since) this.facts.workspace = this.#workspace.followWork(this.facts.writes);
    const asked = this.#session.title ?? this.#session.prompt;
    if (asked) this.facts.asked = asked;
    this.#markMended();
    if (this.#state === 'open' || !isWhole) this.#endInsideTurn([this.facts.span?.end, subagentTime]);
    else if (this.#state === 'unstarted') this.facts.ending = { state: 'unknown' };
  }

  /** The file of an agent that was killed looks like that of one at work. Only a long silence tells them apart. */
  #endInsideTurn(lastTimes: (string | undefined)[]) {
    const facts = this.facts;
    const isRecent = lastTimes.some((time = '') => Math.abs(Date.now() - Date.parse(time)) < LONGEST_SILENCE_MS);
    if (isRecent && this.#options.mayGrow) {
      const message = 'The session may still be running: its last turn has no end yet.';
      facts.ending = { state: 'unknown' };
      facts.flaws.push({ id: 'still-running', message, doubts: signalNames });
    } else {
      const error = this.#state === 'open' ? this.#fold.lastError : undefined;
      const cause = error ? error.cause : 'closed';
      const reason =
        cause === 'user' || cause === 'closed'
          ? usualReasons[cause]
          : `The session ends on an error: ${error?.message}`;
      facts.ending = { state: 'cut-off', reason, ...(cause && { cause }) };
    }
  }

  #open(prefix: string, take: (event: AgentEvent, evidence: Evidence, time: string) => void): SessionSink {
    const { since = '' } = this.#options;
    const filter = new CopyFilter((event, line, time) => {
      if (time >= since || event.type === 'session')
        take(event, this.#cite(event.at?.line ?? line, event.field ?? event.type), time);
    });
    this.#filters.push(filter);
    const sink: SessionSink = {
      line: 1,
      time: '',
      emit: (event) => filter.add(event, sink.line, sink.time),
      link: (call, thread) => void this.#links.push({ call: prefix + call, thread }),
      noteCopy: () => {
        filter.isCopiedTurn = true;
      },
      isRepeat: (key) => this.#seen.size === this.#seen.add(key).size,
    };
    return sink;
  }

  #cite(line: number, field: string): Evidence {
    return { stream: this.#options.stream ?? 'session', line, field };
  }

  /** A resumed session may go on under a new id, and is still one session. */
  #describe({ id, model, version, workspace, title, prompt }: EventOf<'session'>) {
    const known = this.#session;
    known.id = id ?? known.id;
    known.model = model ?? known.model;
    known.version = version ?? known.version;
    known.title = firstLineOf(title) ?? known.title;
    known.prompt ??= firstLineOf(prompt);
    if (!workspace) return;
    this.#workspace.enter(workspace, this.facts.writes.length);
    this.facts.workspace = this.#workspace.root;
  }

  #add(event: AgentEvent, evidence: Evidence, time: string) {
    if (event.type === 'session') return this.#describe(event);
    if (this.#state !== 'unstarted') this.#catchUp(time);
    const { span } = this.facts;
    // Counts of tokens may have waited for the end of their turn.
    if (time && !(event.type === 'usage' && span && time < span.end))
      this.facts.span = { start: span?.start ?? time, end: time };
    const { writes, commands } = this.facts;
    if (event.type === 'start') {
      if (this.#state === 'open') this.#fold.add({ type: 'end', state: 'cut-off' }, evidence);
      this.#prompts.push({ writes: writes.length, commands: commands.length });
      this.#state = 'open';
    } else if (this.#state !== 'open' && withinTurn.has(event.type) && !('parent' in event && event.parent)) {
      // A retry, a slash command or a finished background task sets the agent going with no prompt.
      if (event.type !== 'end' || this.#state === 'unstarted')
        this.#fold.add({ type: 'start', goesOn: true }, evidence);
      this.#state = 'open';
    }
    if (event.type === 'end') this.#state = 'closed';
    this.#fold.add(event.type === 'end' && this.#endsOnDecline(event) ? { ...event, ...declined } : event, evidence);
    if (event.type === 'refusal') this.#wasDeclined = event.by === 'user';
    else if (event.type === 'start' || event.type === 'call') this.#wasDeclined = false;
  }

  /** Several agents end the turn when a call is declined, and file that as an interruption. No work was cut short. */
  #endsOnDecline({ cause }: EventOf<'end'>) {
    const ofTurn = this.facts.writes.slice(this.#prompts.at(-1)?.writes);
    return cause === 'user' && this.#wasDeclined && !ofTurn.some(({ outcome }) => outcome === 'landed');
  }

  #catchUp(time?: string) {
    const isDue = (next?: Timed) => next && (time === undefined || next.time < time);
    while (isDue(this.#waiting.at(-1))) {
      const { event, evidence } = this.#waiting.pop() as Timed;
      this.#fold.add(event, evidence);
    }
  }

  /** A blocked write no longer makes the session incomplete once a later turn lands a write, or names it in a command. */
  #markMended() {
    const { writes, commands } = this.facts;
    const lastLanded = writes.findLastIndex(({ outcome }) => outcome === 'landed');
    for (const [index, write] of writes.entries()) {
      const next = ['refused', 'partial'].includes(write.outcome) && this.#prompts.find((at) => at.writes > index);
      if (!next) continue;
      const name = posix.basename(write.path ?? '');
      const later = () =>
        commands
          .slice(next.commands)
          .flatMap(({ outcome, command }) => (outcome === 'ran' && command.includes(name) ? command : []));
      if (lastLanded >= next.writes || findMentions(later())(write.path ?? '')) write.mended = true;
    }
  }
}

const LONGEST_ASKED = 1000;

function firstLineOf(text: string | null | undefined) {
  const line = text && /\S.*/.exec(text)?.[0].trimEnd();
  // A copy, since a slice would keep the whole prompt in memory.
  return line ? Buffer.from(clipCopy(line, LONGEST_ASKED)).toString() : undefined;
}
