import { readdirSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { sessionFilesOf } from '../../agent/sessions.ts';
import type { Adapter } from '../../agent/types.ts';
import { orUndefined } from '../../base/errors.ts';
import { isWithin } from '../../base/paths.ts';
import { groupSessions, identifyFile, type Session, type SessionFile } from '../sessions.ts';

export const sessionName = /\.jsonl?(?:\.\w+)?$/;

/** The folders in which these agents keep their sessions. They may not exist. */
export const sessionFolders = (adapters: readonly Adapter[], env: NodeJS.ProcessEnv): string[] =>
  adapters.flatMap((adapter) => sessionFilesOf(adapter)?.folders(env) ?? []);

/** Whether the file is where its agent keeps it. Anywhere else it is a copy. */
export const isInOwnFolder = ({ path, files }: SessionFile, env: NodeJS.ProcessEnv): boolean =>
  files.folders(env).some((folder) => isWithin(resolve(path), resolve(folder)));

/** The sessions that were written to since a time. */
export const findSessions = (adapter: Adapter, folders: string[], since: string): Session[] =>
  groupSessions(folders.flatMap((folder) => identifyIn(folder, adapter, since, true)));

/** A file that was named alone, with the files of its subagents: those beside it, and those in their own folder. */
export function withSubagents(file: SessionFile): Session {
  const { path, id, adapter, files, begun } = file;
  const own = join(dirname(path), (files.subagentFolder ?? '{id}').replace('{id}', id));
  const near = [
    ...identifyIn(dirname(path), adapter, begun, false),
    ...(/^[\w-]+$/.test(id) ? identifyIn(own, adapter, begun, true) : []),
  ];
  const sessions = groupSessions([...near.filter((other) => other.parent && other.id !== id), file]);
  return sessions.find((session) => session.path === path) ?? { ...file, subagents: [] };
}

// File systems round their times, to two seconds at worst.
const ROUNDING_MS = 2000;

const isWrittenSince = (path: string, since: string): boolean =>
  !(statSync(path).mtimeMs < Date.parse(since) - ROUNDING_MS);

/** What cannot be opened is left out, since a session file only ever adds to what we know. */
function identifyIn(folder: string, adapter: Adapter, since: string, recursive: boolean): SessionFile[] {
  return (orUndefined(() => readdirSync(folder, { withFileTypes: true })) ?? []).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return recursive ? identifyIn(path, adapter, since, true) : [];
    if (!entry.isFile() || !sessionName.test(path)) return [];
    return orUndefined(() => isWrittenSince(path, since) && identifyFile(path, [adapter])) || [];
  });
}
