import { parentPort, workerData } from 'node:worker_threads';
import { decodeStream } from './decode.ts';
import type { DecodeJob } from './decode-thread.ts';

const MOST_WAITING = 32;
const { path, waiting }: DecodeJob = workerData;

decodeStream({ path }, (text) => {
  Atomics.wait(waiting, 0, MOST_WAITING);
  Atomics.add(waiting, 0, 1);
  parentPort?.postMessage(text);
}).then(() => parentPort?.postMessage(null));
