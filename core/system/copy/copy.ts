import { lstatSync, readlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { orUndefined } from '../../base/errors.ts';
import { unique } from '../../base/lists.ts';
import { isWithin, onDisk } from '../../base/paths.ts';
import { listFolder } from '../folders.ts';
import { walk } from '../tree/walk.ts';
import type { Copied } from './layout.ts';
import { relocate, relocateFiles, relocateVariables, withOriginalPaths } from './relocate.ts';
import type { Template } from './template.ts';

/** A repository's copy, for one run. */
export class Copy {
  /** The temporary folder that holds the repository, and whatever was copied with it. */
  readonly folder: string;
  readonly root: string;
  /** The copy of the main checkout. It differs from `root` in a linked worktree. */
  readonly mainRoot: string;
  readonly original: string;
  /** The repository as every run finds it. */
  readonly template: string;
  /** Where the folder goes after the run, if `keep` was called. */
  keptAt: string | undefined;
  readonly #source: Template;
  readonly #checkouts: Copied[];
  /** Every folder that stands for one of the user's. */
  readonly #places: Copied[];

  /** Takes a fresh copy of the template, and rewrites the paths in its files to point into that copy. */
  constructor(folder: string, source: Template, filesToRelocate: string[], outerFolder = folder) {
    const { base, repository, main, checkouts, copied, standIns } = source.layout;
    const here = (path: string) => join(folder, relative(source.folder, path));
    const moved = (places: Copied[]) => places.map(({ original, copy }) => ({ original, copy: here(copy) }));
    this.folder = outerFolder;
    this.root = here(repository.copy);
    this.mainRoot = here((main ?? repository).copy);
    this.original = repository.original;
    this.template = repository.copy;
    this.#source = source;
    this.#checkouts = moved(checkouts);
    this.#places = [...moved([...copied, ...standIns]), { original: base, copy: folder }];

    if (main) writeFileSync(join(here(source.gitFolders[0]), 'gitdir'), `${this.root}/.git\n`);
    relocateFiles(
      filesToRelocate.map((path) => join(folder, path)),
      this.#checkouts,
    );
  }

  /** A command or a prompt, with the copy's path wherever it had the original's. */
  readonly relocate = (text: string): string =>
    this.#checkouts.reduce((result, { original, copy }) => relocate(result, original, copy), text);

  readonly relocateVariables = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
    this.#checkouts.reduce((result, { original, copy }) => relocateVariables(result, original, copy), env);

  /** A file's content, one character to a byte, with the user's paths in place of the copy's. */
  withOriginalPaths(content: string): string {
    return withOriginalPaths(content, this.#places);
  }

  /** The user's path for a path in the copy. */
  toOriginal(path: string): string {
    const place = this.#places.find(({ copy }) => isWithin(path, copy));
    return place ? join(place.original, relative(place.copy, path)) : path;
  }

  /** What a link in the template or in the copy would say in the original. */
  readLink(link: string): string {
    const target = this.#source.layout.oldTargets.get(link);
    if (target !== undefined) return target;
    const said = readlinkSync(onDisk(link));
    if (isAbsolute(said)) return this.toOriginal(said);
    const reached = resolve(dirname(link), said);
    const leaves = isWithin(link, this.root) && isWithin(reached, this.folder) && !isWithin(reached, this.root);
    return leaves ? relative(dirname(this.toOriginal(link)), this.toOriginal(reached)) : said;
  }

  /** Notes the files that lie outside the repository. The returned function lists the files that have changed since. */
  watchOutside(): () => string[] {
    const measure = () => {
      const paths = listFilesBeside(this.root, this.folder);
      return new Map(paths.map((path) => [path, orUndefined(() => describeStat(path))]));
    };
    const before = measure();
    return () => {
      const after = measure();
      return unique([...before.keys(), ...after.keys()]).filter((path) => before.get(path) !== after.get(path));
    };
  }

  /** Spares the copy when its run is over. Gives the path that the repository will have then. */
  keep(): string {
    // A new name on the same disk needs no room, and lies outside the temporary folder that is removed.
    this.keptAt = join(this.folder, '../..', `agent-envelope-kept-${basename(this.folder)}`);
    return join(this.keptAt, relative(this.folder, this.root));
  }
}

/** The files in a folder, but for those in the repository and in git's metadata. */
function listFilesBeside(root: string, path: string): string[] {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats || path === root || basename(path) === '.git') return [];
  if (!stats.isDirectory()) return [path];
  if (isWithin(root, path)) return listFolder(path).flatMap((name) => listFilesBeside(root, join(path, name)));
  return [...walk(path)].flatMap(({ files }) => files.map((file) => join(path, file)));
}

function describeStat(path: string) {
  const { ino, size, ctimeMs } = lstatSync(onDisk(path));
  return `${ino} ${size} ${ctimeMs}`;
}
