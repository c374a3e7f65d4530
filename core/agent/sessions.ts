import type { Facts } from '../model/output/facts.ts';
import type { SessionSink } from '../model/output/session-fold.ts';
import type { Tools } from '../model/output/tools.ts';
import type { Skim } from './skim.ts';

/** The files that an agent keeps of its sessions, with one JSON row a line. */
export interface SessionFiles {
  /** The folders that hold them, for a user with this environment. */
  folders(env: NodeJS.ProcessEnv): string[];
  /** The paths of the other files that the agent keeps among them. */
  companions?: RegExp;
  /**
   * Where the files of a session's subagents are, relative to the folder of the session's own file. By default that is
   * `{id}`.
   */
  subagentFolder?: string;
  /** The flag or subcommand that opens a session again, given its id. */
  resume?: string;
  tools: Tools;
  /** Whether this row is proof of such a file. */
  recognise(row: unknown): boolean;
  /** Whether a file may begin with this row, though the row does not show whose file it is. */
  mayLead?(row: unknown): boolean;
  /** Whose file this is. Called with each row in turn, until a row gives the answer. */
  identify(row: unknown, path: string): Thread | undefined;
  /** The project's folder, for an agent that keeps it beside the file. It is shown, and decides nothing. */
  findProject?(path: string): string | undefined;
  /** What a record keeps of a row: what `read` needs, and no prompts or instructions. */
  keep(row: unknown): unknown;
  read(sink: SessionSink, facts: Facts): SessionReader;
}

/** A session's own conversation, or that of a subagent, which has a `parent`. */
export interface Thread {
  id: string;
  parent?: string | null | undefined;
}

export interface SessionReader {
  /** Returns false for a row that may tell of a call and cannot be read. */
  row(row: unknown): boolean;
  skim?: Skim;
  end?(): void;
}
