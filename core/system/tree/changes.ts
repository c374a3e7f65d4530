import { constants, existsSync } from 'node:fs';
import { InputError } from '../../base/errors.ts';
import { compareText } from '../../base/lists.ts';
import { liesIn, parentOf, printable } from '../../base/paths.ts';
import type { Change, Tree } from '../../model/schemas/observed.ts';
import { sameAsCommit } from '../git/content.ts';
import { addTracked, listDiffering, listTracked } from './git-index.ts';
import { readRules } from './ignores.ts';
import { measure } from './measure.ts';
import type { Selection, Snapshot } from './snapshot.ts';
import {
  Column,
  cell,
  contentMode,
  createTable,
  digestOf,
  type FileTable,
  State,
  setState,
  stateOf,
  Want,
} from './table.ts';
import { entriesOf, foldersOf, walk } from './walk.ts';

type Difference = Change['kind'] | 'mode' | 'rewritten' | 'unreadable' | 'unreadable and moved';

/** Measures the tree again and says what differs from the snapshot, reading only files whose stat moved. */
export async function findChanges(
  before: Snapshot,
  { isExpected, isDiscounted }: Selection = {},
): Promise<Omit<Tree, 'head'> & { repositories: string[]; old: FileTable }> {
  const { root, ignores, index } = before;
  if (!existsSync(root))
    throw new InputError(`${root}, which was measured, is gone. Judge a run where its snapshot was taken.`);
  const differing = index && (await listDiffering(root, index.bytes));
  const only = differing && new Set([...index.walked, ...differing]);
  const old = index ? addTracked(before.table, index, differing) : before.table;
  const table = createTable(old.paths);
  const wants = new Uint8Array(old.paths.length).fill(Want.stat);
  const { kept, newPaths, repositories } = measure(root, table, wants, () => listAgain(root, old.paths, only));
  const suspects: number[] = [];
  const toRead = new Uint8Array(old.paths.length);
  for (let row = 0; row < kept.length; row++) {
    // A stat can reach a path that the walk did not, as through a folder that has become a symlink.
    if (!kept[row]) setState(table, row, State.gone);
    const isSettled = cell(old, row, Column.ctime) < before.racySince && stateOf(old, row) !== State.unreadable;
    if (isSettled && kept[row] && sameStat(old, table, row) && contentMode(old, row) === contentMode(table, row))
      continue;
    suspects.push(row);
    if (kept[row] && stateOf(old, row) === State.hashed) toRead[row] = Want.hash;
  }
  measure(root, table, toRead);

  const mayBeSame = (row: number) =>
    stateOf(old, row) === State.committed &&
    stateOf(table, row) === State.stat &&
    sameStat(old, table, row, [Column.size]) &&
    isRegular(table, row);
  const asCommitted = await sameAsCommit(
    root,
    before.head ? [before.head] : [],
    suspects.filter(mayBeSame).map((row) => old.paths[row] ?? ''),
  );

  const newFolderOf = findNewFolders(newPaths.length > 0 ? old.paths.concat(index ? listTracked(index) : []) : []);
  const caches = findNewCaches(root, newPaths.filter(newFolderOf));
  const isIgnored = (path: string) =>
    Boolean(isDiscounted?.(path)) || ignores.ignoresFile(path) || liesIn(caches, path);
  const added = createTable(newPaths);
  measure(
    root,
    added,
    Uint8Array.from(newPaths, (path) => (isIgnored(path) ? Want.stat : Want.small)),
  );

  const emptyDotfiles = new Set(
    newPaths.filter((path, row) => cell(added, row, Column.size) === 0 && /(?:^|\/)\.[^/]+$/.test(path)),
  );

  const differences = [
    ...suspects.map((row) => ({ path: old.paths[row] ?? '', difference: compare(old, table, row, asCommitted) })),
    ...newPaths.map((path, row) => ({ path, difference: describeNew(stateOf(added, row)) })),
  ].sort((a, b) => compareText(a.path, b.path));
  const closed = new Set(
    differences.flatMap(({ path, difference }) => (difference?.startsWith('unreadable') ? path : [])),
  );

  const tree: Omit<Tree, 'head'> = { changes: [], rewritten: [], unreadable: [] };
  for (const { path, difference } of differences) {
    if (!difference || liesIn(closed, path)) continue;
    if (difference === 'unreadable' || difference === 'unreadable and moved') {
      const isOfInterest = isExpected?.(path) || !(isIgnored(path) || ignores.ignoresFolder(path));
      if (isOfInterest) tree.unreadable.push({ path, moved: difference !== 'unreadable' });
    } else if (difference !== 'rewritten') {
      const change: Change =
        difference === 'mode' ? { path, kind: 'update', modeOnly: true } : { path, kind: difference };
      if (isIgnored(path)) change.aside = 'ignored';
      // A clone is not the run's own writing, though the run named its folder.
      else if (difference === 'add' && !liesIn(repositories, path)) change.newFolder = newFolderOf(path);
      if (emptyDotfiles.has(path)) change.emptyDotfile = true;
      tree.changes.push(change);
    } else if (!isIgnored(path)) tree.rewritten.push(path);
  }
  return { ...tree, repositories: [...repositories], old };
}

export const printableTree = ({ changes, rewritten, unreadable, conflicts = [], head }: Tree): Tree => ({
  changes: changes.map((change) => ({ ...change, path: printable(change.path) })),
  rewritten: rewritten.map(printable),
  unreadable: unreadable.map((entry) => ({ ...entry, path: printable(entry.path) })),
  ...(conflicts.length > 0 && { conflicts: conflicts.map((entry) => ({ ...entry, path: printable(entry.path) })) }),
  head,
});

/** Which of the old paths are still there, by row, which paths are new, and which folders are repositories. */
function listAgain(root: string, oldPaths: string[], only: Set<string> | undefined) {
  const kept = new Uint8Array(oldPaths.length);
  const newPaths: string[] = [];
  let rows: Map<string, number> | undefined;
  const repositories = new Set<string>();
  let next = 0;
  for (const folder of walk(root, only)) {
    if (folder.isRepository && folder.path !== '') repositories.add(folder.path);
    for (const path of entriesOf(folder)) {
      // Both walks go in the same order, so a path is nearly always in the row after the previous match.
      if (oldPaths[next] !== path) rows ??= new Map(oldPaths.map((oldPath, row) => [oldPath, row]));
      const row = oldPaths[next] === path ? next : rows?.get(path);
      if (row !== undefined) [kept[row], next] = [1, row + 1];
      // A walked folder also holds unchanged tracked files. Those have no row, and are not new.
      else if (!only || only.has(path) || liesIn(only, path)) newPaths.push(path);
    }
  }
  return { kept, newPaths, repositories };
}

const statColumns = [Column.ctime, Column.mtime, Column.size, Column.inode];

const sameStat = (old: FileTable, table: FileTable, row: number, columns: number[] = statColumns) =>
  columns.every((column) => cell(old, row, column) === cell(table, row, column));

const isRegular = (table: FileTable, row: number) =>
  (cell(table, row, Column.mode) & constants.S_IFMT) === constants.S_IFREG;

const describeNew = (state: number): Difference | undefined =>
  state === State.gone ? undefined : state === State.unreadable ? 'unreadable and moved' : 'add';

function compare(old: FileTable, table: FileTable, row: number, asCommitted: Set<string>): Difference | undefined {
  const [was, is] = [stateOf(old, row), stateOf(table, row)];
  if (was === State.gone) return describeNew(is);
  if (was === State.unreadable || is === State.unreadable)
    return is !== State.gone && sameStat(old, table, row) ? 'unreadable' : 'unreadable and moved';
  if (is === State.gone) return 'delete';
  if (was === State.stat) return sameStat(old, table, row) ? undefined : 'update';
  const isSame =
    was === State.committed
      ? asCommitted.has(old.paths[row] ?? '')
      : Buffer.compare(digestOf(old, row), digestOf(table, row)) === 0;
  if (!isSame) return 'update';
  const modeChange = contentMode(old, row) ^ contentMode(table, row);
  if (modeChange !== 0) return modeChange === constants.S_IXUSR ? 'mode' : 'update';
  return sameStat(old, table, row, [Column.mtime, Column.inode]) ? undefined : 'rewritten';
}

/** Makes a function that gives the outermost new folder above a path. A folder is new if it held no file before. */
function findNewFolders(oldPaths: string[]) {
  const oldFolders = foldersOf(oldPaths);
  const outermost = (path: string): string | undefined =>
    oldFolders.has(parentOf(path)) ? undefined : (outermost(parentOf(path)) ?? parentOf(path));
  return outermost;
}

/** Test runners make cache folders that ignore themselves, and no rule from before the run covers such a folder. */
function findNewCaches(root: string, inNewFolders: string[]): Set<string> {
  const ignoresAll = (rules: string) =>
    rules
      .split('\n')
      .map((line) => line.trim())
      .filter((line) => line && !line.startsWith('#'))
      .join() === '*';
  const folders = inNewFolders
    .filter((path) => path.endsWith('/.gitignore') && ignoresAll(readRules(`${root}/${path}`)))
    .map(parentOf);
  return new Set(folders);
}
