import { existsSync, mkdirSync, readlinkSync, symlinkSync, unlinkSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { foldersAbove, isWithin, onDisk, realPath } from '../../base/paths.ts';
import { sizeOf } from '../disk.ts';
import { listFolder } from '../folders.ts';
import { clone } from './clone.ts';

/** A file or folder of the user's, and its place in a template or a copy. */
export interface Copied {
  original: string;
  copy: string;
}

const MOST_LINKED_BYTES = 1024 ** 3;

/** Where each thing of the user's lies in a template, so that no link there leads back to what was copied. */
export class Layout {
  /** The user's folder that the template's own folder stands for. */
  readonly base: string;
  readonly repository: Copied;
  /** The main checkout, if the repository is a linked worktree. */
  readonly main: Copied | undefined;
  /** The checkouts, and then what their links reach. The list grows while links are repaired. */
  readonly copied: Copied[];
  /** Each folder above a checkout that a link reaches gets a stand-in, which holds only links. */
  readonly standIns: Copied[] = [];
  /** What each repaired link said before, by its path. */
  readonly oldTargets = new Map<string, string>();
  /** The folder for what links reach outside the checkouts. */
  readonly #beside: string;

  /** The checkouts keep their places below the nearest folder that holds both, since agents and links look upwards. */
  constructor(folder: string, root: string, mainRoot: string) {
    const holdsBoth = (above: string) => isWithin(dirname(mainRoot), above);
    this.base = foldersAbove(root).findLast(holdsBoth) ?? '/';
    const placeOf = (original: string): Copied => ({ original, copy: join(folder, relative(this.base, original)) });
    this.#beside = join(folder, `${basename(root)}.linked`);
    this.repository = placeOf(root);
    this.main = isWithin(mainRoot, root) ? undefined : placeOf(mainRoot);
    this.copied = [...this.checkouts];
  }

  get checkouts(): Copied[] {
    return this.main ? [this.repository, this.main] : [this.repository];
  }

  holds(path: string): boolean {
    return this.copied.some(({ original }) => isWithin(path, original));
  }

  /** Repairs one symlink of a copied folder. What a relative link reaches outside the checkouts is copied too. */
  async repairLink(path: string, within: Copied): Promise<void> {
    const link = join(within.copy, path);
    const target = readlinkSync(onDisk(link));
    if (!isAbsolute(target) && !`${join(dirname(path), target)}/`.startsWith('../')) return;

    const named = resolve(dirname(join(within.original, path)), target);
    const reached = realPath(named);
    let copy = this.#findCopy(join(realPath(dirname(named)), basename(named))) ?? this.#findCopy(reached);
    if (!copy && isAbsolute(target)) return;
    if (!copy && (await this.#isWorthCopying(reached))) {
      copy = join(this.#beside, String(this.copied.length), basename(reached));
      mkdirSync(dirname(copy), { recursive: true });
      if (existsSync(reached)) await clone([reached], dirname(copy));
      this.copied.push({ original: reached, copy });
    }
    this.oldTargets.set(link, target);
    unlinkSync(onDisk(link));
    symlinkSync(copy ? relative(dirname(link), copy) || '.' : reached, onDisk(link));
  }

  /**
   * Fills each stand-in with a link for each entry of the real folder. A link leads to the entry's copy, if there is a
   * copy.
   */
  fillStandIns(): void {
    for (const { original, copy: standIn } of this.standIns) {
      for (const name of listFolder(original)) {
        const reached = realPath(join(original, name));
        const copy = this.#findCopy(reached);
        symlinkSync(copy ? relative(standIn, copy) || '.' : reached, join(standIn, name));
      }
    }
  }

  /** The system's own folders, such as /usr, and large data are used where they are. */
  async #isWorthCopying(path: string) {
    return path.split('/')[1] === this.repository.original.split('/')[1] && (await sizeOf(path)) <= MOST_LINKED_BYTES;
  }

  /** Where a link to this path should point: at its copy, or at a stand-in if it is a folder above a checkout. */
  #findCopy(path: string) {
    const holder = this.copied.find(({ original }) => isWithin(path, original));
    if (holder) return join(holder.copy, relative(holder.original, path));
    if (path !== '/' && !this.checkouts.some(({ original }) => isWithin(original, path))) return undefined;
    const known = this.standIns.find(({ original }) => original === path);
    if (known) return known.copy;
    const copy = join(this.#beside, `up-${this.standIns.length + 1}`);
    mkdirSync(copy, { recursive: true });
    this.standIns.push({ original: path, copy });
    return copy;
  }
}
