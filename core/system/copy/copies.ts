import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { orUndefined } from '../../base/errors.ts';
import { removeFolder } from '../disk.ts';
import { openRepository } from '../git/git.ts';
import type { Scope } from '../process/scope.ts';
import { cloneFolder } from './clone.ts';
import { findFilesNaming, relocate, relocateFiles, relocateVariables } from './relocate.ts';
import { restore, type Stamp, stamp } from './restore.ts';
import { makeTemplate, type TemplateOptions } from './template.ts';

/** A repository's copy, for one run. */
export interface Copy {
  root: string;
  original: string;
  /** The repository as every run finds it. */
  template: string;
  /** A command or a prompt, with the copy's path wherever it had the original's. */
  relocate(text: string): string;
  relocateVariables(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv;
  /** Does something while these files name the original again, where we had put in the copy's path. */
  withOriginalPaths<T>(paths: readonly string[], work: () => Promise<T>): Promise<T>;
}

export interface Copies {
  /** Lends a copy that no other run is using, and that bears no trace of an earlier one. */
  lend<T>(use: (copy: Copy) => Promise<T>): Promise<T>;
}

interface UsedCopy {
  folder: string;
  /** A copy that holds a name which is not UTF-8 cannot be stamped, and is used only once. */
  stamps: Map<string, Stamp> | undefined;
  index: Buffer | undefined;
}

/** Takes the repository as it is now, to lend copies of it. They are removed with the scope. */
export async function prepareCopies(scope: Scope, original: string, options: TemplateOptions): Promise<Copies> {
  const { template, large } = await makeTemplate(scope, original, options);
  const name = basename(template);
  const largeFolders = new Set(['', ...large.map((path) => join(name, path))]);
  const relocatedFiles = new Set(await findFilesNaming(original, template));
  const idle: UsedCopy[] = [];

  // Each run gets a new path, because agents keep memories and sessions under the path that they worked in.
  const fill = async (folder: string): Promise<UsedCopy> => {
    const indexFile = join(folder, name, '.git/index');
    const used = idle.pop();
    if (used?.stamps) {
      try {
        renameSync(used.folder, folder);
        await restore(folder, dirname(template), used.stamps);
        if (used.index) writeFileSync(indexFile, used.index);
        return { ...used, folder };
      } catch {
        // The run left something that cannot be read or replaced, so a new copy is made.
        await Promise.all([removeFolder(used.folder), removeFolder(folder)]);
      }
    }
    await cloneFolder(dirname(template), folder, largeFolders);
    // The index has the stats of the original's files. Until it has the copy's, each `git status` reads them all.
    const { text } = await openRepository(join(folder, name));
    await text('update-index', '-q', '--unmerged', '--refresh').catch(() => {});
    return {
      folder,
      stamps: orUndefined(() => stamp(folder).children),
      index: orUndefined(() => readFileSync(indexFile)),
    };
  };

  return {
    async lend(use) {
      const filled = await fill(await scope.makeFolder());
      const root = join(filled.folder, name);
      relocateFiles(root, relocatedFiles, original, root);
      try {
        return await use({
          root,
          original,
          template,
          relocate: (text) => relocate(text, original, root),
          relocateVariables: (env) => relocateVariables(env, original, root),
          async withOriginalPaths(paths, work) {
            const chosen = paths.filter((path) => relocatedFiles.has(path));
            relocateFiles(root, chosen, root, original);
            return work().finally(() => relocateFiles(root, chosen, original, root));
          },
        });
      } finally {
        if (filled.stamps) idle.push(filled);
        else await removeFolder(filled.folder);
      }
    },
  };
}
