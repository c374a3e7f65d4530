import { isAscii } from 'node:buffer';
import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { decodeBuffer } from 'encoding-sniffer';
import { decodeStream, decoding, type Source } from './decode.ts';
import type { Splitter } from './values.ts';

export type { Source };

const LARGE_BYTES = 32 * 1024 * 1024;

export async function pour(source: Source, splitter: Splitter): Promise<void> {
  const path = typeof source === 'object' && 'path' in source && !(Symbol.asyncIterator in source) && source.path;
  if (path && isSlowToDecode(path)) {
    await (await import('./decode-thread.ts')).decodeOnThread(path, splitter.write);
  } else await decodeStream(source, splitter.write);
  splitter.end();
}

/** ASCII decodes at the speed of a copy, and a thread for it would only cost memory. */
const isSlowToDecode = (path: string) =>
  statSync(path).size > LARGE_BYTES && availableParallelism() > 1 && !isAscii(readPart(path, 0, 1024 * 1024));

export function readPart(path: string | Buffer, offset: number, length: number): Buffer {
  const file = openSync(path, 'r');
  try {
    const part = Buffer.allocUnsafe(length);
    return part.subarray(0, readSync(file, part, 0, length, offset));
  } finally {
    closeSync(file);
  }
}

export const decodeText = (bytes: Buffer): string => decodeBuffer(bytes, decoding);

export const readText = (path: string): string => decodeText(readFileSync(path));
