import type { Field } from '../model/grading/fields.ts';
import type { SignalFields } from '../model/judging/signals.ts';
import type { MeasuredAgent } from '../model/schemas/features.ts';
import type { ToolCall } from '../model/schemas/record.ts';
import type { FileStep } from '../model/schemas/scenario.ts';
import type { Client } from './client.ts';
import type { Description } from './described/schema.ts';
import type { Connecting, Launching } from './launching.ts';
import type { Reading } from './reading.ts';
import type { Rehearsing } from './rehearsing.ts';
import type { SessionFiles } from './sessions.ts';

export * from './launching.ts';
export type { CaptureNotes, Emit, Reader, Reading } from './reading.ts';
export type { ToolCall };

/** All that is particular to one agent CLI. */
export interface Adapter extends Launching {
  /** What users type. */
  name: string;
  title?: string;
  /** The program's name on PATH and in its package. */
  bin: string;
  /** Output formats by name, the default first. */
  formats: Record<string, OutputFormat>;
  /** Formats that the agent has and that we cannot run, each with a sentence on why. */
  unavailable?: Record<string, string> | undefined;
  /** Globs for the files that the agent, or its CI action, changes by itself. Only an edit tool makes them work. */
  housekeeping?: string[];
  /** Globs for the files and folders that hold its hooks, from the top of a project or of a home. */
  hookFiles?: string[];
  /** On a pull request, its CI action moves its housekeeping files to this folder, and puts back the base branch's. */
  movesSettingsTo?: string;
  /** What is on record about its releases. */
  measured?(): MeasuredAgent | undefined;
  script: Script;
  /** Where its settings are, and what must not reach a rehearsal. Without it, the usual names are tried. */
  rehearsal?: Rehearsing;
  /** The data that it was made from, if it is not code. */
  description?: Description | undefined;
  /** It prints the events of another agent, and only some of them show that they are its own. */
  forkOf?: { name: string; isOwn(event: unknown): boolean };
  /** Reads every format that has no reading of its own. */
  reading?: Reading;
}

/** An adapter that reads logs and cannot start the agent. */
export type LogAdapter = Pick<Adapter, 'name' | 'title' | 'formats' | 'housekeeping' | 'reading'>;

export interface OutputFormat {
  /** The field that answers each signal, or null where the format has none. Needed with `reading`. */
  signals?: SignalFields;
  /** For a format that the adapter's own `reading` does not read. */
  reading?: Reading;
  /** For the format `session`, which `sessionFormat` makes. */
  files?: SessionFiles;
  /** For a two-way interface, such as `acp`, in which we are the client. */
  client?: Client;
  /** Raw fields that people gate on, for the audit to grade. */
  fields?: Field[];
  /** A shell line that prints the final message from a file named `stdout`. */
  messageLine?: string;
  /** Set where this format is the last matching event of another, so that one run shows both. */
  lastEventOf?: { format: string; matches(event: unknown): boolean };
}

export interface ScriptContext {
  /** The names of the tools that the agent offered the model. */
  tools: string[];
  cwd: string;
  exists(path: string): boolean;
}

type Play<Step> = (step: Step, context: ScriptContext) => ToolCall[];
type PlayFile<Op> = Play<Extract<FileStep, { op: Op }>>;

export interface Script extends Connecting, Steps {}

/** Each step as the agent's tool calls. Paths are absolute. A step with no calls makes its scenario not applicable. */
export interface Steps {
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
  /** The call that hands in the final message, for an agent that goes on until it is made. */
  close?: Play<{ text: string }>;
  /** Tells the main turn by the tools on offer or the request's text, for an agent whose side requests offer tools too. */
  isMainTurn?(offered: string[], body?: string): boolean;
}
