import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, orUndefined } from '../../base/errors.ts';
import { itemsOf } from '../../logs/messages.ts';
import { type Exit, exitWith } from '../../model/schemas/observed.ts';
import type { RecordFile } from '../../store/write-record.ts';

/**
 * Runs an agent from within the program, as through an SDK. Messages that the function gives back, as a list or an async
 * iterable, become the run's log. The function should stop the agent when `signal` is aborted.
 */
export type GatedFunction = (run: { cwd: string; signal: AbortSignal }) => unknown;

interface Call {
  cwd: string;
  log: RecordFile;
  timeoutMs: number | undefined;
  signal: AbortSignal | undefined;
}

// A function cannot be killed, so this is how long it gets to stop its agent.
const GRACE_MS = 5000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Calls the function in place of a command. An error that it throws is an exit code of 1. */
export async function callFunction(start: GatedFunction, { cwd, log, timeoutMs, signal }: Call): Promise<Exit> {
  const stop = new AbortController();
  const ended = new AbortController();
  let stoppedBy: Exit['stoppedBy'] = null;
  const stopFor = (cause: Exit['stoppedBy']) => {
    stoppedBy ??= cause;
    stop.abort();
  };
  const timer = timeoutMs && setTimeout(stopFor, Math.min(timeoutMs, LONGEST_TIMER_MS), 'timeout');
  signal?.addEventListener('abort', () => stopFor('interrupt'), { signal: ended.signal });

  const call = async () => {
    for await (const message of messagesIn(await start({ cwd, signal: stop.signal }))) {
      if (ended.signal.aborted) break;
      if (message !== undefined) log.write(toBytes(message));
    }
    return exitWith(0);
  };
  const giveUp = async () => {
    await new Promise((resolve) => stop.signal.addEventListener('abort', resolve));
    await sleep(GRACE_MS, undefined, { signal: ended.signal });
    return exitWith(null);
  };
  const exit = await Promise.race([giveUp(), call()]).catch((error) => ({ ...exitWith(1), error: messageOf(error) }));
  clearTimeout(timer);
  ended.abort();
  return { ...exit, stoppedBy };
}

const messagesIn = (value: unknown) =>
  (value instanceof Object && !(value instanceof Uint8Array) && itemsOf(value)) || [value];

/** Bytes are a piece of a stream, text is a line, and any other value is a line of JSON. */
function toBytes(message: unknown): Buffer {
  if (message instanceof Uint8Array) return Buffer.from(message);
  return Buffer.from(`${typeof message === 'string' ? message : (orUndefined(() => JSON.stringify(message)) ?? '')}\n`);
}
