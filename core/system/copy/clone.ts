import { chmodSync, constants, mkdirSync, readdirSync, statSync, utimesSync } from 'node:fs';
import { copyFile, rm, stat, statfs, writeFile } from 'node:fs/promises';
import { availableParallelism, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { execa } from 'execa';
import prettyBytes from 'pretty-bytes';
import { InputError, orUndefined } from '../../base/errors.ts';
import { childOf } from '../../base/paths.ts';
import { removeFolder } from '../disk.ts';
import { runPool } from '../process/pool.ts';
import { foldersOf } from '../tree/walk.ts';

// Each system's own way to copy on write. On a Mac, the `cp` on PATH may be GNU's.
const quickCopy: Command =
  process.platform === 'darwin'
    ? ['/bin/cp', '-Rpc']
    : ['cp', '-RP', '--preserve=mode,timestamps,links', '--reflink=auto'];
// Every `cp` knows these flags, and they work across volumes.
const plainCopy: Command = ['cp', '-RPp'];

type Command = [program: string, ...flags: string[]];

/**
 * Copies files and folders into a folder as they are, with links and odd names. Uses copy-on-write where that works.
 */
export async function clone(sources: string[], folder: string): Promise<void> {
  const copy = ([program, ...flags]: Command) => execa(program, [...flags, ...sources, folder], { reject: false });
  if (!(await copy(quickCopy)).failed) return;
  for (const source of sources) await removeFolder(join(folder, basename(source)));
  mkdirSync(folder, { recursive: true });
  const { failed, stderr } = await copy(plainCopy);
  if (failed)
    throw new InputError(
      `Could not copy the repository. Mend that, or work from a fresh clone. ${stderr.split('\n')[0]}`,
    );
}

const MOST_NAMES = 200;

/** Copies a folder on all cores. `large` has the folders that are worth dividing. Both lists are relative to `from`. */
export async function cloneFolder(from: string, to: string, large: Set<string>, skipped: string[] = []): Promise<void> {
  const cores = availableParallelism();
  const toDivide = new Set([...large, ...(skipped.length > 0 ? foldersOf(skipped) : [])]);
  const parts: [sources: string[], target: string][] = [];
  const divided: string[] = [];
  const divide = (path: string) => {
    mkdirSync(join(to, path), { recursive: true });
    const entries = orUndefined(() => readdirSync(join(from, path), { withFileTypes: true }));
    // A name that is not UTF-8 cannot be an argument.
    if (!entries || !toDivide.has(path) || entries.some(({ name }) => name.includes('\uFFFD')))
      return void parts.push([[`${join(from, path)}/.`], join(to, path)]);
    divided.push(path);
    const sources: string[] = [];
    for (const entry of entries) {
      const child = childOf(path, entry.name);
      if (skipped.includes(child)) continue;
      if (entry.isDirectory() && toDivide.has(child)) divide(child);
      else sources.push(join(from, child));
    }
    const size = Math.min(Math.ceil(sources.length / cores), MOST_NAMES);
    while (sources.length > 0) parts.push([sources.splice(0, size), join(to, path)]);
  };
  divide('');
  await runPool(parts, { concurrency: cores, signal: undefined }, (part) => clone(...part));
  for (const path of divided) {
    const { mode, atimeMs, mtimeMs } = statSync(join(from, path));
    chmodSync(join(to, path), mode);
    utimesSync(join(to, path), atimeMs / 1000, mtimeMs / 1000);
  }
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
  // On a Mac, Node cannot test for copy-on-write. A Mac's system disk has supported it since 2017.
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
