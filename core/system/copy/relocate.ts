import { chmodSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, normalize, relative } from 'node:path';
import { execa } from 'execa';
import { unique } from '../../base/lists.ts';
import { isWithin, realPath } from '../../base/paths.ts';
import { escapeRegExp } from '../../base/text.ts';
import { listFolder } from '../folders.ts';
import { git } from '../git/git.ts';
import type { Copied } from './layout.ts';

const LARGEST_FILE = 64 * 1024 * 1024;

// The whole path and no more: neither /mnt/work/app nor /work/app-2 is /work/app, while -I/work/app is.
const pathPattern = (path: string) => `(?<![\\w.~-](?<!-[A-Za-z]))${escapeRegExp(path)}(?![\\w@+~-]|\\.\\w)`;

const replacePath = (text: string, from: string, to: string) =>
  text.replace(new RegExp(pathPattern(from), 'g'), () => to);

/** Text in which each path into one folder, also by way of a symlink, leads into another. */
export function relocate(text: string, from: string, to: string): string {
  return replacePath(text, from, to).replace(/(?<![\w.~/-])\/[^\s:;,="'`]+/g, (path) => {
    const reached = realPath(path);
    return isWithin(reached, from) ? to + reached.slice(from.length) : path;
  });
}

export function relocateVariables(env: NodeJS.ProcessEnv, from: string, to: string): NodeJS.ProcessEnv {
  const imports = unique([env.PYTHONPATH ?? '', ...findEditableInstalls(env, from)].filter(Boolean)).join(':');
  const { OLDPWD: _previous, ...all } = { ...env, ...(imports && { PYTHONPATH: imports }) } as NodeJS.ProcessEnv;
  return Object.fromEntries(Object.entries(all).map(([name, value]) => [name, value && relocate(value, from, to)]));
}

/** The repository's folders that an active Python environment outside it imports from. PYTHONPATH outranks them. */
function findEditableInstalls({ VIRTUAL_ENV, CONDA_PREFIX }: NodeJS.ProcessEnv, root: string) {
  const prefix = VIRTUAL_ENV ?? CONDA_PREFIX;
  if (!prefix || isWithin(realPath(prefix), root)) return [];
  const children = (folder: string) => listFolder(folder).map((name) => join(folder, name));
  const files = children(join(prefix, 'lib')).flatMap((python) => children(join(python, 'site-packages')));
  return files
    .flatMap((file) => {
      if (file.endsWith('.pth')) return readFileSync(file, 'utf8').split('\n');
      if (!/__editable__.*finder\.py$/.test(file)) return [];
      const mapping = /^MAPPING.*/m.exec(readFileSync(file, 'utf8'))?.[0] ?? '';
      return [...mapping.matchAll(/: '([^']+)'/g)].map(([, path = '']) => dirname(path));
    })
    .filter((path) => path.startsWith('/') && isWithin(realPath(path), root));
}

/**
 * The text files in a template that have an original's path in them: a virtual environment's scripts and .pth files, a
 * build's cache, git's hooks and config. Tracked files are the project's own, and stay as they are.
 */
export async function findFilesNaming(folder: string, checkouts: Copied[], gitFolders: string[]): Promise<string[]> {
  const patterns = checkouts.flatMap(({ original }) => ['-e', original]);
  const inGit = gitFolders.flatMap((path) => ['hooks/', 'config', 'config.worktree'].map((name) => join(path, name)));
  const search = ['-rlIF', '--null', '--devices=skip', '--exclude-dir=.git', ...patterns, '--', folder, ...inGit];
  const { stdout } = await execa('grep', search, { env: { LC_ALL: 'C' }, reject: false });
  const found = new Set(
    stdout.split('\0').flatMap((path) => (path && !path.includes('\uFFFD') ? normalize(path) : [])),
  );
  for (const { copy } of found.size > 0 ? checkouts : []) {
    const tracked = await git(copy, ['ls-files', '-z', '--recurse-submodules']);
    for (const path of tracked.split('\0')) found.delete(join(copy, path));
  }
  return [...found].map((path) => relative(folder, path)).filter((path) => basename(path) !== '.git');
}

/** Replaces each original's path with its copy's path in these files. Anything but a plain file is skipped. */
export function relocateFiles(paths: string[], checkouts: Copied[]): void {
  const replace = (text: string, { original, copy }: Copied) => replacePath(text, asBytes(original), asBytes(copy));
  for (const path of paths) {
    const stats = realPath(path) === path ? statSync(path, { throwIfNoEntry: false }) : undefined;
    if (!stats?.isFile() || stats.size > LARGEST_FILE) continue;
    chmodSync(path, stats.mode | 0o200);
    writeFileSync(path, checkouts.reduce(replace, readFileSync(path, 'latin1')), 'latin1');
    chmodSync(path, stats.mode);
  }
}

/** Text as a file holds it, one character to a byte. */
const asBytes = (text: string) => Buffer.from(text).toString('latin1');

// The ways to spell a path: plainly, with escaped slashes as some JSON writers do, and as in a URL.
const spellings = [asBytes, (path: string) => asBytes(path).replaceAll('/', '\\/'), encodeURIComponent];

/** A file's content, one character to a byte, with each original's path in place of its copy's. */
export function withOriginalPaths(content: string, places: Copied[]): string {
  let result = content;
  for (const { original, copy } of places.toSorted((a, b) => b.copy.length - a.copy.length))
    for (const spell of spellings) result = result.replaceAll(spell(copy), () => spell(original));
  return result;
}
