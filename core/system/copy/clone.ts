import { constants } from 'node:fs';
import { copyFile, rm, stat, statfs, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import prettyBytes from 'pretty-bytes';
import { InputError } from '../../base/errors.ts';

const copyFlags =
  process.platform === 'darwin' ? ['-Rpc'] : ['-RP', '--preserve=mode,timestamps,links', '--reflink=auto'];

/** Copies as it is, links and odd names included, and on write where the file system can. */
export async function clone(sources: string[], target: string): Promise<void> {
  const { failed, stderr } = await execa('cp', [...copyFlags, ...sources, target], { reject: false });
  if (failed)
    throw new InputError(
      `Could not copy the repository. Mend that, or work from a fresh clone. ${stderr.split('\n')[0]}`,
    );
}

/** The temporary folder for copies: one on the repository's own disk, since only there can blocks be shared. */
export async function chooseCopiesParent(root: string): Promise<string> {
  const isNear = (folder: string) => onSameDisk(folder, root).catch(() => false);
  return !process.env.TMPDIR && !(await isNear(tmpdir())) && (await isNear('/var/tmp')) ? '/var/tmp' : tmpdir();
}

export async function checkRoom(root: string, folder: string, bytes: number, copies: number): Promise<void> {
  const { bavail, bsize } = await statfs(folder);
  const [free, needed] = [bavail * bsize, bytes * copies];
  if (free >= needed || ((await onSameDisk(root, folder)) && (await sharesBlocks(folder)))) return;
  throw new InputError(
    `${copies} copies of the repository need ${prettyBytes(needed)}, and the temporary folder has ${prettyBytes(free)} free. ` +
      'Set TMPDIR to a larger disk, or lower --concurrency.',
  );
}

const onSameDisk = async (a: string, b: string) => (await stat(a)).dev === (await stat(b)).dev;

async function sharesBlocks(folder: string) {
  // Node cannot ask on a Mac, where the system disk has been able to since 2017.
  if (process.platform === 'darwin') return true;
  const [from, to] = [join(folder, 'a'), join(folder, 'b')];
  try {
    await writeFile(from, 'x');
    await copyFile(from, to, constants.COPYFILE_FICLONE_FORCE);
    return true;
  } catch {
    return false;
  } finally {
    await Promise.all([from, to].map((path) => rm(path, { force: true })));
  }
}
