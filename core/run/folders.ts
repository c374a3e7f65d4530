import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { codeOf } from '../errors.ts';

const paths = () => envPaths('agent-envelope', { suffix: '' });

export const buildsFolder = (): string => resolve(process.env.AGENT_ENVELOPE_CACHE || paths().cache, 'builds');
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
