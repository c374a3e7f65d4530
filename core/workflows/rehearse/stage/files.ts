import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { orUndefined } from '../../../base/errors.ts';
import { isFile } from '../../../base/files.ts';

const DEEPEST = 12;

/** The names in a folder, or none if the folder cannot be read. */
export const namesIn = (folder: string): string[] => orUndefined(() => readdirSync(folder).sort()) ?? [];

/** A file, or the files in a folder. Links are followed, since settings are often kept in a repository of their own. */
export function* listFiles(path: string, depth = 0): Generator<string> {
  if (!existsSync(path) || depth > DEEPEST || basename(path) === '.git') return;
  if (isFile(path)) yield path;
  else for (const name of namesIn(path)) yield* listFiles(join(path, name), depth + 1);
}

export function hasMoreFilesThan(most: number, folder: string): boolean {
  let count = 0;
  for (const _file of listFiles(folder)) if (++count > most) return true;
  return false;
}

/** Writes a new file in place of whatever is there, and never through a link. */
export function replaceFile(path: string, content: string | Buffer, mode?: number): void {
  mkdirSync(dirname(path), { recursive: true });
  rmSync(path, { force: true });
  writeFileSync(path, content);
  if (mode !== undefined) chmodSync(path, mode);
}
