import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { removeFolder } from '../disk.ts';
import { clone } from './clone.ts';

/** How a file or folder was when it was copied. */
export interface Stamp {
  stat: string;
  children: Map<string, Stamp> | undefined;
}

// A program can set a file's modification time back, but not its change time.
function readStat(path: string) {
  const stats = lstatSync(path);
  const isFolder = stats.isDirectory();
  return {
    isFolder,
    stat: isFolder ? `${stats.mode}` : `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`,
  };
}

export function stamp(path: string): Stamp {
  const { isFolder, stat } = readStat(path);
  const children = isFolder ? new Map(readdirSync(path).map((name) => [name, stamp(`${path}/${name}`)])) : undefined;
  return { stat, children };
}

/** Makes a used copy the same as its template again, by undoing only what differs from its stamps. */
export async function restore(copy: string, template: string, stamps: Map<string, Stamp>): Promise<void> {
  const stale = new Set(stamps.keys());
  for (const name of readdirSync(copy)) {
    const [path, was] = [`${copy}/${name}`, stamps.get(name)];
    if (was?.stat !== readStat(path).stat) await removeFolder(path);
    else {
      stale.delete(name);
      if (was.children) await restore(path, `${template}/${name}`, was.children);
    }
  }
  if (stale.size === 0) return;
  await clone(
    [...stale].map((name) => join(template, name)),
    copy,
  );
  for (const name of stale) stamps.set(name, stamp(join(copy, name)));
}
