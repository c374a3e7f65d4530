import { constants } from 'node:fs';

/** How far a path has been measured. `committed` is a file whose content was not read, as HEAD holds it. */
export const State = { gone: 0, stat: 1, hashed: 2, unreadable: 3, committed: 4 } as const;

/** How far a path is to be measured. `small` hashes only a small file. `smallFile` is the same for a known regular file. */
export const Want = { nothing: 0, stat: 1, small: 2, smallFile: 3, hash: 4 } as const;

export const Column = { state: 0, mode: 1, size: 2, mtime: 3, ctime: 4, inode: 5 } as const;
export const COLUMNS = 6;
export const DIGEST_BYTES = 32;

/** A row for each path, in flat shared arrays: threads fill it side by side, and a large tree stays small. */
export interface FileTable {
  paths: string[];
  stats: Float64Array;
  digests: Uint8Array;
}

export const createTable = (paths: string[]): FileTable => ({
  paths,
  stats: new Float64Array(new SharedArrayBuffer(paths.length * COLUMNS * 8)),
  digests: new Uint8Array(new SharedArrayBuffer(paths.length * DIGEST_BYTES)),
});

export const cell = ({ stats }: FileTable, row: number, column: number): number => stats[row * COLUMNS + column] ?? 0;

export const digestOf = ({ digests }: FileTable, row: number): Uint8Array =>
  digests.subarray(row * DIGEST_BYTES, (row + 1) * DIGEST_BYTES);

/** Of a mode, only the file's type and the owner's executable bit are content. */
export const contentMode = (table: FileTable, row: number): number =>
  cell(table, row, Column.mode) & (constants.S_IFMT | constants.S_IXUSR);

export const stateOf = (table: FileTable, row: number): number => cell(table, row, Column.state);

export function setState({ stats }: FileTable, row: number, state: number): void {
  stats[row * COLUMNS + Column.state] = state;
}
