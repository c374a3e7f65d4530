import { accessSync, constants } from 'node:fs';
import { join, normalize, relative } from 'node:path';
import { succeeds } from '../../base/errors.ts';
import { isWithin, onDisk } from '../../base/paths.ts';
import { measureSizes, removeFolder } from '../disk.ts';
import { git, gitBytes, gitPaths } from '../git/git.ts';
import { walk } from '../tree/walk.ts';
import { cloneFolder } from './clone.ts';
import type { Copied } from './layout.ts';

const LARGE_BYTES = 32 * 1024 * 1024;

/** A checkout that is ready to be copied. Its lists are relative to its top. */
export interface Checkout extends Copied {
  bytes: number;
  large: string[];
  skipped: string[];
}

/** A main checkout is copied without the worktrees that lie in it, of which there may be dozens. */
export async function measureCheckout(place: Copied, isMain: boolean): Promise<Checkout> {
  const { original } = place;
  const listed = isMain ? await git(original, ['worktree', 'list', '--porcelain']) : '';
  const worktrees = [...listed.matchAll(/^worktree (.*)/gm)]
    .map(([, path = '']) => path)
    .filter((path) => path !== original && isWithin(path, original));
  const sizes = await measureSizes(original, 8);
  return {
    ...place,
    bytes: worktrees.reduce((rest, path) => rest - (sizes.get(path) ?? 0), sizes.get(original) ?? 0),
    large: [...sizes].flatMap(([path, size]) => (size > LARGE_BYTES ? relative(original, path) : [])),
    skipped: worktrees.map((path) => relative(original, path)),
  };
}

/** Copies a checkout. Gives the ignored paths that were left out because they cannot be read, such as a container's data. */
export async function cloneCheckout({ original, copy, large, skipped }: Checkout): Promise<string[]> {
  try {
    await cloneFolder(original, copy, new Set(large), skipped);
    return [];
  } catch (error) {
    const unreadable = await findIgnored(original, findUnreadable(original));
    if (unreadable.length === 0) throw error;
    await removeFolder(copy);
    await cloneFolder(original, copy, new Set(large), [...skipped, ...unreadable]);
    return unreadable.map((path) => join(original, path));
  }
}

function findUnreadable(root: string) {
  const allows = (path: string, need: number) => succeeds(() => accessSync(onDisk(join(root, path)), need));
  return [...walk(root)].flatMap(({ path, files, links }) =>
    allows(path, constants.R_OK | constants.X_OK)
      ? files.filter((file) => !allows(file, constants.R_OK) && !links.includes(file))
      : path,
  );
}

/** The paths that git ignores, among those given. */
export async function findIgnored(root: string, paths: string[]): Promise<string[]> {
  const input = Buffer.concat(paths.map((path) => Buffer.from(onDisk(`./${path}\0`))));
  const ignored = await gitBytes(root, ['check-ignore', '-z', '--stdin'], { input, none: 1 });
  return gitPaths(ignored).map((path) => normalize(path));
}
