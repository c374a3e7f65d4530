import { chmodSync, existsSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Workspace } from '../../../model/judging/globs.ts';
import { listFolder } from '../../../system/folders.ts';

const DEEPEST = 12;

/** A file, or the files in a folder. Links are followed, since settings are often kept in a repository of their own. */
export function listFiles(path: string, depth = 0): string[] {
  if (!existsSync(path) || depth > DEEPEST || basename(path) === '.git') return [];
  const stats = statSync(path);
  if (!stats.isDirectory()) return stats.isFile() ? [path] : [];
  return listFolder(path).flatMap((name) => listFiles(join(path, name), depth + 1));
}

/** Writes a new file in place of whatever is there, and never through a link. */
export function replaceFile(path: string, content: string | Buffer, mode?: number): void {
  mkdirSync(dirname(path), { recursive: true });
  rmSync(path, { force: true });
  writeFileSync(path, content);
  if (mode !== undefined) chmodSync(path, mode);
}

export function foldersDownTo({ root, cwd }: Workspace): string[] {
  return cwd === root ? [root] : [...foldersDownTo({ root, cwd: dirname(cwd) }), cwd];
}
