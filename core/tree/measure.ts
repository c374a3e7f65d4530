import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { startThread } from '../threads.ts';
import { type Job, measureRows } from './measure-rows.ts';
import { type Table, Want } from './table.ts';

// Below this, starting a thread costs more than it saves.
const ROWS_PER_THREAD = 5000;
const MOST_THREADS = 8;

/** Fills in the table's rows as far as `wantOf` asks, on as many cores as pay. This thread first does `meanwhile`. */
export async function measure<T>(
  root: string,
  table: Table,
  wantOf: (row: number) => number,
  meanwhile = () => undefined as T,
): Promise<T> {
  const wants = new Uint8Array(table.paths.length);
  let rows = 0;
  for (let row = 0; row < wants.length; row++) {
    wants[row] = wantOf(row);
    if (wants[row] !== Want.nothing) rows++;
  }
  const job: Job = { root, table, wants, cursor: new Int32Array(new SharedArrayBuffer(4)) };
  const threads = Math.min(availableParallelism(), MOST_THREADS, Math.ceil(rows / ROWS_PER_THREAD));
  // One string crosses to a thread much faster than many.
  const sent = threads > 1 && { ...job, table: { ...table, paths: table.paths.join('\0') } };
  const helpers = Array.from({ length: threads - 1 }, () => once(startThread('#tree-worker', sent), 'message'));
  const result = meanwhile();
  measureRows(job);
  await Promise.all(helpers);
  return result;
}
