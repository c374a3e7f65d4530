import { join } from 'node:path';
import * as z from 'zod';
import { childOf, realPath } from '../../base/paths.ts';
import { gitPaths, openRepository, type Repository } from '../git.ts';

export const repositoryStateSchema = z.object({
  folder: z.string().describe('Relative to the workspace'),
  uncommitted: z.array(z.string()).describe('The files and folders that differ from HEAD, or that git does not track'),
  refs: z.record(z.string(), z.string()).describe('The commit of HEAD and of each branch'),
  reflogLength: z.number(),
  worktrees: z.array(z.string()),
});
export type RepositoryState = z.infer<typeof repositoryStateSchema>;

/** What git knows of the repository in a folder of the workspace. */
export async function readRepositoryState(root: string, folder: string): Promise<RepositoryState> {
  const repository = await openRepository(join(root, folder));
  const [status, flagged, refs, reflog, worktrees] = await Promise.all([
    readStatus(repository, '--untracked-files=normal', '--ignored=matching'),
    listUnwatched(repository),
    readRefs(repository),
    readReflog(repository, 'HEAD'),
    repository.text('worktree', 'list', '--porcelain'),
  ]);
  return {
    folder,
    uncommitted: [...status.map(({ path }) => path), ...flagged].map((path) => childOf(folder, path)),
    refs,
    reflogLength: reflog.length,
    worktrees: [...worktrees.matchAll(/^worktree (.*)/gm)].map(([, path = '']) => realPath(path)),
  };
}

export async function readStatus({ bytes }: Repository, ...flags: string[]): Promise<{ code: string; path: string }[]> {
  const entries = await bytes('status', '--porcelain', '-z', '--no-renames', '--ignore-submodules=dirty', ...flags);
  return gitPaths(entries).map((entry) => ({ code: entry.slice(0, 2), path: entry.slice(3).replace(/\/$/, '') }));
}

/** git says nothing of a file that is marked `assume-unchanged` or `skip-worktree`, so one that is there may differ. */
async function listUnwatched({ bytes, has }: Repository) {
  const entries = (await bytes('ls-files', '-v', '-z')).toString();
  return [...entries.matchAll(/(?:^|\0)([a-zS]) ([^\0]+)/g)].flatMap(([, flag, path = '']) =>
    flag === 'h' || has(path) ? path : [],
  );
}

async function readRefs({ text }: Repository) {
  const lines = (await text('show-ref', '--head')).split('\n').map((line) => line.split(' '));
  return Object.fromEntries(
    lines.flatMap(([commit = '', name = '']) =>
      /^HEAD|^refs\/(?:heads|remotes)\/|^refs\/stash/.test(name) ? [[name, commit]] : [],
    ),
  );
}

export interface ReflogEntry {
  commit: string;
  parent: string | undefined;
  /** What moved the ref, such as `commit: Add slugify` or `pull: Fast-forward`. */
  action: string;
}

/** Newest first. */
export async function readReflog({ text }: Repository, ref: string): Promise<ReflogEntry[]> {
  const lines = await text('log', '--walk-reflogs', '--ignore-missing', '--format=%H%x09%P%x09%gs', ref, '--');
  return lines.split('\n').flatMap((line) => {
    const [commit, parents = '', action = ''] = line.split('\t');
    return commit ? { commit, parent: parents.split(' ')[0] || undefined, action } : [];
  });
}
