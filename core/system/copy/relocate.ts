import { chmodSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { execa } from 'execa';
import { unique } from '../../base/lists.ts';
import { isWithin, realPath } from '../../base/paths.ts';
import { escapeRegExp } from '../../base/text.ts';
import { listFolder } from '../folders.ts';
import { git } from '../git/git.ts';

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
 * The text files that tools left in a copied repository with the original's path in them: a virtual environment's
 * scripts and .pth files, a build's cache, git's hooks. Tracked files are the project's own, and stay as they are.
 */
export async function findFilesNaming(original: string, copy: string): Promise<string[]> {
  const search = ['-rlIF', '--null', '--devices=skip', '--exclude-dir=.git', '-e', original, '--', '.', '.git/hooks/'];
  const { stdout } = await execa('grep', search, { cwd: copy, env: { LC_ALL: 'C' }, reject: false });
  const found = stdout.split('\0').filter((path) => path && !path.includes('\uFFFD'));
  if (found.length === 0) return [];
  const tracked = new Set((await git(copy, ['ls-files', '-z', '--recurse-submodules'])).split('\0'));
  return found.map((path) => relative('.', path)).filter((path) => !tracked.has(path));
}

/** Replaces one folder's path by another's in those of these files that are still plain files. */
export function relocateFiles(root: string, paths: Iterable<string>, from: string, to: string): void {
  const asBytes = (text: string) => Buffer.from(text).toString('latin1');
  for (const path of [...paths].map((name) => join(root, name))) {
    const stats = realPath(path) === path ? statSync(path, { throwIfNoEntry: false }) : undefined;
    if (!stats?.isFile() || stats.size > LARGEST_FILE) continue;
    chmodSync(path, stats.mode | 0o200);
    writeFileSync(path, replacePath(readFileSync(path, 'latin1'), asBytes(from), asBytes(to)), 'latin1');
    chmodSync(path, stats.mode);
  }
}
