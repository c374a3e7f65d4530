import { readdirSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { sessionFilesOf } from '../../agent/session-format.ts';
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
export const findSessions = async (adapter: Adapter, folders: string[], since: string): Promise<Session[]> =>
  groupSessions(
    await identifyAll(
      folders.flatMap((folder) => writtenIn(folder, since, true)),
      [adapter],
    ),
  );

/** The files that hold a session. An unreadable file is left out here, and `inspect` reports it when it reads logs. */
export async function identifyAll(paths: string[], adapters: readonly Adapter[]): Promise<SessionFile[]> {
  const files: SessionFile[] = [];
  for (const path of paths) {
    const file = await identifyFile(path, adapters).catch(() => undefined);
    if (file) files.push(file);
  }
  return files;
}

/** Adds the subagents' files to a session that was named alone. They lie beside it, or in a folder of their own. */
export async function withSubagents(file: SessionFile): Promise<Session> {
  const { path, id, adapter, files, begun } = file;
  const own = join(dirname(path), (files.subagentFolder ?? '{id}').replace('{id}', id));
  const paths = [
    ...writtenIn(dirname(path), begun, false),
    ...(/^[\w-]+$/.test(id) ? writtenIn(own, begun, true) : []),
  ];
  const near = await identifyAll(paths, [adapter]);
  const sessions = groupSessions([...near.filter((other) => other.parent && other.id !== id), file]);
  return sessions.find((session) => session.path === path) ?? { ...file, subagents: [] };
}

// File systems round their times, to two seconds at worst.
const ROUNDING_MS = 2000;

const isWrittenSince = (path: string, since: string): boolean =>
  !(statSync(path).mtimeMs < Date.parse(since) - ROUNDING_MS);

/** The files in a folder that may hold a session, and that were written to since a time. */
function writtenIn(folder: string, since: string, recursive: boolean): string[] {
  return (orUndefined(() => readdirSync(folder, { withFileTypes: true })) ?? []).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return recursive ? writtenIn(path, since, true) : [];
    return entry.isFile() && sessionName.test(path) && orUndefined(() => isWrittenSince(path, since)) ? path : [];
  });
}
