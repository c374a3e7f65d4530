import { join } from 'node:path';
import { liesIn } from '../../base/paths.ts';
import { isPlainName } from '../git/content.ts';
import { isRepository, openRepository, type Repository } from '../git/git.ts';
import { type RepositoryState, readRepositoryState } from '../git/state.ts';
import { copyIndex, type IndexCopy, sortPaths } from './git-index.ts';
import { Ignores, readGitRules } from './ignores.ts';
import { startHelpers } from './measure.ts';
import { type Folder, walk } from './walk.ts';

// From about 5,000 tracked files, git saves more time than it takes to ask it.
const LARGE_INDEX_BYTES = 500_000;

/** Lists the folders that have to be measured, and asks git about each repository among them. */
export async function listTree(root: string, { withoutGit = false, largeIndexBytes = LARGE_INDEX_BYTES }) {
  const repository = !withoutGit && isRepository(root) ? await openRepository(root) : undefined;
  const isTrusted = repository && !repository.hasFilters;
  const bytes = isTrusted ? copyIndex(repository, largeIndexBytes) : undefined;
  const sorting = repository && bytes && sortPaths(repository, bytes);
  // git answers while the tree is walked, or while its index is read.
  const [top, sorted, all] = await Promise.all([
    repository &&
      askGit(
        repository,
        '',
        sorting?.then((paths) => paths?.mayBeUncommitted),
      ),
    sorting,
    bytes ? undefined : listFolders(root),
  ]);
  // We read only an index of SHA-1 ids. Where case is ignored, git's name for a file need not be the one on disk.
  const isUsable = bytes && sorted && top?.state.refs.HEAD?.length === 40 && !top.rules.ignoreCase;
  const index: IndexCopy | undefined = isUsable
    ? { bytes, walked: [...top.state.uncommitted, ...sorted.toMeasure] }
    : undefined;
  const folders = all ?? (await listFolders(root, index && new Set(index.walked)));

  const ignores = new Ignores();
  const repositories: RepositoryState[] = [];
  for (const folder of withoutGit ? [] : folders) {
    if (ignores.ignoresFolder(folder.path)) continue;
    // A broken nested repository is measured as a plain folder, which is how the outer repository sees it.
    const known = folder.path === '' ? top : await askNested(root, folder).catch(() => undefined);
    ignores.learn(root, folder, known?.rules);
    if (known) repositories.push(known.state);
  }

  const nested = folders.filter(({ path, isRepository }) => isRepository && path !== '').map(({ path }) => path);
  const others = new Set([...(top?.state.uncommitted ?? []), ...nested]);
  const isCommitted = ({ path: folder, isPlain }: Folder) =>
    isTrusted && isPlain && !others.has(folder) && !liesIn(others, folder)
      ? (path: string) => !others.has(path) && isPlainName(path)
      : () => false;
  return { folders, ignores, repositories, isCommitted, index };
}

async function askGit(repository: Repository, folder: string, paths?: Promise<string[] | undefined>) {
  const [{ state, index }, rules] = await Promise.all([
    readRepositoryState(repository, folder, paths),
    readGitRules(repository),
  ]);
  return { state, rules: { ...rules, tracked: index.replace(/\0. /g, '\0') } };
}

async function askNested(root: string, folder: Folder) {
  const path = join(root, folder.path);
  return folder.isRepository && isRepository(path) ? askGit(await openRepository(path), folder.path) : undefined;
}

async function listFolders(root: string, only?: Set<string>) {
  const folders: Folder[] = [];
  let files = 0;
  for (const folder of walk(root, only)) {
    folders.push(folder);
    files += folder.files.length;
    // Threads take about as long to start as the rest of the tree takes to walk.
    startHelpers(files);
  }
  return folders;
}
