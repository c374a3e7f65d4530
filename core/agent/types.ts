import type { Facts, LogPosition } from '../model/facts.ts';
import type { Field } from '../model/fields.ts';
import type { FileStep } from '../model/scenario.ts';
import type { SignalFields } from '../model/signals.ts';
import type { Connecting, Launching } from './launching.ts';

export * from './launching.ts';

/** All that is particular to one agent CLI. */
export interface Adapter extends Launching {
  /** What users type. */
  name: string;
  title?: string;
  /** The program's name on PATH and in its package. */
  bin: string;
  /** Output formats by name, the default first. */
  formats: Record<string, Format>;
  /** Globs for the files that the agent, or its CI action, changes by itself. Only an edit tool makes them work. */
  housekeeping?: string[];
  script: Script;
  reading?: Reading;
}

export interface Format {
  /** The field that answers each signal, or null where the format has none. Needed with `reading`. */
  signals?: SignalFields;
  /** Raw fields that people gate on, for the audit to grade. */
  fields?: Field[];
  /** A shell line that prints the final message from a file named `stdout`. */
  messageLine?: string;
  /** Set where this format is the last matching event of another, so that one run shows both. */
  lastEventOf?: { format: string; matches(event: unknown): boolean };
}

export interface ToolCall {
  name: string;
  /** Text for a free-form tool, and arguments for any other. */
  input: string | Record<string, unknown>;
  namespace?: string;
}

export interface ScriptContext {
  /** The names of the tools that the agent offered the model. */
  tools: string[];
  exists(path: string): boolean;
}

type Play<Step> = (step: Step, context: ScriptContext) => ToolCall[];
type PlayFile<Op> = Play<Extract<FileStep, { op: Op }>>;

/**
 * How to point the agent at the scripted model, and each step as its tool calls. Paths are absolute.
 * A step that is given no calls makes its scenario not applicable.
 */
export interface Script extends Connecting {
  write: PlayFile<'write'>;
  edit: PlayFile<'edit'>;
  shell: Play<{ command: string }>;
  /** Without these three, the shell does the job. */
  read?: Play<{ path: string }>;
  delete?: PlayFile<'delete'>;
  rename?: PlayFile<'rename'>;
  patch?: Play<{ changes: FileStep[] }>;
  delegate?: Play<{ prompt: string }>;
  /** The calls that hand in structured output, where a final message does not. */
  answer?: Play<{ value: unknown }>;
}

export interface Reading {
  /** Whether this event is proof that the log is this agent's. */
  recognise(event: unknown): boolean;
  /** For an event of an old or look-alike format: what it is, and what to do. */
  reject?(event: unknown): string | undefined;
  /** The flags that make the agent print what we read. */
  jsonFlags: string;
  /**
   * For speed: in lines that start with `event`, `read` needs only the first words of the strings after these leads.
   * Both are as the agent prints them, and the leads are in its order.
   */
  bulk?: { event: string; leads: string[] };
  /** Starts on one log, filling in `facts` as it goes. */
  read(facts: Facts): Reader;
}

export interface Reader {
  /** Returns false for an event that is unknown or of the wrong shape. */
  event(event: unknown, at: LogPosition): boolean;
  /** A line of stderr, or a line of stdout that is no JSON. Returns true if it is known as the agent's stderr. */
  text?(text: string, at: LogPosition): boolean;
  end?(capture: CaptureNotes): void;
}

export interface CaptureNotes {
  hasStderr: boolean;
  exitCode: number | null;
}
