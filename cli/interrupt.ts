import { setMaxListeners } from 'node:events';
import { constants } from 'node:os';
import { InputError } from '../core/base/errors.ts';

const stopSignals = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

/**
 * With `stop`, agents get SIGTERM, on which they stop their own commands, and we exit with the signal's usual exit
 * code. With `pass on`, the child gets the same signal, and the work sets the exit code.
 */
export type OnSignal = 'stop' | 'pass on' | undefined;

/** Lets work wind down on Ctrl-C and similar signals. */
export async function interruptible(onSignal: OnSignal, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const passOn = onSignal === 'pass on';
  const controller = new AbortController();
  if (!onSignal) return work(controller.signal);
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
