import { readHead } from '../git.ts';
import { type RepositoryState, readRepositoryState } from '../repository/state.ts';
import { holdsNamedScripts, readNamedScripts } from '../scripts.ts';
import { Ignores } from './ignores.ts';
import { measure } from './measure.ts';
import { Column, cell, createTable, State, stateOf, type Table, Want } from './table.ts';
import { entriesOf, type Folder, walk } from './walk.ts';

export interface Snapshot {
  root: string;
  table: Table;
  ignores: Ignores;
  head: string | null;
  /** Each repository in the tree, the outermost first. */
  repositories: RepositoryState[];
  /** The named scripts of each package.json and Makefile, by its path. */
  scripts: Record<string, Record<string, string>>;
  /** A file changed this late may change again with no trace in its stat, so it is always read again. */
  racySince: number;
}

export interface Selection {
  /** Paths that count as work even where git ignores them. */
  isExpected?: (path: string) => boolean;
  /** Paths that the user discounts. */
  isDiscounted?: (path: string) => boolean;
  /** Ask git nothing: no file is ignored. */
  withoutGit?: boolean;
}

/** Measures a tree before a run: the content of all that could be work, and the stat of the rest. */
export async function takeSnapshot(root: string, selection: Selection = {}): Promise<Snapshot> {
  const { isExpected, isDiscounted, withoutGit } = selection;
  const ignores = new Ignores();
  const head = readHead(root).catch(() => null);
  const states: Promise<RepositoryState[] | RepositoryState>[] = [];
  const noteRepository = ({ path, isRepository }: Folder) => {
    if (isRepository && !withoutGit) states.push(readRepositoryState(root, path).catch(() => []));
  };
  const scripts: Snapshot['scripts'] = {};
  const paths: string[] = [];
  const wants: number[] = [];
  const folders = walk(root);
  const top = folders.next().value;
  if (top) noteRepository(top);
  // git answers while the rest is walked.
  const [, rest] = await Promise.all([top && !withoutGit && ignores.learn(root, top), [...folders]]);
  for (const folder of top ? [top, ...rest] : []) {
    if (!withoutGit && folder !== top) await ignores.learn(root, folder);
    const isIgnored = ignores.ignoresFolder(folder.path);
    if (folder !== top && !isIgnored) noteRepository(folder);
    for (const path of entriesOf(folder)) {
      if (!isIgnored && holdsNamedScripts(path)) scripts[path] = readNamedScripts(`${root}/${path}`);
      paths.push(path);
      wants.push(isIgnored && !isExpected?.(path) ? Want.stat : folder.isPlain ? Want.smallFile : Want.small);
    }
  }

  // Matching a file against the rules costs more than reading a small one, so only large ones are matched.
  const table = createTable(paths);
  await measure(root, table, (row) => wants[row] ?? Want.stat);
  const counts = (path = '') => isExpected?.(path) || !(ignores.ignoresFile(path) || isDiscounted?.(path));
  await measure(root, table, (row) =>
    wants[row] !== Want.stat && stateOf(table, row) === State.stat && counts(paths[row]) ? Want.hash : Want.nothing,
  );
  return {
    root,
    table,
    ignores,
    head: await head,
    repositories: (await Promise.all(states)).flat(),
    scripts,
    racySince: findRacySince(table),
  };
}

// The newest change time stands in for the file system's clock, which on a network disk is not ours.
function findRacySince(table: Table) {
  let newest = 0;
  for (let row = 0; row < table.paths.length; row++) newest = Math.max(newest, cell(table, row, Column.ctime));
  const tick = newest % 1000 === 0 ? 2000 : 50;
  return Math.min(newest, Date.now()) - tick;
}
