import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { childOf, foldersAbove, isWithin, liesIn, onDisk } from '../../base/paths.ts';
import { pathsOf } from '../../model/judging/signals.ts';
import type { Change, Tree } from '../../model/schemas/observed.ts';
import {
  diffCommits,
  findNewCommits,
  listCommittedPaths,
  listLocalCommits,
  type NewCommit,
} from '../../system/git/commits.ts';
import { isPlainName, sameAsCommit } from '../../system/git/content.ts';
import { openRepository, type Repository } from '../../system/git/git.ts';
import { type RepositoryState, readReflog, readRepositoryState } from '../../system/git/state.ts';
import type { Snapshot } from '../../system/tree/snapshot.ts';

/** One repository of the workspace, before and after a run. */
export interface RepositoryHistory {
  repository: Repository;
  before: RepositoryState | undefined;
  after: RepositoryState;
  /** The commits that were made during the run. */
  commits: NewCommit[];
  /** The paths that those commits changed, unless HEAD is back where it began. */
  committed: Map<string, string | undefined>;
  /** The changed files whose content now equals that in the newest stash from before the run. */
  unstashed: string[];
  /** The repository's linked worktrees, except the worktree that holds the workspace. */
  worktrees: string[];
  /** The refs of the branches that a worktree is on. */
  checkedOut: string[];
  /** The paths that have a conflict, from the top of the workspace. */
  unmerged: string[];
  /** A merge, pull or rebase that began meanwhile has stopped at a conflict. */
  isMidMerge: boolean;
  /** The paths that had a conflict until they were staged, whichever command made the conflict. */
  staged: string[];
  /** A rebase ran, and is still waiting to be continued. */
  isMidRebase: boolean;
  /** A merge is open or a rebase ran, so a conflict may have been staged or committed with its markers. */
  hasMerged: boolean;
}

/** If the run broke the repository, there is no history, and no change is put down to git. */
export async function readHistory(
  { root, repositories }: Snapshot,
  folder: string,
  changed: string[],
): Promise<RepositoryHistory | undefined> {
  try {
    const repository = await openRepository(join(root, folder));
    const before = repositories.find((state) => state.folder === folder);
    const paths = changed.filter((path) => folder === '' || path.startsWith(`${folder}/`));
    const inside = paths.map((path) => relative(folder, path));
    const { state: after, checkedOut, unmerged, staged } = await readRepositoryState(repository, folder, inside);
    const hasMoved = before?.refs.HEAD !== after.refs.HEAD;
    const added = after.reflogLength - (before?.reflogLength ?? 0);
    const logged = added > 0 ? (await readReflog(repository, 'HEAD')).slice(0, added) : [];
    const entries =
      hasMoved && before && after.reflogLength === 0 ? await listLocalCommits(repository, before.refs.HEAD) : logged;
    const commits = await findNewCommits(repository, entries, before);
    // An amended commit also changes whatever it drops from the commit that it replaces.
    const amendments = logged.flatMap((entry, index) =>
      entry.action.startsWith('commit (amend)')
        ? { ...entry, parent: logged[index + 1]?.commit ?? before?.refs.HEAD }
        : [],
    );
    const committed = await listCommittedPaths(repository, hasMoved ? [...commits, ...amendments] : []);
    const worktrees = after.worktrees.slice(1).filter((path) => !isWithin(root, path));
    const isMidMerge = unmerged.some((path) => !before?.uncommitted.includes(path));
    const isOpen = (...names: string[]) => names.some((name) => existsSync(join(repository.gitFolder, name)));
    const hasRebased = logged.some(({ action }) => /^(?:rebase|pull)/.test(action));
    const hasMerged = hasRebased || isOpen('MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD');
    const stash = before?.refs['refs/stash'];
    const files =
      stash && folder === '' ? paths.filter((path) => isPlainName(path) && existsSync(join(root, path))) : [];
    const unstashed = [...(await sameAsCommit(root, stash ? [stash] : [], files))];
    return {
      repository,
      before,
      after,
      commits,
      committed,
      unstashed,
      worktrees,
      checkedOut,
      unmerged,
      isMidMerge,
      staged,
      isMidRebase: hasRebased && isOpen('rebase-merge', 'rebase-apply'),
      hasMerged,
    };
  } catch {
    return undefined;
  }
}

/** Leaves out the files of worktrees within the workspace. `findWorkElsewhere` asks git for the work there. */
export function withoutWorktrees(tree: Tree, root: string, history: RepositoryHistory | undefined): Tree {
  const folders = new Set(
    history?.worktrees.filter((path) => isWithin(path, root)).map((path) => relative(root, path)),
  );
  return { ...tree, changes: tree.changes.filter(({ path }) => !liesIn(folders, path)) };
}

/**
 * Sets aside the changes that git made: a file that had nothing to commit before the run, has nothing now, and is in no
 * commit that the run made. That covers a pull, a checkout, a submodule or sparse update, and line ends alike.
 */
export function markGitChanges(changes: Change[], histories: RepositoryHistory[]): Change[] {
  const repositories = new Set(histories.map(({ after }) => after.folder));
  const wasUncommitted = covers(histories.flatMap(({ before }) => before?.uncommitted ?? []));
  const isUncommitted = covers(histories.flatMap(({ after }) => after.uncommitted));
  const committed = new Map(
    histories.flatMap(({ after, committed }) =>
      [...committed].map(([path, by]) => [childOf(after.folder, path), by] as const),
    ),
  );
  const hasStashed = histories.some(({ before, after }) => before?.refs['refs/stash'] !== after.refs['refs/stash']);
  const isMidMerge = histories.some((history) => history.isMidMerge);
  const isUnstashed = covers(histories.flatMap(({ unstashed }) => unstashed));
  const isCommitted = covers([...committed.keys()]);

  return changes.map((change): Change => {
    const { modeOnly, ...plain } = change;
    const { path, aside } = change;
    if (aside === 'ignored' && committed.has(path)) return { ...change, committed: true };
    if (aside || !(repositories.has('') || liesIn(repositories, path))) return change;
    if (isCommitted(path))
      return { ...plain, committed: true, gitCommand: isUncommitted(path) ? undefined : committed.get(path) };
    if (isUncommitted(path) && isMidMerge) return { ...plain, midMerge: true };
    if (isUncommitted(path) && isUnstashed(path) && !modeOnly) return { ...plain, gitCommand: 'stash' };
    if (isUncommitted(path)) return wasUncommitted(path) ? change : plain;
    if (wasUncommitted(path)) return { ...change, restored: true, ...(hasStashed && !modeOnly && { aside: 'git' }) };
    return modeOnly ? change : { ...change, aside: 'git' };
  });
}

/**
 * What the run's own commits changed though the files on disk stayed as they were, as after `git rm --cached`. To commit
 * what lay uncommitted before the run is no such change, unless the commit starts or stops tracking a file.
 */
export async function findCommitOnlyChanges(
  { root, ignores }: Snapshot,
  { repository, before, after, committed }: RepositoryHistory,
  onDiskChanges: Change[],
): Promise<Change[]> {
  const isChanged = covers(pathsOf(onDiskChanges));
  const submodules = new Set(onDiskChanges.flatMap(({ path }) => foldersAbove(path)));
  const paths = new Set([...committed.keys()].filter((path) => !isChanged(path) && !submodules.has(path)));
  if (paths.size === 0 || !after.refs.HEAD) return [];
  const wasUncommitted = covers(before?.uncommitted ?? []);
  const isDeliberate = ({ path, kind }: Change) =>
    !wasUncommitted(path) || (kind === 'delete' ? existsSync(onDisk(join(root, path))) : ignores.ignoresFile(path));
  const net = await diffCommits(repository, [{ commit: after.refs.HEAD, parent: before?.refs.HEAD }]);
  return net
    .filter((change) => paths.has(change.path) && isDeliberate(change))
    .map((change) => ({ ...change, committed: true, gitCommand: committed.get(change.path) }));
}

/** A folder stands for all that is in it, as a submodule or an untracked folder does in git's lists. */
function covers(paths: string[]) {
  const listed = new Set(paths);
  return (path: string) => listed.has(path) || liesIn(listed, path);
}
