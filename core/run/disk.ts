import { rm } from 'node:fs/promises';
import { execa } from 'execa';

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
