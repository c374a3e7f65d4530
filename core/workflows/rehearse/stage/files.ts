import { chmodSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { listFiles } from '../../../base/files.ts';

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
