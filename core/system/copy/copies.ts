import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { orUndefined, succeeds } from '../../base/errors.ts';
import { removeFolder } from '../disk.ts';
import { openRepository } from '../git/git.ts';
import type { Scope } from '../process/scope.ts';
import { cloneFolder } from './clone.ts';
import { Copy } from './copy.ts';
import { findFilesNaming } from './relocate.ts';
import { restore, type Stamp, stamp } from './restore.ts';
import { makeTemplate, type TemplateOptions } from './template.ts';

export type { Copy };

export interface Copies {
  /** Lends a copy that no other run is using, and that bears no trace of an earlier one. */
  lend<T>(use: (copy: Copy) => Promise<T>): Promise<T>;
  /** The same, with the copy of `/home/me/app` at `FOLDER/home/me/app`, so that one rule maps any other path too. */
  lendMirrored<T>(use: (copy: Copy) => Promise<T>): Promise<T>;
}

interface UsedCopy {
  folder: string;
  /** A copy that holds a name which is not UTF-8 cannot be stamped, and is used only once. */
  stamps: Map<string, Stamp> | undefined;
  index: Buffer | undefined;
}

/** Takes the repository as it is now, to lend copies of it. They are removed with the scope. */
export async function prepareCopies(scope: Scope, original: string, options: TemplateOptions): Promise<Copies> {
  const template = await makeTemplate(scope, original, options);
  const { layout, gitFolders } = template;
  const filesToRelocate = await findFilesNaming(template.folder, layout.checkouts, gitFolders);
  const within = (folder: string, path: string) => join(folder, relative(template.folder, path));
  const indexIn = (folder: string) => join(within(folder, gitFolders[0]), 'index');
  const idle: UsedCopy[] = [];

  const reuse = async (): Promise<UsedCopy | undefined> => {
    const used = idle.pop();
    if (!used?.stamps) return undefined;
    // Each run gets a new path, because agents keep memories and sessions under the path that they worked in.
    const folder = join(dirname(used.folder), randomBytes(4).toString('hex'));
    try {
      renameSync(used.folder, folder);
      await restore(folder, template.folder, used.stamps);
      if (used.index) writeFileSync(indexIn(folder), used.index);
      return { ...used, folder };
    } catch {
      // The run left something that cannot be read or replaced, so a new copy is made.
      await Promise.all([removeFolder(used.folder), removeFolder(folder)]);
      return undefined;
    }
  };

  const makeNew = async (): Promise<UsedCopy> => {
    const folder = await scope.makeFolder();
    await cloneFolder(template.folder, folder, template.large);
    // The index has the stats of the original's files. Until the index is refreshed, `git status` reads every file.
    const { text } = await openRepository(within(folder, layout.repository.copy));
    await text('update-index', '-q', '--unmerged', '--refresh').catch(() => {});
    return {
      folder,
      stamps: orUndefined(() => stamp(folder).children),
      index: orUndefined(() => readFileSync(indexIn(folder))),
    };
  };

  const withFolder = async <T>(use: (folder: string) => Promise<T>) => {
    const filled = (await reuse()) ?? (await makeNew());
    return use(filled.folder).finally(async () => {
      if (filled.stamps && existsSync(filled.folder)) idle.push(filled);
      else await removeFolder(filled.folder);
    });
  };

  const lend: Copies['lend'] = (use) =>
    withFolder(async (folder) => {
      const copy = new Copy(folder, template, filesToRelocate);
      return use(copy).finally(() => copy.keptAt && renameSync(folder, copy.keptAt));
    });

  const lendMirrored: Copies['lend'] = (use) =>
    withFolder(async (folder) => {
      const outer = await scope.makeFolder();
      const inner = resolve(`${outer}/${layout.base}`);
      mkdirSync(inner, { recursive: true });
      renameSync(folder, inner);
      try {
        return await use(new Copy(inner, template, filesToRelocate, outer));
      } finally {
        succeeds(() => renameSync(inner, folder));
        await removeFolder(outer);
      }
    });

  return { lend, lendMirrored };
}
