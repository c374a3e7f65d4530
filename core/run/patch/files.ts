import { lstatSync, mkdtempSync, readFileSync, type Stats } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { orUndefined } from '../../base/errors.ts';
import { groupsOf } from '../../base/lists.ts';
import { onDisk, parentOf } from '../../base/paths.ts';
import { type Change, describePlace } from '../../model/schemas/observed.ts';
import type { LeftOutReason } from '../../model/schemas/record.ts';
import type { Copy } from '../../system/copy/copies.ts';
import { openRepository } from '../../system/git/git.ts';

/** A file or link before or after a run. Content is held as Latin-1 text, one character to a byte. */
export interface Version {
  mode: '100644' | '100755' | '120000';
  content: string;
}

/** A change with a role is kept beside the patch: it would undo the user's own change, or the patch has its path already. */
export type Selected = Change & { role?: 'undoes' | 'other version' };

export interface ChangedFile {
  path: string;
  /** Where the run's version lies. */
  source: string;
  before: Version | undefined;
  after: Version | undefined;
}

export interface LeftOutFile extends Pick<ChangedFile, 'path' | 'source'> {
  reason: LeftOutReason;
}

interface Located extends Pick<ChangedFile, 'path' | 'source'> {
  old: Stats | undefined;
  now: Stats | undefined;
  size: number;
  change: Selected;
}

const LARGEST_FILE = 64 * 1024 ** 2;
const MOST_BYTES = 256 * 1024 ** 2;
// `git apply` refuses a whole patch for one such name.
const refusedName = /(?:^|[/\\])(?:\.git|git~1)[. ]*(?:$|[/\\:])/i;

/** Reads each changed file as it was and as it is, the smallest first, and says which cannot be in a patch. */
export async function readChanges(copy: Copy, changes: Selected[], scratch: string) {
  const located: Located[] = [];
  for (const group of groupsOf(changes, describePlace)) {
    const folder = await locate(copy.root, group, scratch);
    for (const change of group) {
      const { path } = change;
      const [old, now] = [findFile(copy.template, path), findFile(folder, path)];
      located.push({
        path,
        source: join(folder, path),
        old,
        now,
        change,
        size: (old?.size ?? 0) + (now?.size ?? 0),
      });
    }
  }

  const files: ChangedFile[] = [];
  const leftOut: LeftOutFile[] = [];
  let total = 0;
  const readOne = ({ path, source, old, now, size, change }: Located): ChangedFile | LeftOutReason => {
    if (change.role === 'undoes') return 'undone';
    if (Math.max(old?.size ?? 0, now?.size ?? 0) > LARGEST_FILE || total + size > MOST_BYTES) return 'too-large';
    if (path.includes(basename(dirname(copy.folder)))) return 'names-copy';
    const before = old && orUndefined(() => readVersion(join(copy.template, path), old, copy));
    const found = now && orUndefined(() => readVersion(source, now, copy));
    if ((old && !before) || (now && !found) || refusedName.test(path)) return 'not-a-file';
    const after = found && { ...found, content: copy.withOriginalPaths(found.content) };
    // Putting the original's path in place of the copy's would corrupt a binary file, since the lengths differ.
    if (after?.content !== found?.content && found?.content.includes('\0')) return 'names-copy';
    if (change.committed && isDeepStrictEqual(before, after)) return 'commit-only';
    total += size;
    return { path, source, before, after };
  };
  const isOther = ({ change }: Located) => change.role === 'other version';
  for (const file of located.filter((file) => !isOther(file)).sort((a, b) => a.size - b.size)) {
    const read = readOne(file);
    if (typeof read === 'string') leftOut.push({ path: file.path, source: file.source, reason: read });
    else files.push(read);
  }
  const patched = new Map(files.map(({ path, after }) => [path, after]));
  for (const file of located.filter(isOther)) {
    const { path, source, change } = file;
    const read = readOne(file);
    if (typeof read !== 'string' && patched.has(path) && isDeepStrictEqual(read.after, patched.get(path))) continue;
    const place = change.branch ?? basename(change.worktree ?? '');
    leftOut.push({ path: join(place, path), source, reason: change.branch ? 'commit-only' : 'outside' });
  }
  return { files, leftOut };
}

/** The folder that holds these changes. Changes on a branch are checked out into a new folder. */
async function locate(root: string, changes: [Change, ...Change[]], scratch: string) {
  const [{ branch, worktree = '' }] = changes;
  if (!branch) return join(root, worktree);
  const folder = mkdtempSync(join(scratch, 'branch'));
  const paths = changes.flatMap(({ path, kind }) => (kind === 'delete' ? [] : `:(literal)${path}`));
  const { bytesFrom } = await openRepository(root);
  if (paths.length > 0)
    await bytesFrom(paths, `--work-tree=${folder}`, 'restore', `--source=${branch}`, '--pathspec-from-file=-');
  return folder;
}

/** To git, a folder is no file, and neither is what can be reached only through a symlink. */
function findFile(root: string, path: string): Stats | undefined {
  const statOf = (name: string) => orUndefined(() => lstatSync(onDisk(join(root, name))));
  for (let folder = parentOf(path); folder !== ''; folder = parentOf(folder))
    if (!statOf(folder)?.isDirectory()) return undefined;
  const stats = statOf(path);
  return stats?.isDirectory() ? undefined : stats;
}

function readVersion(path: string, stats: Stats, copy: Copy): Version | undefined {
  if (stats.isSymbolicLink()) return { mode: '120000', content: Buffer.from(copy.readLink(path)).toString('latin1') };
  if (!stats.isFile()) return undefined;
  return { mode: stats.mode & 0o100 ? '100755' : '100644', content: readFileSync(onDisk(path), 'latin1') };
}
