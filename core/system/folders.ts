import { accessSync, constants, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { codeOf } from '../base/errors.ts';

const paths = () => envPaths('agent-envelope', { suffix: '' });

export const cacheFolder = (): string => resolve(process.env.AGENT_ENVELOPE_CACHE || paths().cache);

export const buildsFolder = (): string => join(cacheFolder(), 'builds');
export const compiledCodeFolder = (): string => join(cacheFolder(), 'compiled');
export const stateFolder = (): string => resolve(process.env.AGENT_ENVELOPE_STATE || paths().log);
export const recordsFolder = (): string => join(stateFolder(), 'records');

export function listFolder(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return [];
    throw error;
  }
}

/** Makes a folder and those above it. Node's own way never returns where a file system says no with ENOENT, as /proc does. */
export function makeFolders(folder: string, mode?: number): void {
  if (dirname(folder) !== folder && !existsSync(dirname(folder))) makeFolders(dirname(folder), mode);
  try {
    mkdirSync(folder, { mode });
  } catch (error) {
    if (!existsSync(`${folder}/.`)) throw error;
  }
}

/** Makes the folders above a file, and throws unless the file could be written. */
export function requireWritable(file: string): void {
  makeFolders(dirname(file));
  accessSync(existsSync(file) ? file : dirname(file), constants.W_OK);
}
