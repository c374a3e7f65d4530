import { lstatSync, rmSync, unlinkSync } from 'node:fs';
import { execa } from 'execa';
import { listFolder } from './folders.ts';

export async function removeFolder(folder: string): Promise<void> {
  try {
    // Some releases of Node 24 leave a link that leads nowhere.
    if (lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink()) unlinkSync(folder);
    else rmSync(folder, { recursive: true, force: true, maxRetries: 2 });
  } catch {
    // Node cannot remove what lies in a read-only folder, or under a name that is not UTF-8.
    await execa('chmod', ['-R', 'u+rwX', folder], { reject: false });
    await execa('rm', ['-rf', folder]);
  }
}

// Removing mostly waits for the disk, so it pays to do much of it at once. In a copy, depth 5 is within each package.
const REMOVE_SIDE_BY_SIDE = 'find "$1" -mindepth 5 -maxdepth 5 -print0 | xargs -0 -n 64 -P 16 rm -rf; rm -rf "$1"';

/** Removes a folder, given by its absolute path, with `rm`, which is several times as quick as Node on many files. */
export async function removeLargeFolder(folder: string): Promise<void> {
  if (listFolder(folder).length > 0)
    await execa('/bin/sh', ['-c', REMOVE_SIDE_BY_SIDE, 'sh', folder], { reject: false, detached: true });
  await removeFolder(folder);
}

/** The room that a folder takes on its disk, and each folder in it down to a depth, in bytes by path. */
export async function measureSizes(folder: string, depth = 1): Promise<Map<string, number>> {
  const { stdout } = await execa('du', ['-Hk', '-d', String(depth), folder], { reject: false });
  return new Map([...stdout.matchAll(/^(\d+)\t(.*)/gm)].map(([, size, path = '']) => [path, Number(size) * 1024]));
}

export const sizeOf = async (folder: string): Promise<number> => [...(await measureSizes(folder, 0)).values()][0] ?? 0;
