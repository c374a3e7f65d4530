import { readHead } from '../git/git.ts';
import type { RepositoryState } from '../git/state.ts';
import { holdsNamedScripts, readNamedScripts } from '../scripts.ts';
import { mayHoldTestSettings, readTestSettings } from '../test-settings.ts';
import type { IndexCopy } from './git-index.ts';
import type { Ignores } from './ignores.ts';
import { listTree } from './list.ts';
import { measure } from './measure.ts';
import { Column, cell, createTable, type FileTable, State, setState, stateOf, Want } from './table.ts';
import { entriesOf } from './walk.ts';

export interface Snapshot {
  root: string;
  table: FileTable;
  ignores: Ignores;
  head: string | null;
  /** Each repository in the tree, the outermost first. */
  repositories: RepositoryState[];
  /** The named scripts of each package.json and Makefile, by its path. */
  scripts: Record<string, Record<string, string>>;
  /** The settings of test runners in files that hold other things too, by the file's path. */
  testSettings?: Record<string, string> | undefined;
  /** A file changed this late may change again with no trace in its stat, so it is always read again. */
  racySince: number;
  /** In a large repository, git's index stands for the files that the table lacks. */
  index?: IndexCopy | undefined;
}

export interface Selection {
  /** Paths that count as work even where git ignores them. */
  isExpected?: (path: string) => boolean;
  /** Paths that the user discounts. */
  isDiscounted?: (path: string) => boolean;
}

interface SnapshotOptions extends Selection {
  /** Ask git nothing: no file is ignored. */
  withoutGit?: boolean;
  /** The size from which git's index is used. */
  largeIndexBytes?: number;
}

/** Measures a tree before a run: the stat of every file, and the content of all that could be work and is not in git. */
export async function takeSnapshot(root: string, options: SnapshotOptions = {}): Promise<Snapshot> {
  const { isExpected, isDiscounted } = options;
  const { folders, ignores, repositories, isCommitted, index } = await listTree(root, options);
  const table = createTable(folders.flatMap(entriesOf));
  const { paths } = table;
  const scripts: Snapshot['scripts'] = {};
  const testSettings: Record<string, string> = {};
  const [wants, committed] = [new Uint8Array(paths.length), new Uint8Array(paths.length)];
  let next = 0;
  for (const folder of folders) {
    const isIgnored = ignores.ignoresFolder(folder.path);
    const isFileCommitted = isCommitted(folder);
    for (const path of entriesOf(folder)) {
      if (!isIgnored && holdsNamedScripts(path)) scripts[path] = readNamedScripts(`${root}/${path}`);
      if (!isIgnored && mayHoldTestSettings(path)) testSettings[path] = readTestSettings(`${root}/${path}`);
      if (isFileCommitted(path)) committed[next] = 1;
      const isUnread = committed[next] || (isIgnored && !isExpected?.(path));
      wants[next++] = isUnread ? Want.stat : folder.isPlain ? Want.smallFile : Want.small;
    }
  }
  measure(root, table, wants);

  // Matching a file against the rules costs more than reading a small one, so only large ones are matched.
  const counts = (path = '') => isExpected?.(path) || !(ignores.ignoresFile(path) || isDiscounted?.(path));
  const racySince = findRacySince(table);
  const toRead = new Uint8Array(paths.length);
  for (let row = 0; row < paths.length; row++) {
    if (stateOf(table, row) !== State.stat) continue;
    if (committed[row] && cell(table, row, Column.ctime) < racySince) setState(table, row, State.committed);
    else if (committed[row] || (wants[row] !== Want.stat && counts(paths[row]))) toRead[row] = Want.hash;
  }
  measure(root, table, toRead);
  const head = await readHead(root);
  return { root, table, ignores, head, repositories, scripts, testSettings, racySince, index };
}

// The newest change time stands in for the file system's clock, which on a network disk is not ours.
function findRacySince(table: FileTable) {
  let newest = 0;
  for (let row = 0; row < table.paths.length; row++) newest = Math.max(newest, cell(table, row, Column.ctime));
  const tick = newest % 1000 === 0 ? 2000 : 50;
  return Math.min(newest, Date.now()) - tick;
}
