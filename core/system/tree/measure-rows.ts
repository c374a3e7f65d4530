import { createHash, hash } from 'node:crypto';
import { closeSync, constants, fstatSync, lstatSync, openSync, readlinkSync, readSync, type Stats } from 'node:fs';
import { orUndefined } from '../../base/errors.ts';
import { onDisk } from '../../base/paths.ts';
import { COLUMNS, Column, DIGEST_BYTES, type FileTable, State, setState, Want } from './table.ts';
import { hasVanished } from './walk.ts';

export interface MeasuringJob {
  root: string;
  table: FileTable;
  wants: Uint8Array;
  /** How many rows the threads have taken, and how many they have done. */
  counts: Int32Array;
}

export const [TAKEN, DONE] = [0, 1];
const BATCH = 64;
const SMALL = 256 * 1024;
const buffer = Buffer.allocUnsafeSlow(1024 * 1024);

/** Measures rows until none are left. Every thread runs this on the same job. */
export function measureRows({ root, table, wants, counts }: MeasuringJob): void {
  const digests = Buffer.from(table.digests.buffer);
  const take = () => Atomics.add(counts, TAKEN, BATCH);
  for (let start = take(); start < wants.length; start = take()) {
    const end = Math.min(start + BATCH, wants.length);
    for (let row = start; row < end; row++) {
      const want = wants[row];
      if (want) setState(table, row, measureRow(onDisk(`${root}/${table.paths[row]}`), want, table, row, digests));
    }
    Atomics.add(counts, DONE, end - start);
    Atomics.notify(counts, DONE);
  }
}

function measureRow(path: string | Buffer, want: number, table: FileTable, row: number, digests: Buffer): number {
  let file: number | undefined;
  try {
    // Opening first saves looking the path up twice.
    if (want === Want.smallFile) file = open(path);
    const stats = file === undefined ? lstatSync(path) : fstatSync(file);
    store(table.stats, row * COLUMNS, stats);
    const state = chooseState(stats, want);
    if (state !== State.hashed) return state;
    if (stats.isFile()) file ??= open(path);
    const sum = file === undefined ? hash('sha256', readlinkSync(path, 'buffer'), 'binary') : digest(file, stats.size);
    digests.write(sum, row * DIGEST_BYTES, 'latin1');
    return state;
  } catch (error) {
    if (want === Want.smallFile && file === undefined) return measureRow(path, Want.small, table, row, digests);
    return hasVanished(error) ? State.gone : State.unreadable;
  } finally {
    // Nothing may throw, as the main thread waits for every row.
    orUndefined(() => file !== undefined && closeSync(file));
  }
}

// Should a file have become a pipe or a link since it was listed, this neither blocks nor follows it.
const open = (path: string | Buffer) =>
  openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);

function store(cells: Float64Array, offset: number, stats: Stats) {
  cells[offset + Column.mode] = stats.mode;
  cells[offset + Column.size] = stats.size;
  cells[offset + Column.mtime] = stats.mtimeMs;
  cells[offset + Column.ctime] = stats.ctimeMs;
  cells[offset + Column.inode] = stats.ino;
}

// The only folders in a table are those that could not be listed. Pipes, sockets and devices are not content.
function chooseState(stats: Stats, want: number) {
  if (!stats.isFile() && !stats.isSymbolicLink()) return stats.isDirectory() ? State.unreadable : State.gone;
  return want === Want.hash || (want !== Want.stat && stats.size <= SMALL) ? State.hashed : State.stat;
}

function digest(file: number, size: number): string {
  let length = readSync(file, buffer, 0, buffer.length, -1);
  if (length === size && length < buffer.length) return hash('sha256', buffer.subarray(0, length), 'binary');
  const sum = createHash('sha256');
  for (; length > 0; length = readSync(file, buffer, 0, buffer.length, -1)) sum.update(buffer.subarray(0, length));
  return sum.digest('binary');
}
