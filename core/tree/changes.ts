import type { Change, Tree } from '../model/observed.ts';
import { readHead } from './git.ts';
import { readRules } from './ignores.ts';
import { measure } from './measure.ts';
import { isWithin, parentOf } from './names.ts';
import type { Selection, Snapshot } from './snapshot.ts';
import { Column, cell, contentMode, createTable, digestOf, State, type Table, Want } from './table.ts';
import { walk } from './walk.ts';

const NO_ROW = -1;

/** A path's row in each table. */
interface Pair {
  path: string;
  oldRow: number;
  newRow: number;
}

/** Measures the tree again and says what differs from the snapshot, reading only files whose stat moved. */
export async function findChanges(before: Snapshot, { isExpected, isDiscounted }: Selection = {}): Promise<Tree> {
  const { root, table: old } = before;
  const head = readHead(root).catch(() => null);
  const paths: string[] = [];
  for (const folder of walk(root))
    for (const path of folder.isUnreadable ? [folder.path] : folder.files) paths.push(path);
  const table = createTable(paths);
  await measure(root, table, () => Want.stat);

  const suspects = findSuspects(before, table);
  const caches = findNewCaches(before, suspects);
  const isIgnored = (path: string) =>
    Boolean(isDiscounted?.(path)) || before.ignores.ignoresFile(path) || caches.some((cache) => isWithin(path, cache));
  const toRead = new Set(
    suspects.filter(({ oldRow }) => stateAt(old, oldRow) === State.hashed).map(({ newRow }) => newRow),
  );
  for (const { path, oldRow, newRow } of suspects) if (oldRow === NO_ROW && !isIgnored(path)) toRead.add(newRow);
  await measure(root, table, (row) => (toRead.has(row) ? Want.hash : Want.nothing));

  const isUnreadable = ({ oldRow, newRow }: Pair) =>
    [stateAt(old, oldRow), stateAt(table, newRow)].includes(State.unreadable);
  const closed = suspects.filter(isUnreadable);
  const tree: Tree = { changes: [], rewritten: [], unreadable: [], head: { before: before.head, after: await head } };
  for (const pair of suspects) {
    const { path, oldRow, newRow } = pair;
    if (isUnreadable(pair)) {
      const isOfInterest = isExpected?.(path) || !(isIgnored(path) || before.ignores.ignoresFolder(path));
      if (isOfInterest) tree.unreadable.push({ path, moved: !sameStat(old, oldRow, table, newRow) });
    } else if (!closed.some((folder) => isWithin(path, folder.path))) {
      const kind = compare(old, table, pair);
      if (kind === 'rewritten' && !isIgnored(path)) tree.rewritten.push(path);
      if (kind && kind !== 'rewritten') tree.changes.push({ path, kind, ...(isIgnored(path) && { aside: 'ignored' }) });
    }
  }
  return tree;
}

const stateAt = (table: Table, row: number) => (row === NO_ROW ? State.gone : cell(table, row, Column.state));

const statColumns = [Column.ctime, Column.mtime, Column.size, Column.inode, Column.mode];

function sameStat(old: Table, oldRow: number, table: Table, newRow: number, columns: number[] = statColumns) {
  return (
    oldRow !== NO_ROW &&
    newRow !== NO_ROW &&
    columns.every((column) => cell(old, oldRow, column) === cell(table, newRow, column))
  );
}

/** The paths that came, went, could not be read, or whose stat does not vouch for them, in order. */
function findSuspects({ table: old, racySince }: Snapshot, table: Table): Pair[] {
  const suspects: Pair[] = [];
  const seen = new Uint8Array(old.paths.length);
  let rows: Map<string, number> | undefined;
  let oldRow = NO_ROW;
  for (const [newRow, path] of table.paths.entries()) {
    // Both walks go in the same order, so the row after the last one found is nearly always the one.
    if (old.paths[oldRow + 1] === path) oldRow++;
    else {
      rows ??= new Map(old.paths.map((oldPath, row) => [oldPath, row]));
      const found = rows.get(path);
      if (found === undefined) {
        suspects.push({ path, oldRow: NO_ROW, newRow });
        continue;
      }
      oldRow = found;
    }
    seen[oldRow] = 1;
    const isSettled = cell(old, oldRow, Column.ctime) < racySince && stateAt(old, oldRow) !== State.unreadable;
    if (!isSettled || !sameStat(old, oldRow, table, newRow)) suspects.push({ path, oldRow, newRow });
  }
  old.paths.forEach((path, row) => {
    if (!seen[row]) suspects.push({ path, oldRow: row, newRow: NO_ROW });
  });
  return suspects.sort((a, b) => (a.path < b.path ? -1 : 1));
}

function compare(old: Table, table: Table, { oldRow, newRow }: Pair): Change['kind'] | 'rewritten' | undefined {
  const [was, is] = [stateAt(old, oldRow), stateAt(table, newRow)];
  if (was === State.gone) return is === State.gone ? undefined : 'add';
  if (is === State.gone) return 'delete';
  if (was !== State.hashed) return sameStat(old, oldRow, table, newRow) ? undefined : 'update';
  const isSame =
    contentMode(old, oldRow) === contentMode(table, newRow) &&
    Buffer.compare(digestOf(old, oldRow), digestOf(table, newRow)) === 0;
  if (!isSame) return 'update';
  return sameStat(old, oldRow, table, newRow, [Column.mtime, Column.inode]) ? undefined : 'rewritten';
}

/** Test runners make cache folders that ignore themselves, which no rule from before the run can know of. */
function findNewCaches({ root, table }: Snapshot, suspects: Pair[]): string[] {
  return suspects
    .filter(({ path, oldRow }) => oldRow === NO_ROW && path.endsWith('/.gitignore'))
    .filter(({ path }) => /^(?:\s*#.*\n)*\s*\*\s*$/.test(readRules(`${root}/${path}`)))
    .map(({ path }) => parentOf(path))
    .filter((folder) => !table.paths.some((path) => isWithin(path, folder)));
}
