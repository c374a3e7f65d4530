import { hash } from 'node:crypto';
import { accessSync, constants, lstatSync } from 'node:fs';
import { onDisk } from '../../base/paths.ts';
import { pathsOf } from '../../model/judging/signals.ts';
import type { Change } from '../../model/schemas/observed.ts';
import { readPart } from '../../system/source.ts';
import type { Snapshot } from '../../system/tree/snapshot.ts';
import { Column, cell, digestOf, type FileTable, State, stateOf } from '../../system/tree/table.ts';

/** A file that was written during a run. */
export interface WrittenFile {
  /** Relative to the workspace, if it lies there. */
  name: string;
  path: string | Buffer;
  size: number;
  modifiedAt: number;
  /** Where the new content begins: past the old, if the file only grew, as with `tee -a`. */
  start: number;
}

export const HEAD_BYTES = 16 * 1024;
const LARGEST_TO_HASH = 2 ** 24;

/** The changed files that exist and can be read. */
export function findWritten({ root, table }: Snapshot, changes: Change[]): WrittenFile[] {
  const updated = new Set(pathsOf(changes.filter(({ kind }) => kind === 'update')));
  const rows = new Map<string, number>();
  for (const [row, path] of table.paths.entries()) if (updated.has(path)) rows.set(path, row);
  return changes
    .flatMap(({ path }) => lookAt(`${root}/${path}`, path))
    .map((file) => ({ ...file, start: findStart(file, table, rows.get(file.name)) }));
}

// A file system's clock may run a little behind ours, or count whole seconds.
const CLOCK_SLACK_MS = 1000;

export const findWrittenSince = (paths: string[], time: string): WrittenFile[] =>
  paths.flatMap((path) => lookAt(path)).filter(({ modifiedAt }) => modifiedAt > Date.parse(time) - CLOCK_SLACK_MS);

/** Gives an empty list if the path is not a regular file that we may read. */
function lookAt(fullPath: string, name = fullPath): WrittenFile[] {
  const path = onDisk(fullPath);
  try {
    accessSync(path, constants.R_OK);
    const stats = lstatSync(path);
    return stats.isFile() ? [{ name, path, size: stats.size, modifiedAt: stats.mtimeMs, start: 0 }] : [];
  } catch {
    return [];
  }
}

/** Where we have no digest of the old content, a line break at the old size is taken to show that the file only grew. */
function findStart({ path, size }: WrittenFile, table: FileTable, row: number | undefined) {
  const old = row === undefined ? 0 : cell(table, row, Column.size);
  if (row === undefined || old === 0 || old >= size) return 0;
  const isKept =
    stateOf(table, row) === State.hashed && old <= LARGEST_TO_HASH
      ? hash('sha256', readPart(path, 0, old), 'buffer').equals(digestOf(table, row))
      : readPart(path, old - 1, 1).includes('\n');
  return isKept ? old : 0;
}

export const readFirstBytes = (path: string | Buffer, offset = 0): Buffer => readPart(path, offset, HEAD_BYTES);

export const lineAt = (bytes: Buffer, start: number): Buffer =>
  bytes.subarray(start, bytes.indexOf('\n', start) + 1 || bytes.length);
