import { realpath } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { git } from './git.ts';

/** The top of the repository that a linked worktree belongs to. Any other repository is its own. */
export async function findMainRoot(root: string): Promise<string> {
  const common = await realpath(resolve(root, await git(root, ['rev-parse', '--git-common-dir'])));
  return basename(common) === '.git' ? dirname(common) : root;
}
