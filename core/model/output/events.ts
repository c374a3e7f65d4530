import type { Files } from './calls.ts';
import type { Ending, EndingCause, Flaw, LogPosition, UsageFigure, Write } from './facts.ts';
import type { Refuser } from './refusals.ts';

/** What a line of a log says, in no vendor's terms. An adapter emits these, and the fold adds them up. */
export type AgentEvent = Source &
  (
    | SessionDetails
    | Start
    | ToolUse
    | ToolResult
    | Refusal
    | Subagent
    | Message
    | Tokens
    | Fingerprint
    | Warning
    | End
    | Gap
    | Doubt
  );

export type EventOf<Type extends AgentEvent['type']> = Extract<AgentEvent, { type: Type }>;

type Maybe<T> = T | null | undefined;

interface Source {
  /** The vendor's name for what was read. Without it, the `type` of the vendor's event is cited. */
  field?: string;
  /** Where it was read, if not on the current line. */
  at?: LogPosition;
}

interface SessionDetails {
  type: 'session';
  id?: Maybe<string>;
  model?: Maybe<string>;
  version?: Maybe<string>;
  workspace?: Maybe<string>;
  title?: Maybe<string>;
  /** What the user typed. Only the first prompt is kept. */
  prompt?: Maybe<string>;
}

/** A turn begins. It is cut off unless an `end` follows. */
interface Start {
  type: 'start';
  /** The turn before it may still be open, and each will get its own `end`. */
  overlaps?: boolean;
  /** No prompt began it, so it may be the turn before it that goes on. */
  goesOn?: boolean;
}

export interface CallDetails {
  id?: string;
  /** The tool, as the tool table names it. */
  name?: string;
  input?: unknown;
  /** The files that it writes, where its arguments do not say. */
  files?: Files | undefined;
}

interface ToolUse extends CallDetails {
  type: 'call';
  name: string;
  /** The id of the call that started the subagent that made this one. */
  parent?: Maybe<string>;
}

/** The result of the call with this `id`. With a `name`, it needs no `call` before it. */
interface ToolResult extends CallDetails {
  type: 'result';
  /** Null where the output does not say, as for a command that has no exit code. */
  ok: boolean | null;
  /** What a failed call printed. */
  output?: Maybe<string>;
  exitCode?: Maybe<number>;
  /** A patch that failed was turned down whole, before any of its files was touched. */
  wroteNothing?: boolean | undefined;
  /** Asked only if the call is a write that landed, for what the result adds to it. */
  describeWrite?(): WriteDetails;
}

export interface WriteDetails extends Partial<Pick<Write, 'kind' | 'outcome'>> {
  /** The file's whole content before and after the write, by which an undone edit can be seen. */
  before?: string;
  after?: string;
}

/** A policy stopped a call. It may be told more than once, and it overrules the call's result. */
interface Refusal extends CallDetails {
  type: 'refusal';
  reason?: Maybe<string>;
  by?: Refuser | undefined;
  /** What was refused, where there is no call to say it. */
  subject?: string | undefined;
  /** This build gives an OS error the same shape. */
  ambiguous?: boolean | undefined;
  /** For a command that a sandbox stopped on its way. The command may have written before it was stopped. */
  exitCode?: Maybe<number>;
}

/** A run that leaves a subagent running has not completed. */
interface Subagent {
  type: 'subagent';
  id: string;
  isRunning: boolean;
}

/** The last one is the final message. */
interface Message {
  type: 'message';
  text: string;
  /** The text continues the previous message, unless another event came in between. */
  isDelta?: Maybe<boolean>;
  parent?: Maybe<string>;
}

type Tokens = { [Figure in UsageFigure]?: Maybe<number> } & {
  type: 'usage';
  /** The figures are the session's so far, not those of one turn. */
  isTotal?: boolean;
  /** The figures include what subagents used. */
  withSubagents?: boolean;
  /** A figure is a placeholder, and the true one is higher. */
  isPartial?: boolean;
};

/** The agent's own digest of the whole tree. */
interface Fingerprint {
  type: 'fingerprint';
  value: string;
}

/** An error that ends nothing by itself. It explains a turn that then fails or is cut off. */
interface Warning {
  type: 'warning';
  message: string;
  cause?: EndingCause | undefined;
}

interface End {
  type: 'end';
  state: Exclude<Ending['state'], 'unknown'>;
  reason?: Maybe<string>;
  cause?: EndingCause | undefined;
  /** The HTTP status of the model's service, where that failed. */
  status?: Maybe<number>;
  /** The turn has completed only if the agent spoke in it, and after its last tool call. */
  needsMessage?: boolean;
}

/** Part of the log is missing. */
interface Gap {
  type: 'gap';
  message: string;
}

interface Doubt extends Omit<Flaw, 'evidence'> {
  type: 'flaw';
}
