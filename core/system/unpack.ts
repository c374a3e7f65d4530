import { createRequire } from 'node:module';
import { pipeline } from 'node:stream';
import { constants, createGunzip } from 'node:zlib';
import { codeOf, LimitError, messageOf } from '../base/errors.ts';

export type Chunks = AsyncIterable<Buffer>;

export const isGzip = (head: Buffer): boolean => head.toString('hex', 0, 2) === '1f8b';
const isZstd = (head: Buffer) => head.toString('hex', 0, 4) === '28b52ffd';

/** A stream that begins with `head`, unpacked if it is compressed. */
export const unpack = (head: Buffer, chunks: Chunks): Chunks =>
  isGzip(head) ? gunzip(chunks) : isZstd(head) ? unzstd(chunks) : chunks;

async function* gunzip(chunks: Chunks): Chunks {
  // zlib holds on to a chunk, and a file's reader fills the same buffer again.
  async function* copies() {
    for await (const chunk of chunks) yield Buffer.from(chunk);
  }
  try {
    // A file that was cut off gives what it has, as a plain log does.
    yield* pipeline(copies(), createGunzip({ finishFlush: constants.Z_SYNC_FLUSH, chunkSize: 64 * 1024 }), () => {});
  } catch (error) {
    if (!String(codeOf(error)).startsWith('Z_')) throw error;
    throw new LimitError(`The gzip data is damaged (${messageOf(error)}). Get the file again.`);
  }
}

async function* unzstd(chunks: Chunks): Chunks {
  const unpackNext = startUnpacking();
  for await (const chunk of chunks) if (chunk.length > 0) yield* unpackNext(chunk);
  yield* unpackNext(Buffer.alloc(0));
}

// A few bytes can stand for 128 KB, so the library is given little at a time.
const STEP_BYTES = 4096;

/** Makes a function that unpacks the next chunk of a Zstandard stream. An empty chunk ends the stream. */
function startUnpacking(): (chunk: Buffer) => Generator<Buffer> {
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
