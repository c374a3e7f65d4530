import { rm } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import pMap from 'p-map';
import { listFolder } from './folders.ts';

export async function removeFolder(folder: string): Promise<void> {
  const remove = () => rm(folder, { recursive: true, force: true, maxRetries: 2 });
  // Node cannot remove what lies in a read-only folder, or under a name that is not UTF-8.
  await remove().catch(async () => {
    await execa('chmod', ['-R', 'u+rwX', folder], { reject: false });
    await execa('rm', ['-rf', folder]);
  });
}

/** Removes each thing in a folder side by side with `rm`, which is several times as quick as Node on many files. */
export async function removeLargeFolder(folder: string): Promise<void> {
  const remove = (name: string) => execa('rm', ['-rf', join(folder, name)], { reject: false, detached: true });
  await pMap(listFolder(folder), remove, { concurrency: availableParallelism() + 1 });
  await removeFolder(folder);
}

/** The room that each of these folders takes on its disk, and each folder directly in one, in bytes by path. */
export async function measureSizes(...folders: string[]): Promise<Map<string, number>> {
  const { stdout } = await execa('du', ['-Hk', '-d', '1', ...folders], { reject: false, lines: true });
  return new Map(stdout.map((line) => [line.slice(line.indexOf('\t') + 1), Number.parseInt(line, 10) * 1024]));
}

export async function sizeOf(...folders: string[]): Promise<number> {
  const sizes = await measureSizes(...folders);
  return folders.reduce((total, folder) => total + (sizes.get(folder) ?? 0), 0);
}
