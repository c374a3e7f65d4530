import { lstatSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { homeOf } from '../../agent/settings.ts';
import { orUndefined } from '../../base/errors.ts';
import { isFile, namesIn } from '../../base/files.ts';
import { unique } from '../../base/lists.ts';
import { isWithin, onDisk, printable, realPath } from '../../base/paths.ts';
import { fileId, findOpenFiles } from '../../system/open-files.ts';
import { walk } from '../../system/tree/walk.ts';
import type { Configuration } from './stage/configuration.ts';
import { isHistory } from './stage/must-go.ts';
import { nameForUser, type UserCommand } from './stage/user-command.ts';

// An editor's `git status` or `git fetch` writes these, and they change neither the work nor the history.
const gitsOwn = /\/\.git\/(?:objects\/|(?:logs\/)?refs\/remotes\/|.*(?:index|FETCH_HEAD|\.lock)$|fsmonitor)/;

/**
 * Notes the stat of every file in the real repository, ignored ones too. Gives the function that lists those which
 * have changed since. `ours` are the folders that we write in ourselves.
 */
export function watchRepository({ root, mainRoot }: UserCommand['original'], ours: string[]): () => string[] {
  const filesIn = (top: string) =>
    (orUndefined(() => [...walk(top)]) ?? []).flatMap(({ files }) => files).map((path) => join(top, path));
  const list = () => unique([root, join(mainRoot, '.git')]).flatMap(filesIn);
  const findChanged = watch(() => list().filter((file) => !gitsOwn.test(file)), ours);
  return () => findChanged().map((file) => printable(relative(root, file)));
}

/**
 * The same for the top of the home, and for each folder outside the repository that the stage took a file from. What
 * an agent writes by itself is passed over, since the user may have one running.
 */
export function watchHome({ user, files, sources }: Configuration, ours: string[]): () => string[] {
  const home = realPath(homeOf(user.env));
  const taken = [...files.entries].filter(([path, { kind }]) => kind === 'file' && !files.places.isInCopy(path));
  const folders = unique([home, ...taken.map(([path]) => dirname(path))]);
  const isAgents = (file: string) =>
    isHistory(basename(file)) ||
    /\.(?:sqlite|db)\b/.test(basename(file)) ||
    (dirname(file) === home && sources.some((source) => file.startsWith(realPath(source))));
  const list = () => folders.flatMap((folder) => namesIn(folder).map((name) => join(folder, name)));
  const findChanged = watch(() => list().filter((file) => isFile(file) && !isAgents(file)), ours);
  return () => findChanged().map((file) => nameForUser(file, user));
}

function watch(list: () => string[], ours: string[]) {
  const [ownFolders, ownFiles] = [ours.map(realPath), findOpenFiles()];
  const measure = () => {
    const stats = new Map<string, string>();
    for (const file of list()) {
      const found = orUndefined(() => lstatSync(onDisk(file)));
      if (found && !ownFiles.includes(fileId(found)) && !ownFolders.some((own) => isWithin(file, own)))
        stats.set(file, `${found.ino} ${found.size} ${found.ctimeMs}`);
    }
    return stats;
  };
  const before = measure();
  return () => {
    const after = measure();
    return unique([...before.keys(), ...after.keys()])
      .filter((file) => before.get(file) !== after.get(file))
      .sort();
  };
}
