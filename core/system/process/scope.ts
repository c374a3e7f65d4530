import { randomBytes } from 'node:crypto';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { hostname, tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import * as z from 'zod';
import { parseJson } from '../../base/json.ts';
import { realPath } from '../../base/paths.ts';
import { removeFolder, removeLargeFolder } from '../disk.ts';
import { listFolder, makeFolders, stateFolder } from '../folders.ts';
import { sendSignal, stopProcessTree } from './descendants.ts';

/** The temporary folder and the processes of one command. Noted on disk, so that a later one can clear them. */
export interface Scope {
  /** A new, empty folder with a random name. */
  makeFolder(): Promise<string>;
  /** A new name for the variable that marks one run's processes. */
  makeTag(): string;
  signal: AbortSignal | undefined;
}

interface ScopeOptions {
  signal?: AbortSignal | undefined;
  /** Where the temporary folder goes. */
  parent?: string;
}

const noteSchema = z.object({ host: z.string(), pid: z.number().int().positive(), folder: z.string() });
const notesFolder = () => join(stateFolder(), 'running');
const tagOf = (id: string) => `RUN_${id}_`;

export async function withScope<T>(
  { signal, parent = tmpdir() }: ScopeOptions,
  use: (scope: Scope) => Promise<T>,
): Promise<T> {
  const id = randomBytes(8).toString('hex');
  const folder = join(realPath(resolve(parent)), `tmp.${id}`);
  const note = join(notesFolder(), id);
  // The notes serve only after a crash, so a state folder that cannot be written stops nothing.
  await Promise.allSettled([clearAbandoned(), writeNote(note, folder)]);

  let count = 0;
  const makeFolder = async () => {
    const path = join(folder, randomBytes(3).toString('hex') + count++);
    makeFolders(path, 0o700);
    return path;
  };
  try {
    return await use({ makeFolder, makeTag: () => `${tagOf(id)}${count++}_`, signal });
  } finally {
    await removeLargeFolder(folder);
    await rm(note, { force: true }).catch(() => {});
  }
}

async function writeNote(note: string, folder: string) {
  makeFolders(notesFolder(), 0o700);
  await writeFile(note, JSON.stringify({ host: hostname(), pid: process.pid, folder }), { mode: 0o600 });
}

async function clearAbandoned() {
  for (const id of listFolder(notesFolder())) {
    const path = join(notesFolder(), id);
    const note = noteSchema.safeParse(parseJson(await readFile(path, 'utf8'))).data;
    const isOurs = note?.host === hostname() && /^[0-9a-f]{16}$/.test(id) && basename(note.folder) === `tmp.${id}`;
    if (!isOurs || sendSignal(note.pid, 0)) continue;
    await stopProcessTree({ tag: tagOf(id) });
    await removeFolder(note.folder);
    await rm(path, { force: true });
  }
}
