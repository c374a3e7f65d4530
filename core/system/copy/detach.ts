import { existsSync } from 'node:fs';
import { appendFile, cp, lstat, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { basename, isAbsolute, join, relative, resolve } from 'node:path';
import { realPath } from '../../base/paths.ts';
import { listFolder } from '../folders.ts';
import { git } from '../git/git.ts';
import { walk } from '../tree/walk.ts';
import { clone } from './clone.ts';
import type { Copied, Layout } from './layout.ts';

export interface GitFolders {
  /** `own` holds this work tree's own metadata, and `common` holds the metadata that all work trees share. */
  own: string;
  common: string;
}

export async function findGitFolders(repository: string): Promise<GitFolders> {
  const [own = '', common = ''] = (await git(repository, ['rev-parse', '--git-dir', '--git-common-dir'])).split('\n');
  return { own: resolve(repository, own), common: resolve(repository, common) };
}

// With no remote left, git could still push to a URL. A rule for one protocol outranks the general one.
const noTransport = ['', ...['file', 'ssh', 'git', 'http', 'https', 'ext'].map((name) => ` "${name}"`)]
  .map((name) => `[protocol${name}]\n\tallow = never\n`)
  .join('');

/** Gives a copied repository metadata of its own, with no way back to the original or on to its remotes. */
export async function detach(copy: string, { own, common }: GitFolders, layout: Layout): Promise<void> {
  const target = join(copy, '.git');
  const isPlain = (await lstat(target)).isDirectory() && own === common;
  if (!isPlain) {
    await rm(target, { recursive: true });
    await mkdir(target);
    await copyEntries(common, target, own === common ? [] : ['HEAD', 'index', 'config.worktree']);
    if (own !== common) await copyEntries(own, target, ['commondir', 'gitdir', 'locked']);
  }
  for (const name of ['worktrees', 'modules', 'index.lock', 'remotes', 'branches']) {
    await rm(join(target, name), { recursive: true, force: true });
  }
  await repairGitLinks({ original: common, copy: target }, layout);
  for (const name of ['config', 'config.worktree']) await removeOutwardConfig(join(target, name));
  await appendFile(join(target, 'config'), `\n[core]\n\tbare = false\n${noTransport}`);
  await copyBorrowedObjects(common, copy);
}

/** Makes a copied worktree a linked worktree of the copied main checkout. Gives the folder of its own metadata. */
export async function linkWorktree(copy: string, mainCopy: string, { own }: GitFolders): Promise<string> {
  const target = join(mainCopy, '.git/worktrees', basename(own));
  await mkdir(target, { recursive: true });
  await copyEntries(own, target, ['commondir', 'gitdir', 'locked', 'index.lock']);
  await removeOutwardConfig(join(target, 'config.worktree'));
  await rm(join(copy, '.git'));
  await writeFile(join(copy, '.git'), `gitdir: ${relative(copy, target)}\n`);
  await writeFile(join(target, 'commondir'), '../..\n');
  return target;
}

async function copyEntries(from: string, to: string, left: string[]) {
  // The main work tree keeps its own state, such as a merge under way, in the same folder as the shared metadata.
  const isMainState = (name: string) => left.includes('HEAD') && /^[A-Z_]+$|^rebase-|^sequencer$/.test(name);
  const names = listFolder(from).filter(
    (name) => ![...left, 'worktrees', 'modules'].includes(name) && !isMainState(name),
  );
  await clone(
    names.map((name) => join(from, name)),
    to,
  );
}

/**
 * A link among the hooks is repaired like a link in the tree, since a script may look for its neighbours. Any other
 * link is replaced by a copy of its target, because some tools make a work tree by linking `objects` or `config` to
 * those of another work tree.
 */
async function repairGitLinks(within: Copied, layout: Layout) {
  const links = [...walk(within.copy)].flatMap((folder) => folder.links);
  for (const name of links.filter((path) => path !== 'HEAD')) {
    const [source, link] = [join(within.original, name), join(within.copy, name)];
    const isHook = name === 'hooks' ? layout.holds(realPath(source)) : name.startsWith('hooks/');
    if (isHook) await layout.repairLink(name, within);
    else {
      await rm(link);
      if (existsSync(source)) await cp(source, link, { recursive: true, dereference: true });
    }
  }
}

async function removeOutwardConfig(file: string) {
  if (!existsSync(file)) return;
  const config = (...args: string[]) => git('/', ['config', '--file', file, ...args], { none: 5 });
  const entries = new Map(
    (await config('--list', '--null')).split('\0').map((entry) => entry.split('\n') as [string, string | undefined]),
  );
  for (const [name, value = ''] of entries) {
    const leadsOut =
      /^(?:remote\.|core\.(?:worktree|bare|fsmonitor)$|branch\..*\.(?:push)?remote$|extensions\.partialclone$)/.test(
        name,
      );
    if (leadsOut) await config('--unset-all', name);
    // Each copy replaces only the original's real path, and would miss a path that goes through a link.
    else if (name === 'core.hookspath' && isAbsolute(value)) await config('--replace-all', name, realPath(value));
  }
}

/** A clone made with `--shared` or `--reference` reads objects from another repository. */
async function copyBorrowedObjects(common: string, copy: string) {
  const alternates = join(copy, '.git/objects/info/alternates');
  if (!existsSync(alternates)) return;
  const lenders = (await readFile(alternates, 'utf8')).split('\n').filter((line) => line && !line.startsWith('#'));
  await writeFile(alternates, `${lenders.map((lender) => resolve(common, 'objects', lender)).join('\n')}\n`);
  await git(copy, ['repack', '-a', '-d', '--quiet']);
  await rm(alternates);
}
