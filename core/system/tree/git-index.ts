import { constants, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { orUndefined } from '../../base/errors.ts';
import { isPlainName } from '../git/content.ts';
import { gitBytes, gitPaths, gitText, type Repository } from '../git/git.ts';
import { holdsNamedScripts } from '../scripts.ts';
import { mayHoldTestSettings } from '../test-settings.ts';
import { COLUMNS, createTable, type FileTable, State } from './table.ts';

/** git's index as it was before a run. The index has the stat of every clean file, so we need not stat those files. */
export interface IndexCopy {
  bytes: Buffer;
  /** The paths for which the index is not trusted. We measured these, with the folders above and below them. */
  walked: string[];
}

/** The repository's index, if it is large enough and in version 2 of the format, which is git's default. */
export function copyIndex({ gitFolder }: Repository, leastBytes: number): Buffer | undefined {
  const index = orUndefined(() => readFileSync(join(gitFolder, 'index')));
  return index?.toString('latin1', 0, 8) === 'DIRC\0\0\0\x02' && index.length >= leastBytes ? index : undefined;
}

/**
 * The files whose stat is not what the index says, and the files and folders that it lacks. git finds them on its own
 * threads, in a scratch repository, where no setting and nothing that a run did to `.git` plays a part. Gives nothing if
 * git fails or warns, as it does of a folder that it may not read. With `writtenAt`, git also reads the files that may
 * have changed in the second in which the index was written.
 */
export async function listDiffering(root: string, index: Buffer, writtenAt?: Date): Promise<string[] | undefined> {
  let scratch: string | undefined;
  try {
    scratch = mkdtempSync(join(tmpdir(), 'index.'));
    for (const name of ['objects', 'refs']) mkdirSync(join(scratch, name));
    writeFileSync(join(scratch, 'HEAD'), 'ref: refs/heads/none\n');
    writeFileSync(join(scratch, 'index'), index);
    if (writtenAt) utimesSync(join(scratch, 'index'), writtenAt, writtenAt);
    const ask = (...args: string[]) =>
      gitBytes(root, [`--git-dir=${scratch}`, '--work-tree=.', ...args, '-z'], { isolated: true, strict: true });
    const lists = await Promise.all([
      ask('diff-files', '--name-only', '--ignore-submodules'),
      ask('ls-files', '--others', '--directory'),
    ]);
    return lists.flatMap(gitPaths).map((path) => path.replace(/\/$/, ''));
  } catch {
    return undefined;
  } finally {
    if (scratch) rmSync(scratch, { recursive: true, force: true });
  }
}

// Where each field lies in an entry, in bytes. See gitformat-index(5).
const Field = { ctime: 0, mtime: 8, inode: 20, mode: 24, size: 36, flags: 60, name: 62 };
const HEADER_BYTES = 12;
// git compares times in whole seconds, so it could miss a second edit of a file that changed this recently.
const RECENT_MS = 2000;

/** Calls `visit` with each entry's path and its place in the index. */
function visitEntries(index: Buffer, visit: (path: string, at: number) => void) {
  const text = index.toString('latin1');
  for (let at = HEADER_BYTES, left = index.readUInt32BE(8); left > 0 && at + Field.name < text.length; left--) {
    const start = at + Field.name;
    const end = text.indexOf('\0', start);
    if (end === -1) return;
    const path = text.slice(start, end);
    visit(/[\x80-\xff]/.test(path) ? gitText(index.subarray(start, end)) : path, at);
    // One to eight NULs fill an entry up to a multiple of eight bytes.
    at += (end - at + 8) & ~7;
  }
}

const timeAt = (index: Buffer, at: number) => index.readUInt32BE(at) * 1e3 + index.readUInt32BE(at + 4) / 1e6;

/**
 * Sorts the paths of a large repository before a run. `mayBeUncommitted` has all that `git status` could list, which
 * spares git a second look at the other files. `toMeasure` has what differs from the index, and what git could misjudge.
 */
export async function sortPaths({ folder, gitFolder, bytes }: Repository, index: Buffer) {
  const asked = Promise.all([
    listDiffering(folder, index, statSync(join(gitFolder, 'index')).mtime),
    // A repository with no commit has no HEAD to compare with.
    bytes('diff-index', '--cached', '--name-only', '-z', 'HEAD', '--').then(gitPaths, () => undefined),
  ]);
  const recently = Date.now() - RECENT_MS;
  const [special, unusual]: [string[], string[]] = [[], []];
  visitEntries(index, (path, at) => {
    const isUsual =
      // The high flags are for `assume-unchanged` and for the sides of a conflict.
      index.readUInt16BE(at + Field.flags) < 0x1000 &&
      (index.readUInt32BE(at + Field.mode) & constants.S_IFMT) === constants.S_IFREG;
    const isRecent = Math.max(timeAt(index, at + Field.ctime), timeAt(index, at + Field.mtime)) >= recently;
    if (!isUsual) unusual.push(path);
    else if (isRecent || isReadInSnapshot(path) || !isPlainName(path)) special.push(path);
  });
  const [differing, staged] = await asked;
  if (!differing || !staged) return undefined;
  return { mayBeUncommitted: [...differing, ...staged, ...unusual], toMeasure: [...differing, ...unusual, ...special] };
}

const isReadInSnapshot = (path: string) =>
  holdsNamedScripts(path) || mayHoldTestSettings(path) || path.endsWith('.gitignore');

/**
 * Adds a row to the table, with the stat that git noted, for each tracked file that differs and has no row yet. Without
 * `differing`, every tracked file gets a row.
 */
export function addTracked(
  table: FileTable,
  { bytes: index, walked }: IndexCopy,
  differing: string[] | undefined,
): FileTable {
  const known = new Set([...table.paths, ...walked]);
  const wanted = differing && new Set(differing.filter((path) => !known.has(path)));
  const added = new Map<string, number>();
  if (wanted?.size !== 0)
    visitEntries(index, (path, at) => {
      if (wanted ? wanted.has(path) : !known.has(path)) added.set(path, at);
    });
  const whole = createTable([...table.paths, ...added.keys()]);
  whole.stats.set(table.stats);
  whole.digests.set(table.digests);
  for (const [row, at] of [...added.values()].entries()) {
    const [mode = 0, size = 0, inode = 0] = [Field.mode, Field.size, Field.inode].map((field) =>
      index.readUInt32BE(at + field),
    );
    const cells = [
      State.committed,
      mode,
      size,
      timeAt(index, at + Field.mtime),
      timeAt(index, at + Field.ctime),
      inode,
    ];
    whole.stats.set(cells, (table.paths.length + row) * COLUMNS);
  }
  return whole;
}

/** The tracked files that the index stands for. */
export function listTracked({ bytes, walked }: IndexCopy): string[] {
  const [paths, measured]: [string[], Set<string>] = [[], new Set(walked)];
  visitEntries(bytes, (path) => measured.has(path) || paths.push(path));
  return paths;
}
