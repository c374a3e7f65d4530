import { setMaxListeners } from 'node:events';
import { constants } from 'node:os';
import { InputError } from '../core/base/errors.ts';

const stopSignals = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

/**
 * Lets work wind down on Ctrl-C and its kin. With `passOn`, the child gets the same signal and the work sets the exit
 * code. Otherwise agents get SIGTERM, on which they stop their own commands, and we exit as the signal would have had us.
 */
export async function interruptible(
  work: (signal: AbortSignal) => Promise<void>,
  { passOn = false } = {},
): Promise<void> {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  // Past a limit on file size, a write should fail like any other, and not end us.
  process.on('SIGXFSZ', () => {});
  let caught: (typeof stopSignals)[number] | undefined;
  for (const name of stopSignals) {
    process.on(name, () => {
      caught ??= name;
      controller.abort(passOn ? name : 'SIGTERM');
    });
  }
  try {
    await work(controller.signal);
    if (!caught || passOn) return;
  } catch (error) {
    if (!caught) throw error;
  }
  process.exitCode = 128 + constants.signals[caught];
  throw new InputError(`Stopped by ${caught}. Finished records are kept.`);
}
