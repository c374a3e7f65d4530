import { existsSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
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

const MOST_LINKED_BYTES = 1024 ** 3;

/**
 * Mends one symlink of a copied folder, so that it neither dangles nor leads back to what was copied. `copied` starts
 * with the repository. What a relative link reaches outside it is copied too, and added to that list.
 */
export async function mendLink(path: string, within: Copied, copied: [Copied, ...Copied[]]): Promise<void> {
  const link = join(within.copy, path);
  const target = readlinkSync(onDisk(link));
  if (!isAbsolute(target) && !`${join(dirname(path), target)}/`.startsWith('../')) return;

  const findCopy = (place: string) => {
    const holder = copied.find(({ original }) => isWithin(place, original));
    return holder && join(holder.copy, relative(holder.original, place));
  };
  const named = resolve(dirname(join(within.original, path)), target);
  const reached = realPath(named);
  const [repository] = copied;
  let copy = findCopy(join(realPath(dirname(named)), basename(named))) ?? findCopy(reached);
  if (!copy && (reached === '/' || isWithin(repository.original, reached))) copy = standInFor(reached, repository);
  if (!copy && isAbsolute(target)) return;
  if (!copy && (await isWorthCopying(reached, repository))) {
    copy = join(besideRepository(repository, String(copied.length)), basename(reached));
    mkdirSync(dirname(copy), { recursive: true });
    if (existsSync(reached)) await clone([reached], copy);
    copied.push({ original: reached, copy });
  }
  rmSync(onDisk(link));
  symlinkSync(copy ? relative(dirname(link), copy) || '.' : reached, onDisk(link));
}

const besideRepository = ({ copy }: Copied, name: string) => join(`${copy}.linked`, name);

/** The system's own folders, such as /usr, and large data are used where they are. */
const isWorthCopying = async (path: string, { original }: Copied) =>
  path.split('/')[1] === original.split('/')[1] && (await sizeOf(path)) <= MOST_LINKED_BYTES;

/** Makes a folder that shows what one above the repository does, with the copy in the repository's place. */
function standInFor(above: string, repository: Copied): string {
  if (above === repository.original) return repository.copy;
  const steps = relative(above, repository.original).split('/');
  const folder = besideRepository(repository, `up-${steps.length}`);
  if (existsSync(folder)) return folder;
  mkdirSync(folder, { recursive: true });
  for (const name of listFolder(above)) {
    const reached = realPath(join(above, name));
    const copy = isWithin(reached, repository.original)
      ? join(repository.copy, relative(repository.original, reached))
      : isWithin(repository.original, reached) && standInFor(reached, repository);
    symlinkSync(copy ? relative(folder, copy) || '.' : reached, join(folder, name));
  }
  return folder;
}
