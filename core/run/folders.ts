import { readdir, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { execa } from 'execa';
import { codeOf } from '../errors.ts';

const paths = () => envPaths('agent-envelope', { suffix: '' });

export const buildsFolder = (): string => resolve(process.env.AGENT_ENVELOPE_CACHE || paths().cache, 'builds');
export const stateFolder = (): string => resolve(process.env.AGENT_ENVELOPE_STATE || paths().log);
export const recordsFolder = (): string => join(stateFolder(), 'records');

export async function listFolder(folder: string): Promise<string[]> {
  try {
    return (await readdir(folder)).sort();
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw error;
  }
}

export async function removeFolder(folder: string): Promise<void> {
  const remove = () => rm(folder, { recursive: true, force: true, maxRetries: 2 });
  // Node cannot remove what lies in a read-only folder, or under a name that is not UTF-8.
  await remove().catch(async () => {
    await execa('chmod', ['-R', 'u+rwX', folder], { reject: false });
    await execa('rm', ['-rf', folder]);
  });
}

/** The room that a folder takes on its disk, in bytes. */
export async function sizeOf(...folders: string[]): Promise<number> {
  const { stdout } = await execa('du', ['-skc', ...folders], { reject: false });
  return Number.parseInt(stdout.split('\n').at(-1) ?? '', 10) * 1024;
}
