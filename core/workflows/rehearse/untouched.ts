import { lstatSync } from 'node:fs';
import { join, relative } from 'node:path';
import { orUndefined } from '../../base/errors.ts';
import { unique } from '../../base/lists.ts';
import { isWithin, onDisk, printable, realPath } from '../../base/paths.ts';
import { fileId, findOpenFiles } from '../../system/open-files.ts';
import { walk } from '../../system/tree/walk.ts';
import type { UserCommand } from './stage/user-command.ts';

// An editor's `git status` or `git fetch` writes these, and they change neither the work nor the history.
const gitsOwn = /\/\.git\/(?:objects\/|(?:logs\/)?refs\/remotes\/|.*(?:index|FETCH_HEAD|\.lock)$|fsmonitor)/;

/**
 * Notes the stat of every file in the real repository, ignored ones too. Gives the function that lists those which
 * have changed since. `ours` are the folders that we write in ourselves.
 */
export function watchRepository({ root, mainRoot }: UserCommand['original'], ours: string[]): () => string[] {
  const [ownFolders, ownFiles] = [ours.map(realPath), findOpenFiles()];
  const measure = () => {
    const stats = new Map<string, string>();
    for (const top of unique([root, join(mainRoot, '.git')])) {
      for (const path of orUndefined(() => [...walk(top)])?.flatMap(({ files }) => files) ?? []) {
        const file = join(top, path);
        const found = orUndefined(() => lstatSync(onDisk(file)));
        if (!found || gitsOwn.test(file) || ownFiles.includes(fileId(found))) continue;
        if (!ownFolders.some((own) => isWithin(file, own)))
          stats.set(file, `${found.ino} ${found.size} ${found.ctimeMs}`);
      }
    }
    return stats;
  };
  const before = measure();
  return () => {
    const after = measure();
    return unique([...before.keys(), ...after.keys()])
      .filter((file) => before.get(file) !== after.get(file))
      .map((file) => printable(relative(root, file)))
      .sort();
  };
}
