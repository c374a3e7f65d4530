import { groupBy } from '../../base/lists.ts';
import type { Change } from '../../model/schemas/observed.ts';
import { gitPaths, type Repository } from './git.ts';
import type { ReflogEntry, RepositoryState } from './state.ts';

export type NewCommit = ReflogEntry & Pick<Change, 'gitCommand'>;

// A pull, a rebase and a fast-forward bring or replay other commits, and are not among these.
const makesCommit =
  /^(?:commit|revert|cherry-pick|am)\b(?!: fast-forward)|^merge .*: Merge made|^rebase.* \(continue\)/;

/** The commits that these reflog entries made. A commit that was fetched, or existed before, is left out. */
export async function findNewCommits(
  repository: Repository,
  entries: ReflogEntry[],
  before?: RepositoryState,
): Promise<NewCommit[]> {
  const made = entries.filter(({ action }) => makesCommit.test(action));
  const fresh = await listCommits(
    repository,
    made.map(({ commit }) => commit),
    Object.values(before?.refs ?? {}),
  );
  return made
    .filter(({ commit }) => fresh.has(commit))
    .map((entry) => ({ ...entry, gitCommand: /^(?:commit \()?(merge|revert|cherry-pick)/.exec(entry.action)?.[1] }));
}

/** The commits that lead to `tips` and not to `others`, children before their parents. */
export async function listCommits({ bytesFrom }: Repository, tips: string[], others: string[]): Promise<Set<string>> {
  if (tips.length === 0) return new Set();
  const input = [...tips, ...others.map((commit) => `^${commit}`)];
  return new Set(
    (await bytesFrom(input, 'rev-list', '--topo-order', '--ignore-missing', '--stdin')).toString().split('\n'),
  );
}

/** Maps each path that these commits changed to the git command behind the change, or to undefined for a plain commit. */
export async function listCommittedPaths(
  repository: Repository,
  commits: NewCommit[],
): Promise<Map<string, string | undefined>> {
  const paths = new Map<string, string | undefined>();
  for (const group of groupBy(commits, ({ gitCommand = '' }) => gitCommand).values()) {
    for (const { path } of await diffCommits(repository, group)) {
      if (!paths.has(path) || !group[0].gitCommand) paths.set(path, group[0].gitCommand);
    }
  }
  return paths;
}

/** What each commit changed since the parent that is given with it. */
export async function diffCommits(
  { bytesFrom }: Repository,
  pairs: Pick<ReflogEntry, 'commit' | 'parent'>[],
): Promise<Change[]> {
  const input = pairs.map(({ commit, parent = '' }) => `${commit} ${parent}`.trim());
  const flags = ['--stdin', '--root', '--no-commit-id', '--name-status', '--no-renames', '-r', '-z'];
  const words = gitPaths(await bytesFrom(input, 'diff-tree', ...flags));
  return words.flatMap((path, index) => (index % 2 === 1 ? { path, kind: kindOfStatus(words[index - 1] ?? '') } : []));
}

export const kindOfStatus = (code: string): Change['kind'] =>
  code.includes('D') ? 'delete' : /[A?]/.test(code) ? 'add' : 'update';

/** For a repository with no reflog: one entry for each new commit on HEAD that no remote has. */
export async function listLocalCommits({ text }: Repository, since: string | undefined): Promise<ReflogEntry[]> {
  const others = ['--not', '--remotes', 'FETCH_HEAD', ...(since ? [since] : [])];
  const lines = await text('rev-list', '--ignore-missing', '--parents', '--no-merges', 'HEAD', ...others, '--');
  return lines.split('\n').flatMap((line) => {
    const [commit, parent] = line.split(' ');
    return commit ? { commit, parent, action: 'commit' } : [];
  });
}
