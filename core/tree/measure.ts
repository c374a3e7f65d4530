import { once } from 'node:events';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { type Job, measureRows } from './measure-rows.ts';
import { type Table, Want } from './table.ts';

// Below this, starting a thread costs more than it saves.
const ROWS_PER_THREAD = 5000;
const MOST_THREADS = 8;

/** Fills in the table's rows as far as `wantOf` asks, on as many cores as pay. */
export async function measure(root: string, table: Table, wantOf: (row: number) => number): Promise<void> {
  const wants = new Uint8Array(table.paths.length);
  let rows = 0;
  for (let row = 0; row < wants.length; row++) {
    wants[row] = wantOf(row);
    if (wants[row] !== Want.nothing) rows++;
  }
  const job: Job = { root, table, wants, cursor: new Int32Array(new SharedArrayBuffer(4)) };
  const threads = Math.min(availableParallelism(), MOST_THREADS, Math.ceil(rows / ROWS_PER_THREAD));
  const helpers = Array.from({ length: threads - 1 }, () => {
    const script = createRequire(import.meta.url).resolve('#tree-worker');
    return once(new Worker(script, { workerData: job, execArgv: [] }), 'exit');
  });
  measureRows(job);
  await Promise.all(helpers);
}
