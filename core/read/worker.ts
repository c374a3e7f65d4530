import { parentPort, workerData } from 'node:worker_threads';
import { decodeStream } from './decode.ts';
import type { DecodeJob } from './decode-thread.ts';

const MOST_WAITING = 16;
const { path, waiting }: DecodeJob = workerData;

function send(text: string | null) {
  Atomics.wait(waiting, 0, MOST_WAITING);
  Atomics.add(waiting, 0, 1);
  parentPort?.postMessage(text);
}

// A chunk that ends with a line spares the other thread the copy that joining two would take.
let carried = '';
decodeStream({ path }, (text) => {
  const end = text.lastIndexOf('\n') + 1 || text.length;
  send(carried + text.slice(0, end));
  carried = text.slice(end);
}).then(() => {
  send(carried);
  send(null);
});
