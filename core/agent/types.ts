import type { Facts, Place } from '../model/facts.ts';
import type { Field } from '../model/fields.ts';
import type { Access } from '../model/names.ts';
import type { FileStep } from '../model/scenario.ts';
import type { SignalFields } from '../model/signals.ts';

/** All that is particular to one agent CLI. */
export interface Adapter {
  /** What users type. */
  name: string;
  title?: string;
  /** The program's name on PATH and in its package. */
  bin: string;
  /** Where builds come from, and the one that this adapter was last checked against. */
  npm?: { package: string; verified: string };
  /** Output formats by name, the default first. */
  formats: Record<string, Format>;
  launch(request: LaunchRequest): Launch;
  permissions(request: PermissionRequest): Setup;
  /** The model that a run used, for an agent whose output does not say. */
  findModel?(run: {
    flags: string[];
    env: NodeJS.ProcessEnv;
    sessionId: string | null;
  }): Promise<string | undefined> | string | undefined;
  /** Flags whose value is a file that the CLI writes its own output to. */
  outputFlags?: string[];
  /** Globs for the files that the agent, or its CI action, changes by itself. Only an edit tool makes them work. */
  housekeeping?: string[];
  /** Flags that a command to resume a run must repeat, each with the most values that it takes. */
  resumeFlags?: Record<string, number>;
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

export interface LaunchRequest {
  format: string;
  prompt: string;
  /** Permission, scenario and user flags, in that order. */
  options: string[];
  /** The session to resume, if any. */
  sessionId?: string | undefined;
}

export interface Launch {
  args: string[];
  stdin?: string;
}

export interface PermissionRequest {
  access: Access;
  /** Commands that the agent must be able to run. */
  commands: string[];
  /** Folders outside the workspace that it must be able to write in. */
  folders: string[];
  /** The user's own flags, which win where they set access themselves. */
  flags: string[];
  /** The model is our script, so the shell may be opened wider than for a live one. */
  scripted: boolean;
}

export interface Setup {
  args?: string[];
  env?: Record<string, string>;
  /** Files to write, by path within the throwaway home folder. */
  files?: Record<string, string>;
}

export const protocolNames = ['openai-responses', 'anthropic-messages', 'chat-completions', 'gemini'] as const;
export type ProtocolName = (typeof protocolNames)[number];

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

export interface Connection {
  url: string;
  home: string;
  /** How often the agent should try a failed request again. */
  retries: number;
  maxTurns?: number | undefined;
  withholdTools?: boolean | undefined;
  outputSchema?: { path: string; json: string } | undefined;
}

export const scriptFeatures = ['maxTurns', 'withholdTools', 'outputSchema', 'retries', 'resume'] as const;

type Play<Step> = (step: Step, context: ScriptContext) => ToolCall[];
type PlayFile<Op> = Play<Extract<FileStep, { op: Op }>>;

/**
 * How to point the agent at the scripted model, and each step as its tool calls. Paths are absolute.
 * A step that is given no calls makes its scenario not applicable.
 */
export interface Script {
  protocol: ProtocolName;
  connect(connection: Connection): Setup;
  /** What `connect` and `launch` can arrange. A scenario that needs more is not applicable. */
  features?: (typeof scriptFeatures)[number][];
  /** The statuses that the agent gives up on at once, where it would retry others for minutes. */
  fatalStatuses?: number[];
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
  event(event: unknown, at: Place): boolean;
  /** A line of stderr, or a line of stdout that is no JSON. Returns true if it is known as the agent's stderr. */
  text?(text: string, at: Place): boolean;
  end?(capture: CaptureNotes): void;
}

export interface CaptureNotes {
  hasStderr: boolean;
  exitCode: number | null;
}
