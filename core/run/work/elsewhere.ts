import { hash } from 'node:crypto';
import { lstatSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { isWithin, onDisk } from '../../base/paths.ts';
import { type Change, describePlace } from '../../model/schemas/observed.ts';
import {
  diffCommits,
  findNewCommits,
  kindOfStatus,
  listCommits,
  listCommittedPaths,
  type NewCommit,
} from '../../system/git/commits.ts';
import { openRepository, type Repository } from '../../system/git/git.ts';
import { readReflog, readStatus } from '../../system/git/state.ts';
import type { Snapshot } from '../../system/tree/snapshot.ts';
import { digestOf } from '../../system/tree/table.ts';
import type { RepositoryHistory } from './git-changes.ts';

/** What ties a worktree or a branch to the run. */
export interface Traces {
  startedAt: string;
  /** Where the agent says that it worked, and the paths that it wrote. */
  places: string[];
  isMentioned(name: string): boolean;
}

/**
 * Finds the work that is not in the tree: in another worktree, or committed on another branch. Other jobs may share the
 * repository. So a worktree counts only if the run left some trace of using it. A branch that has neither a trace nor
 * a worktree may be anyone's, and is marked.
 */
export async function findWorkElsewhere(
  before: Snapshot,
  history: RepositoryHistory,
  { startedAt, places, isMentioned }: Traces,
): Promise<Change[]> {
  const { root } = before;
  const { refs } = history.after;
  const { repository } = history;
  const found: Change[] = [];

  for (const folder of history.worktrees) {
    const isNew = !history.before?.worktrees.includes(folder);
    const signs = [isNew, isWithin(folder, root), isMentioned(basename(folder))];
    if (signs.filter(Boolean).length < 2 && !places.some((path) => isWithin(path, folder))) continue;
    const changes = await findInWorktree(folder, history).catch(() => []);
    for (const change of changes) {
      if (isNew || changedAt(join(folder, change.path)) >= Date.parse(startedAt))
        found.push({ ...change, worktree: relative(root, folder) });
    }
  }
  for (const [ref, tip] of Object.entries(refs)) {
    const branch = /^refs\/(?:heads|remotes)\/(.*)/.exec(ref)?.[1];
    if (!branch || tip === refs.HEAD || tip === history.before?.refs[ref]) continue;
    const isTraced = isMentioned(branch) || history.commits.some(({ commit }) => commit === tip);
    if (!isTraced && (history.checkedOut.includes(ref) || !ref.startsWith('refs/heads/'))) continue;
    const own = await findNewCommits(repository, await readReflog(repository, ref), history.before);
    for (const change of await findCommitted(repository, tip, [...history.commits, ...own], refs.HEAD)) {
      if (await wasThereBefore(repository, before, tip, change.path)) continue;
      found.push({ ...change, branch, ...(!isTraced && { untraced: true }) });
    }
  }
  return firstOfEach(found, (change) => `${describePlace(change)}\0${change.path}`);
}

/** When a file last changed. For a deleted file, that is the time of its folder. */
function changedAt(path: string): number {
  try {
    return lstatSync(onDisk(path)).ctimeMs;
  } catch {
    return changedAt(dirname(path));
  }
}

async function findInWorktree(folder: string, { before }: RepositoryHistory) {
  const worktree = await openRepository(folder);
  const commits = await findNewCommits(worktree, await readReflog(worktree, 'HEAD'), before);
  const status = await readStatus(worktree, '--untracked-files=all');
  const uncommitted = status.map(({ code, path }) => ({ path, kind: kindOfStatus(code) }));
  return [...(await findCommitted(worktree, await worktree.text('rev-parse', 'HEAD'), commits)), ...uncommitted];
}

/** The net changes of the run's own commits that lead to `tip` and not to `head`. */
async function findCommitted(repository: Repository, tip: string, commits: NewCommit[], head?: string) {
  if (commits.length === 0) return [];
  const below = [...(await listCommits(repository, [tip], head ? [head] : []))];
  const own = below.flatMap((id) => commits.find(({ commit }) => commit === id) ?? []);
  if (own.length === 0) return [];
  const touched = await listCommittedPaths(repository, own);
  const changes = await diffCommits(repository, [{ commit: tip, parent: own.at(-1)?.parent }]);
  return changes
    .filter(({ path }) => touched.has(path))
    .map((change) => ({ ...change, committed: true, gitCommand: touched.get(change.path) }));
}

/** To commit what lay uncommitted before the run is no work. */
async function wasThereBefore({ bytes }: Repository, { table, repositories }: Snapshot, tip: string, path: string) {
  if (!repositories[0]?.uncommitted.some((listed) => isWithin(path, listed))) return false;
  const row = table.paths.indexOf(path);
  const content = await bytes('cat-file', 'blob', `${tip}:${path}`).catch(() => undefined);
  return content ? row !== -1 && hash('sha256', content, 'buffer').equals(digestOf(table, row)) : row === -1;
}

export const firstOfEach = (changes: Change[], keyOf: (change: Change) => string): Change[] =>
  [...new Map(changes.toReversed().map((change) => [keyOf(change), change])).values()].reverse();
