import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';

/** The scripts are named in package.json, so that the bundled binary and the library find the same ones. */
export const startThread = (script: '#tree-worker' | '#decode-worker', workerData: unknown): Worker =>
  new Worker(createRequire(import.meta.url).resolve(script), {
    workerData,
    execArgv: [],
    // They make only short-lived garbage, and need little room for it.
    resourceLimits: { maxYoungGenerationSizeMb: 8 },
  });
