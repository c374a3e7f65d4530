import { readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { sessionFilesOf } from '../../agent/sessions.ts';
import type { Adapter } from '../../agent/types.ts';
import { orUndefined } from '../../base/errors.ts';
import { groupSessions, identifyFile, type Session, type SessionFile } from '../sessions.ts';

/** The folders in which these agents keep their sessions. They may not exist. */
export const sessionFolders = (adapters: readonly Adapter[], env: NodeJS.ProcessEnv): string[] =>
  adapters.flatMap((adapter) => sessionFilesOf(adapter)?.folders(env) ?? []);

/** The session with this id, if it was written to since a time. */
export function findSession(adapter: Adapter, id: string, folders: string[], since: string): Session | undefined {
  const files = folders.flatMap((folder) => identifyIn(folder, adapter, since, true));
  return groupSessions(files).find((session) => session.id === id);
}

/** A file that was named alone, with the files of its subagents: those beside it, and those in a folder named by its id. */
export function withSubagents(file: SessionFile): Session {
  const { path, id, adapter, begun } = file;
  const near = [
    ...identifyIn(dirname(path), adapter, begun, false),
    ...(/^[\w-]+$/.test(id) ? identifyIn(join(dirname(path), id), adapter, begun, true) : []),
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
    if (!entry.isFile() || !path.endsWith('.jsonl')) return [];
    return orUndefined(() => isWrittenSince(path, since) && identifyFile(path, [adapter])) || [];
  });
}
