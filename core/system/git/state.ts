import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { orUndefined } from '../../base/errors.ts';
import { unique } from '../../base/lists.ts';
import { childOf, onDisk, realPath } from '../../base/paths.ts';
import { isPlainName } from './content.ts';
import { gitPaths, gitText, type Repository } from './git.ts';

export const repositoryStateSchema = z.object({
  folder: z.string().describe('Relative to the workspace'),
  uncommitted: z.array(z.string()).describe('The files and folders that differ from HEAD, or that git does not track'),
  refs: z.record(z.string(), z.string()).describe('The commit of HEAD and of each branch'),
  reflogLength: z.number(),
  worktrees: z.array(z.string()),
});
export type RepositoryState = z.infer<typeof repositoryStateSchema>;

// A longer list of paths makes git no quicker, and may not fit on a command line.
const MOST_PATHS = 100;

/**
 * What git knows of the repository in a folder of the workspace. With `paths`, relative to that repository, other paths
 * may be left out of `uncommitted`.
 */
export async function readRepositoryState(
  repository: Repository,
  folder: string,
  paths?: Promise<string[] | undefined> | string[],
) {
  const isAsked = !Array.isArray(paths) || paths.length > 0;
  const [status, listed, refs, reflogLength, worktrees] = await Promise.all([
    Promise.resolve(paths).then((known) => listUncommitted(repository, known)),
    isAsked ? repository.bytes('ls-files', '-v', '-z', '--cached', '--resolve-undo').then(gitText) : '',
    readRefs(repository),
    countReflog(repository),
    existsSync(join(repository.commonFolder, 'worktrees')) ? repository.text('worktree', 'list', '--porcelain') : '',
  ]);
  // After the tracked files, git lists those whose conflict was ended by staging them, each with the flag U.
  const [index = '', ...undoable] = `\0${listed}`.split(/(?<=\0)U /);
  const resolved = undoable.map((entry) => ({ path: entry.slice(entry.indexOf('\t') + 1, -1) }));
  const flagged = [...index.matchAll(/\0([hsSM]) ([^\0]+)/g)].map(([, flag = '', path = '']) => ({ flag, path }));
  // git says nothing of a file that is marked `assume-unchanged` or `skip-worktree`, so such a file may have changed if
  // it exists.
  const unwatched = flagged.filter(
    ({ flag, path }) => flag === 'h' || (flag !== 'M' && existsSync(onDisk(join(repository.folder, path)))),
  );
  const inWorkspace = (entries: { path: string }[]) => unique(entries.map(({ path }) => childOf(folder, path)));
  const state: RepositoryState = {
    folder,
    uncommitted: inWorkspace([...status, ...unwatched]),
    refs,
    reflogLength,
    worktrees: [...worktrees.matchAll(/^worktree (.*)/gm)].map(([, path = '']) => realPath(path)),
  };
  const checkedOut = [...worktrees.matchAll(/^branch (.*)/gm)].map(([, ref = '']) => ref);
  const unmerged = inWorkspace(flagged.filter(({ flag }) => flag === 'M'));
  return { state, index, checkedOut, unmerged, staged: inWorkspace(resolved) };
}

async function listUncommitted(repository: Repository, paths: string[] | undefined) {
  if (paths?.length === 0) return [];
  const isFew = paths && paths.length <= MOST_PATHS && paths.every(isPlainName);
  const only = isFew ? paths.map((path) => `:(literal)${path}`) : [];
  return readStatus(repository, '--untracked-files=normal', '--ignored=matching', '--', ...only);
}

/** How many entries HEAD's reflog has. If the reflog is a plain file, each line that leads to a commit is an entry. */
async function countReflog(repository: Repository): Promise<number> {
  const log = orUndefined(() => readFileSync(join(repository.gitFolder, 'logs/HEAD'), 'latin1'));
  if (log === undefined) return (await readReflog(repository, 'HEAD')).length;
  return log.match(/^[\da-f]+ (?!0+ )[\da-f]+ /gm)?.length ?? 0;
}

export async function readStatus({ bytes }: Repository, ...flags: string[]): Promise<{ code: string; path: string }[]> {
  const entries = await bytes('status', '--porcelain', '-z', '--no-renames', '--ignore-submodules=dirty', ...flags);
  return gitPaths(entries).map((entry) => ({ code: entry.slice(0, 2), path: entry.slice(3).replace(/\/$/, '') }));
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
