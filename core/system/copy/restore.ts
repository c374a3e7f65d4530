import { constants, copyFileSync, lstatSync, readdirSync, type Stats, utimesSync } from 'node:fs';
import { dirname } from 'node:path';
import { removeFolder } from '../disk.ts';
import { clone } from './clone.ts';

/** How a file or folder was when it was copied. */
export type Stamp = Pick<Stats, 'mode' | 'ino' | 'mtimeMs' | 'ctimeMs'> & { children: Map<string, Stamp> | undefined };

export function stamp(path: string): Stamp {
  const stats = lstatSync(path);
  const { mode, ino, mtimeMs, ctimeMs } = stats;
  const names = stats.isDirectory() ? readdirSync(path) : undefined;
  return {
    mode,
    ino,
    mtimeMs,
    ctimeMs,
    children: names && new Map(names.map((name) => [name, stamp(`${path}/${name}`)])),
  };
}

// A program can set a file's modification time back, but not its change time. A folder is judged by what is in it.
const isUntouched = (now: Stats, was: Stamp) =>
  now.mode === was.mode &&
  (now.isDirectory() || (now.ino === was.ino && now.mtimeMs === was.mtimeMs && now.ctimeMs === was.ctimeMs));

/** Makes a used copy the same as its template again, by undoing only what differs from its stamps. */
export async function restore(copy: string, template: string, stamps: Map<string, Stamp>): Promise<void> {
  const stale = new Set(stamps.keys());
  for (const name of readdirSync(copy)) {
    const [path, was] = [`${copy}/${name}`, stamps.get(name)];
    // This throws for a name that is not UTF-8, which could not be removed either.
    const now = lstatSync(path);
    if (!was || !isUntouched(now, was)) await removeFolder(path);
    else {
      stale.delete(name);
      if (was.children) await restore(path, `${template}/${name}`, was.children);
    }
  }
  for (const name of stale) {
    await copyBack(`${template}/${name}`, `${copy}/${name}`);
    stamps.set(name, stamp(`${copy}/${name}`));
  }
}

/** One `git add` can touch hundreds of files, which is too many to start `cp` for each. */
async function copyBack(from: string, to: string) {
  const stats = lstatSync(from);
  if (!stats.isFile()) return clone([from], dirname(to));
  copyFileSync(from, to, constants.COPYFILE_FICLONE);
  utimesSync(to, stats.atimeMs / 1000, stats.mtimeMs / 1000);
}
