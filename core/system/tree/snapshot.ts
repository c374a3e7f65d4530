import { join } from 'node:path';
import { liesIn } from '../../base/paths.ts';
import { isPlainName } from '../git/content.ts';
import { isRepository, openRepository, type Repository, readHead } from '../git/git.ts';
import { type RepositoryState, readRepositoryState } from '../git/state.ts';
import { holdsNamedScripts, readNamedScripts } from '../scripts.ts';
import { Ignores } from './ignores.ts';
import { measure } from './measure.ts';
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
  const scripts: Snapshot['scripts'] = {};
  const paths: string[] = [];
  const wants: number[] = [];
  const committed: number[] = [];
  for (const folder of folders) {
    const isIgnored = ignores.ignoresFolder(folder.path);
    const isFileCommitted = isCommitted(folder);
    for (const path of entriesOf(folder)) {
      if (!isIgnored && holdsNamedScripts(path)) scripts[path] = readNamedScripts(`${root}/${path}`);
      const isInGit = isFileCommitted(path);
      if (isInGit) committed.push(paths.length);
      paths.push(path);
      wants.push(
        isInGit || (isIgnored && !isExpected?.(path)) ? Want.stat : folder.isPlain ? Want.smallFile : Want.small,
      );
    }
  }

  // Matching a file against the rules costs more than reading a small one, so only large ones are matched.
  const table = createTable(paths);
  await measure(root, table, (row) => wants[row] ?? Want.stat);
  const counts = (path = '') => isExpected?.(path) || !(ignores.ignoresFile(path) || isDiscounted?.(path));
  await measure(root, table, (row) =>
    wants[row] !== Want.stat && stateOf(table, row) === State.stat && counts(paths[row]) ? Want.hash : Want.nothing,
  );
  for (const row of committed) if (stateOf(table, row) === State.stat) setState(table, row, State.committed);
  const head = withoutGit
    ? await readHead(root)
    : (repositories.find(({ folder }) => folder === '')?.refs.HEAD ?? null);
  return { root, table, ignores, head, repositories, scripts, racySince: findRacySince(table) };
}

/** Lists the folders and, given `ignores` to fill, asks git about each repository among them. */
async function listTree(root: string, ignores: Ignores | undefined) {
  const readState = async (repository: Repository, folder: string) => {
    const { reflog: _entries, ...state } = await readRepositoryState(repository, folder);
    return state;
  };
  const repository = ignores && isRepository(root) ? await openRepository(root) : undefined;
  const walker = walk(root);
  const top = walker.next().value;
  // git answers while the rest is walked.
  const [state, , rest] = await Promise.all([
    repository && readState(repository, ''),
    top && ignores?.learn(root, top, repository),
    [...walker],
  ]);

  const repositories = state ? [state] : [];
  for (const folder of ignores ? rest : []) {
    // A broken repository further in is a plain folder, as it is to the outer one.
    const isNested =
      folder.isRepository && !ignores?.ignoresFolder(folder.path) && isRepository(join(root, folder.path));
    const nested = isNested ? await openRepository(join(root, folder.path)).catch(() => undefined) : undefined;
    const nestedState = nested && (await readState(nested, folder.path).catch(() => undefined));
    await ignores?.learn(root, folder, nestedState && nested);
    if (nestedState) repositories.push(nestedState);
  }

  const others = new Set([
    ...(state?.uncommitted ?? []),
    ...rest.flatMap((folder) => (folder.isRepository ? folder.path : [])),
  ]);
  const isCommitted = ({ path: folder, isPlain }: Folder) =>
    repository && !repository.hasFilters && isPlain && !others.has(folder) && !liesIn(others, folder)
      ? (path: string) => !others.has(path) && isPlainName(path)
      : () => false;
  return { folders: top ? [top, ...rest] : [], repositories, isCommitted };
}

// The newest change time stands in for the file system's clock, which on a network disk is not ours.
function findRacySince(table: Table) {
  let newest = 0;
  for (let row = 0; row < table.paths.length; row++) newest = Math.max(newest, cell(table, row, Column.ctime));
  const tick = newest % 1000 === 0 ? 2000 : 50;
  return Math.min(newest, Date.now()) - tick;
}
