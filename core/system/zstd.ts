import { createRequire } from 'node:module';
import { LimitError, messageOf } from '../base/errors.ts';

export const isZstd = (head: Buffer): boolean => head.toString('hex', 0, 4) === '28b52ffd';

// A few bytes can stand for 128 KB, so the library is given little at a time.
const STEP_BYTES = 4096;

/** Makes a function that unpacks the next chunk of a Zstandard stream. An empty chunk ends the stream. */
export function startUnpacking(): (chunk: Buffer) => Generator<Buffer> {
  // Node 20 has no Zstandard. The library is seldom needed, so it stays out of the bundle.
  const { Decompress }: typeof import('fzstd') = createRequire(import.meta.url)('fzstd');
  const parts: Buffer[] = [];
  const stream = new Decompress((part) => void (part.length > 0 && parts.push(Buffer.from(part))));
  return function* (chunk) {
    for (let start = 0; start === 0 || start < chunk.length; start += STEP_BYTES) {
      try {
        stream.push(new Uint8Array(chunk.subarray(start, start + STEP_BYTES)), chunk.length === 0);
      } catch (error) {
        throw new LimitError(`The Zstandard data is damaged (${messageOf(error)}). Get the file again.`);
      }
      yield* parts.splice(0);
    }
  };
}
