import { InputError, messageOf } from '../base/errors.ts';
import type { Source } from '../system/source.ts';

/**
 * What an agent's SDK gives: its messages as a list or as they arrive, an object with such `events`, or one value that
 * sums up the run.
 */
export type Messages = Iterable<unknown> | AsyncIterable<unknown> | object;

export interface MessageLog {
  stdout: Source;
  /** What the SDK threw after its last message. The error is known once `stdout` has been read. */
  error?: string;
}

/** Turns a log in any form into bytes, so that an SDK's messages take the same route as the agent's own output. */
export function toLog(given: Source | Messages): MessageLog {
  if (typeof given === 'string' || given instanceof Uint8Array) return { stdout: given };
  const items = itemsOf(given);
  if (!items && 'path' in given) return { stdout: given as Source };
  const isList = Array.isArray(items);
  const log: MessageLog = { stdout: chunks() };

  async function* chunks() {
    let messages = 0;
    try {
      for await (const item of items ?? [given]) {
        const isChunk = typeof item === 'string' || item instanceof Uint8Array;
        if (!isChunk) messages++;
        yield !isChunk ? lineOf(item, messages) : isList && typeof item === 'string' ? `${item}\n` : item;
      }
    } catch (error) {
      // An SDK has no exit code. It throws after the messages of a run that failed.
      if (messages === 0 || error instanceof InputError) throw error;
      log.error = messageOf(error);
    }
  }
  return log;
}

export function itemsOf(given: object): Iterable<unknown> | AsyncIterable<unknown> | undefined {
  if (Symbol.asyncIterator in given || Symbol.iterator in given) return given as AsyncIterable<unknown>;
  return 'events' in given && given.events instanceof Object ? itemsOf(given.events) : undefined;
}

function lineOf(message: unknown, position: number) {
  try {
    return `${JSON.stringify(message) ?? ''}\n`;
  } catch (error) {
    const [cause] = messageOf(error).split('\n');
    throw new InputError(
      `Message ${position} cannot be written as JSON (${cause}). Pass the messages as the SDK gave them.`,
    );
  }
}
