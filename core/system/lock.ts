import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import { codeOf, InputError } from '../base/errors.ts';
import { makeFolders } from './folders.ts';

// A holder renews its lock every second. A holder that was killed stops renewing, and the lock is taken over after this
// long.
const STALE_MS = 10_000;

export const lockPath = (folder: string): string => join(folder, '.lock');

/** Does work in a folder while no other process of ours does. */
export async function withLock<T>(folder: string, signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
  makeFolders(folder, 0o700);
  // A lock that was lost, as when the machine slept, is no reason to drop runs that are paid for.
  const options = { lockfilePath: lockPath(folder), stale: STALE_MS, update: 1000, onCompromised() {} };
  const deadline = Date.now() + STALE_MS + 2000;
  for (;;) {
    const release = await lock(folder, options).catch((error: unknown) => {
      if (codeOf(error) !== 'ELOCKED') throw error;
    });
    if (release) return work().finally(() => release().catch(() => {}));
    if (Date.now() > deadline)
      throw new InputError(
        `Another agent-envelope is writing to ${folder}. Wait for it to end, or choose another --out.`,
      );
    await sleep(250);
    signal?.throwIfAborted();
  }
}
