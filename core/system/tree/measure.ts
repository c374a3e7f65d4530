import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { DONE, type MeasuringJob, measureRows } from './measure-rows.ts';
import type { FileTable } from './table.ts';

// Below this many rows, another thread costs more than it saves.
const ROWS_PER_THREAD = 4000;
const mostThreads = Math.min(availableParallelism(), 8);
const helpers: Worker[] = [];

/** The other threads that are worth using for this many rows. They are kept for the next job, and keep no process alive. */
export function startHelpers(rows: number): Worker[] {
  const count = Math.min(mostThreads - 1, Math.floor(rows / ROWS_PER_THREAD));
  while (helpers.length < count) {
    // The script is named in package.json, so that the bundled binary and the library find the same one.
    const script = createRequire(import.meta.url).resolve('#tree-worker');
    const helper = new Worker(script, { execArgv: [], resourceLimits: { maxYoungGenerationSizeMb: 8 } });
    helper.unref();
    helpers.push(helper);
  }
  return helpers.slice(0, count);
}

/** Fills in the table's rows as far as `wants` asks for each, on as many cores as pay. This thread first does `meanwhile`. */
export function measure<T>(root: string, table: FileTable, wants: Uint8Array, meanwhile = () => undefined as T): T {
  const job: MeasuringJob = { root, table, wants, counts: new Int32Array(new SharedArrayBuffer(8)) };
  let rows = 0;
  for (const want of wants) if (want) rows++;
  const others = startHelpers(rows);
  // One string crosses to a thread much faster than many.
  const paths = others.length > 0 && table.paths.join('\0');
  for (const helper of others) helper.postMessage({ ...job, table: { ...table, paths } });
  const result = meanwhile();
  measureRows(job);
  const countDone = () => Atomics.load(job.counts, DONE);
  for (let done = countDone(); done < wants.length; done = countDone()) Atomics.wait(job.counts, DONE, done);
  return result;
}
