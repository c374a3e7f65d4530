import { existsSync, readFileSync, statSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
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
