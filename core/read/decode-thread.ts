import { on } from 'node:events';
import { startThread } from '../threads.ts';

export interface DecodeJob {
  path: string;
  /** How many chunks have been sent and not yet taken. */
  waiting: Int32Array;
}

/** Reading and decoding a large log take nearly as long as parsing it, so another core does them meanwhile. */
export async function decodeOnThread(path: string, onText: (text: string) => void): Promise<void> {
  const job: DecodeJob = { path, waiting: new Int32Array(new SharedArrayBuffer(4)) };
  const thread = startThread('#decode-worker', job);
  try {
    for await (const [text] of on(thread, 'message')) {
      if (typeof text !== 'string') return;
      onText(text);
      Atomics.sub(job.waiting, 0, 1);
      Atomics.notify(job.waiting, 0);
    }
  } finally {
    await thread.terminate();
  }
}
