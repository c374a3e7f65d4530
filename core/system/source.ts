import { once } from 'node:events';
import { closeSync, createReadStream, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { pipeline } from 'node:stream';
import { constants, createGunzip } from 'node:zlib';
import { DecodeStream, decodeBuffer } from 'encoding-sniffer';
import { codeOf, LimitError, messageOf } from '../base/errors.ts';

/** A stream's content: as text, as bytes, as a file's path, or as it arrives. */
export type Source = string | Uint8Array | { path: string } | AsyncIterable<Uint8Array | string>;

export interface TextSink {
  write(chunk: string): void;
  end(): void;
}

const decoding = { defaultEncoding: 'utf-8', maxBytes: 4 };
const CHUNK_BYTES = 64 * 1024;

/** Hands a source's text to a sink, piece by piece. A gzipped source is unpacked on the way. */
export async function streamText(source: Source, sink: TextSink): Promise<void> {
  const decoder = new DecodeStream(decoding);
  const drain = () => {
    for (let text = decoder.read(); text !== null; text = decoder.read()) sink.write(text);
  };
  for await (const chunk of unpack(bytesOf(source))) {
    decoder.write(chunk);
    drain();
  }
  await once(decoder.end(), 'finish');
  drain();
  sink.end();
}

export const decodeText = (bytes: Buffer): string => decodeBuffer(bytes, decoding);

export const readText = (path: string): string => decodeText(readFileSync(path));

export function readPart(path: string | Buffer, offset: number, length: number): Buffer {
  const file = openSync(path, 'r');
  try {
    const part = Buffer.allocUnsafe(length);
    return part.subarray(0, readSync(file, part, 0, length, offset));
  } finally {
    closeSync(file);
  }
}

export const isGzip = (head: Uint8Array): boolean => head[0] === 0x1f && head[1] === 0x8b;

async function* unpack(chunks: AsyncGenerator<Uint8Array>): AsyncGenerator<Uint8Array> {
  try {
    let head = Buffer.alloc(0);
    while (head.length < 2) {
      const { done, value } = await chunks.next();
      if (done) break;
      head = Buffer.concat([head, value]);
    }
    if (isGzip(head)) return yield* gunzip(head, chunks);
    yield head;
    yield* chunks;
  } finally {
    await chunks.return(undefined);
  }
}

async function* gunzip(head: Uint8Array, rest: AsyncIterable<Uint8Array>) {
  // zlib holds on to a chunk, and `readChunks` fills the same one again.
  async function* copies() {
    yield head;
    for await (const chunk of rest) yield Buffer.from(chunk);
  }
  try {
    // A file that was cut off gives what it has, as a plain log does.
    yield* pipeline(copies(), createGunzip({ finishFlush: constants.Z_SYNC_FLUSH, chunkSize: CHUNK_BYTES }), () => {});
  } catch (error) {
    if (!String(codeOf(error)).startsWith('Z_')) throw error;
    throw new LimitError(`The gzip data is damaged (${messageOf(error)}). Get the file again.`);
  }
}

async function* bytesOf(source: Source) {
  for await (const chunk of chunksOf(source)) yield typeof chunk === 'string' ? Buffer.from(chunk) : chunk;
}

function chunksOf(source: Source) {
  if (typeof source === 'string' || source instanceof Uint8Array) return [source];
  if (Symbol.asyncIterator in source) return source;
  // A file on disk is read much faster without the thread pool. A pipe may have to be waited for.
  return statSync(source.path).isFile() ? readChunks(source.path) : createReadStream(source.path);
}

/** Each chunk takes the place of the last. */
function* readChunks(path: string) {
  const file = openSync(path, 'r');
  const chunk = Buffer.allocUnsafeSlow(CHUNK_BYTES);
  try {
    for (let length = readSync(file, chunk); length > 0; length = readSync(file, chunk))
      yield chunk.subarray(0, length);
  } finally {
    closeSync(file);
  }
}
