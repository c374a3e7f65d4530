import { existsSync, mkdirSync, readlinkSync, symlinkSync, unlinkSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { isWithin, onDisk, realPath } from '../../base/paths.ts';
import { sizeOf } from '../disk.ts';
import { listFolder } from '../folders.ts';
import { clone } from './clone.ts';

/** A file or folder of the user's, and its place in the template. */
export interface Copied {
  original: string;
  copy: string;
}

/** The repository, and then what its links reach outside it. */
export type AllCopied = [Copied, ...Copied[]];

const MOST_LINKED_BYTES = 1024 ** 3;

/**
 * Repairs one symlink of a copied folder, so that it neither dangles nor leads back to what was copied. What a
 * relative link reaches outside the repository is copied too, and added to the list.
 */
export async function repairLink(path: string, within: Copied, copied: AllCopied): Promise<void> {
  const link = join(within.copy, path);
  const target = readlinkSync(onDisk(link));
  if (!isAbsolute(target) && !`${join(dirname(path), target)}/`.startsWith('../')) return;

  const named = resolve(dirname(join(within.original, path)), target);
  const reached = realPath(named);
  const [repository] = copied;
  let copy = findCopy(join(realPath(dirname(named)), basename(named)), copied) ?? findCopy(reached, copied);
  if (!copy && isAbsolute(target)) return;
  if (!copy && (await isWorthCopying(reached, repository))) {
    copy = join(besideRepository(repository, String(copied.length)), basename(reached));
    mkdirSync(dirname(copy), { recursive: true });
    if (existsSync(reached)) await clone([reached], copy);
    copied.push({ original: reached, copy });
  }
  unlinkSync(onDisk(link));
  symlinkSync(copy ? relative(dirname(link), copy) || '.' : reached, onDisk(link));
}

const besideRepository = ({ copy }: Copied, name: string) => join(`${copy}.linked`, name);

/** The system's own folders, such as /usr, and large data are used where they are. */
const isWorthCopying = async (path: string, { original }: Copied) =>
  path.split('/')[1] === original.split('/')[1] && (await sizeOf(path)) <= MOST_LINKED_BYTES;

/** Where a link to this path should point: at its copy, or at a stand-in if it is a folder above the repository. */
function findCopy(path: string, copied: AllCopied) {
  const holder = copied.find(({ original }) => isWithin(path, original));
  if (holder) return join(holder.copy, relative(holder.original, path));
  if (path !== '/' && !isWithin(copied[0].original, path)) return undefined;
  const standIn = standInFor(path, copied[0]);
  mkdirSync(standIn, { recursive: true });
  return standIn;
}

const standInFor = (above: string, repository: Copied) =>
  besideRepository(repository, `up-${relative(above, repository.original).split('/').length}`);

/** Fills each stand-in that a link asked for with links to what the real folder holds, or to the copies of that. */
export function fillStandIns(copied: AllCopied): void {
  const steps = copied[0].original.split('/');
  for (let depth = 1; depth < steps.length; depth++) {
    const above = steps.slice(0, depth).join('/') || '/';
    const folder = standInFor(above, copied[0]);
    for (const name of existsSync(folder) ? listFolder(above) : []) {
      const reached = realPath(join(above, name));
      const copy = findCopy(reached, copied);
      symlinkSync(copy ? relative(folder, copy) || '.' : reached, join(folder, name));
    }
  }
}
