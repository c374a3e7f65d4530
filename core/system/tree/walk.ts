import { readdirSync } from 'node:fs';
import { codeOf } from '../../base/errors.ts';
import { childOf, liesIn, nameFromBytes, onDisk, parentOf } from '../../base/paths.ts';

export interface Folder {
  path: string;
  /** Every entry of the folder that is not itself a folder, except `.git`. */
  files: string[];
  /** Those of the files that are symlinks. */
  links: string[];
  /** All of the files are regular ones. */
  isPlain: boolean;
  isRepository: boolean;
  isUnreadable: boolean;
}

/**
 * Every folder under the root, parents first. Symlinks are not followed, and `.git` is not entered. Given paths, it keeps
 * to the folders above them and in them.
 */
export function* walk(root: string, only?: Set<string>): Generator<Folder, undefined> {
  const above = foldersOf(only ?? []);
  const queue = [''];
  for (let path = queue.pop(); path !== undefined; path = queue.pop()) {
    if (only && !above.has(path) && !only.has(path) && !liesIn(only, path)) continue;
    const folder: Folder = { path, files: [], links: [], isPlain: true, isRepository: false, isUnreadable: false };
    try {
      for (const entry of list(`${root}/${path}`)) {
        const name = typeof entry.name === 'string' ? entry.name : nameFromBytes(entry.name);
        if (name === '.git') folder.isRepository = true;
        else (entry.isDirectory() ? queue : folder.files).push(childOf(path, name));
        folder.isPlain &&= entry.isFile() || entry.isDirectory();
        if (name !== '.git' && entry.isSymbolicLink()) folder.links.push(childOf(path, name));
      }
    } catch (error) {
      if (path === '') throw error;
      if (hasVanished(error)) continue;
      folder.isUnreadable = true;
    }
    yield folder;
  }
}

/** All the folders above these paths. */
export function foldersOf(paths: Iterable<string>): Set<string> {
  const folders = new Set(['']);
  for (const path of paths)
    for (let folder = parentOf(path); !folders.has(folder); folder = parentOf(folder)) folders.add(folder);
  return folders;
}

/** What stands for a folder in a table: its files, or itself if it could not be listed. */
export const entriesOf = ({ path, files, isUnreadable }: Folder): string[] => (isUnreadable ? [path] : files);

export const hasVanished = (error: unknown): boolean => codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';

function list(path: string) {
  const entries = readdirSync(onDisk(path), { withFileTypes: true });
  const isGarbled = entries.some(({ name }) => name.includes('\uFFFD'));
  return isGarbled ? readdirSync(onDisk(path), { withFileTypes: true, encoding: 'buffer' }) : entries;
}
