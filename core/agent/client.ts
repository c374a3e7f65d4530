import { resolve } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { isWithin } from '../base/paths.ts';
import type { Access } from '../model/names.ts';
import type { Connecting, Launching } from './launching.ts';

/** Our side of a two-way interface, in which the agent gets its prompt over JSON-RPC and may ask us for permission. */
export interface Client extends Pick<Launching, 'launch'>, Partial<Pick<Launching, 'permissions'>> {
  /** A program that speaks the interface on the agent's behalf. */
  bridge?: Bridge | undefined;
  /** What differs from the agent's command line in a scripted run. */
  script: Partial<Connecting>;
  /** The name of the raw field that stands for the exit code: the answer that ends the turn says that it failed. */
  failureField: string;
  /**
   * Holds one turn. The promise rejects if the agent answers with an error or goes away. The traffic shows both cases.
   */
  converse(channel: Channel, turn: ClientTurn): Promise<void>;
}

export interface Bridge {
  bin: string;
  /** Without a package, the bridge is looked for beside the agent's program, and then on PATH. */
  npm?: Launching['npm'];
  /** The variable that tells the bridge where the agent's program is. */
  variable?: string;
}

export interface Channel {
  toAgent: Writable;
  fromAgent: Readable;
}

export interface ClientTurn {
  cwd: string;
  prompt: string;
  access: Access;
  /** The agent is to ask before it edits. */
  asks: boolean;
}

/**
 * Our answer to a request for permission: yes with write access, unless the request names a path outside the workspace.
 */
export const isPermitted = ({ access, cwd }: ClientTurn, paths: string[]): boolean =>
  access === 'write' && paths.every((path) => isWithin(resolve(cwd, path), cwd));
