import { once } from 'node:events';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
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
  const helpers = Array.from({ length: threads - 1 }, () => once(startThread(sent), 'message'));
  const result = meanwhile();
  measureRows(job);
  await Promise.all(helpers);
  return result;
}

/** The script is named in package.json, so that the bundled binary and the library find the same one. */
const startThread = (workerData: unknown) =>
  new Worker(createRequire(import.meta.url).resolve('#tree-worker'), {
    workerData,
    execArgv: [],
    // It makes only short-lived garbage, and needs little room for it.
    resourceLimits: { maxYoungGenerationSizeMb: 8 },
  });
