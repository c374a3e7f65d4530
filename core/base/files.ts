import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { orUndefined } from './errors.ts';

export async function writeFiles(folder: string, files: Record<string, string> = {}): Promise<void> {
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content);
  }
}

export const readIfExists = (path: string): string | undefined =>
  existsSync(path) ? readFileSync(path, 'utf8') : undefined;

export const isFolder = (path: string): boolean => orUndefined(() => statSync(path).isDirectory()) ?? false;
export const isFile = (path: string): boolean => orUndefined(() => statSync(path).isFile()) ?? false;

const DEEPEST = 12;

/** The names in a folder, or none if the folder cannot be read. */
export const namesIn = (folder: string): string[] => orUndefined(() => readdirSync(folder).sort()) ?? [];

/** A file, or the files in a folder. Links are followed, since settings are often kept in a repository of their own. */
export function* listFiles(path: string, depth = 0): Generator<string> {
  if (!existsSync(path) || depth > DEEPEST || basename(path) === '.git') return;
  if (isFile(path)) yield path;
  else for (const name of namesIn(path)) yield* listFiles(join(path, name), depth + 1);
}
