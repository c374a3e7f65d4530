import { lstatSync, rmSync, unlinkSync } from 'node:fs';
import { availableParallelism } from 'node:os';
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

/** Removes each thing in a folder side by side with `rm`, which is several times as quick as Node on many files. */
export async function removeLargeFolder(folder: string): Promise<void> {
  const input = listFolder(folder).join('\0');
  const args = ['-0', '-n', '1', '-P', String(availableParallelism() + 1), 'rm', '-rf'];
  if (input) await execa('xargs', args, { cwd: folder, input, reject: false, detached: true });
  await removeFolder(folder);
}

/** The room that a folder takes on its disk, and each folder in it down to a depth, in bytes by path. */
export async function measureSizes(folder: string, depth = 1): Promise<Map<string, number>> {
  const { stdout } = await execa('du', ['-Hk', '-d', String(depth), folder], { reject: false });
  return new Map([...stdout.matchAll(/^(\d+)\t(.*)/gm)].map(([, size, path = '']) => [path, Number(size) * 1024]));
}

export const sizeOf = async (folder: string): Promise<number> => [...(await measureSizes(folder, 0)).values()][0] ?? 0;
