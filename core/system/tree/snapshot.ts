import { join } from 'node:path';
import { liesIn } from '../../base/paths.ts';
import { isPlainName } from '../git/content.ts';
import { isRepository, openRepository, type Repository, readHead } from '../git/git.ts';
import { type RepositoryState, readRepositoryState } from '../git/state.ts';
import { holdsNamedScripts, readNamedScripts } from '../scripts.ts';
import { Ignores, readGitRules } from './ignores.ts';
import { measure, startHelpers } from './measure.ts';
import { Column, cell, createTable, State, setState, stateOf, type Table, Want } from './table.ts';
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

/** Measures a tree before a run: the stat of every file, and the content of all that could be work and is not in git. */
export async function takeSnapshot(root: string, selection: Selection = {}): Promise<Snapshot> {
  const { isExpected, isDiscounted, withoutGit } = selection;
  const ignores = new Ignores();
  const { folders, repositories, isCommitted } = await listTree(root, withoutGit ? undefined : ignores);
  const table = createTable(folders.flatMap(entriesOf));
  const { paths } = table;
  const scripts: Snapshot['scripts'] = {};
  const [wants, committed] = [new Uint8Array(paths.length), new Uint8Array(paths.length)];
  let next = 0;
  for (const folder of folders) {
    const isIgnored = ignores.ignoresFolder(folder.path);
    const isFileCommitted = isCommitted(folder);
    for (const path of entriesOf(folder)) {
      if (!isIgnored && holdsNamedScripts(path)) scripts[path] = readNamedScripts(`${root}/${path}`);
      if (isFileCommitted(path)) committed[next] = 1;
      const isUnread = committed[next] || (isIgnored && !isExpected?.(path));
      wants[next++] = isUnread ? Want.stat : folder.isPlain ? Want.smallFile : Want.small;
    }
  }
  measure(root, table, wants);

  // Matching a file against the rules costs more than reading a small one, so only large ones are matched.
  const counts = (path = '') => isExpected?.(path) || !(ignores.ignoresFile(path) || isDiscounted?.(path));
  const large = new Uint8Array(paths.length);
  for (let row = 0; row < paths.length; row++) {
    if (stateOf(table, row) !== State.stat) continue;
    if (committed[row]) setState(table, row, State.committed);
    else if (wants[row] !== Want.stat && counts(paths[row])) large[row] = Want.hash;
  }
  measure(root, table, large);
  const head = await readHead(root);
  return { root, table, ignores, head, repositories, scripts, racySince: findRacySince(table) };
}

/** Lists the folders and, given `ignores` to fill, asks git about each repository among them. */
async function listTree(root: string, ignores: Ignores | undefined) {
  const repository = ignores && isRepository(root) ? await openRepository(root) : undefined;
  // git answers while the tree is walked.
  const [top, folders] = await Promise.all([repository && askGit(repository, ''), listFolders(root)]);

  const repositories: RepositoryState[] = [];
  for (const folder of ignores ? folders : []) {
    const { path } = folder;
    if (ignores?.ignoresFolder(path)) continue;
    let known = path === '' ? top : undefined;
    if (path !== '' && folder.isRepository && isRepository(join(root, path))) {
      // A broken repository further in is a plain folder, as it is to the outer one.
      known = await openRepository(join(root, path))
        .then((nested) => askGit(nested, path))
        .catch(() => undefined);
    }
    ignores?.learn(root, folder, known?.rules);
    if (known) repositories.push(known.state);
  }

  const nested = folders.filter(({ path, isRepository }) => isRepository && path !== '').map(({ path }) => path);
  const others = new Set([...(top?.state.uncommitted ?? []), ...nested]);
  const isCommitted = ({ path: folder, isPlain }: Folder) =>
    repository && !repository.hasFilters && isPlain && !others.has(folder) && !liesIn(others, folder)
      ? (path: string) => !others.has(path) && isPlainName(path)
      : () => false;
  return { folders, repositories, isCommitted };
}

async function askGit(repository: Repository, folder: string) {
  const [{ state, index }, rules] = await Promise.all([
    readRepositoryState(repository, folder),
    readGitRules(repository),
  ]);
  return { state, rules: { ...rules, tracked: index.replace(/\0. /g, '\0') } };
}

async function listFolders(root: string) {
  const folders: Folder[] = [];
  let files = 0;
  for (const folder of walk(root)) {
    folders.push(folder);
    files += folder.files.length;
    // They take about as long to start as the rest takes to walk.
    startHelpers(files);
  }
  return folders;
}

// The newest change time stands in for the file system's clock, which on a network disk is not ours.
function findRacySince(table: Table) {
  let newest = 0;
  for (let row = 0; row < table.paths.length; row++) newest = Math.max(newest, cell(table, row, Column.ctime));
  const tick = newest % 1000 === 0 ? 2000 : 50;
  return Math.min(newest, Date.now()) - tick;
}
