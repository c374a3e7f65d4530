import { realpath } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { git, isRepository, locateWorkspace } from './git.ts';

/** The repository that a folder lies in. For a linked worktree, `mainRoot` is the top of the one that it belongs to. */
export async function locateRepository(folder: string): Promise<{ root: string; cwd: string; mainRoot: string }> {
  const { root, cwd } = await locateWorkspace(folder);
  if (!isRepository(root))
    throw new InputError(`${cwd} is not in a git repository. Run git init there, or pass --repo.`);
  const common = await realpath(resolve(root, await git(root, ['rev-parse', '--git-common-dir'])));
  return { root, cwd, mainRoot: basename(common) === '.git' ? dirname(common) : root };
}
