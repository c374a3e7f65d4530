import { closeSync, createReadStream, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { type Chunks, unpack } from './unpack.ts';

/** A stream's content: as text, as bytes, as a file's path, or as it arrives. */
export type Source = string | Uint8Array | { path: string } | AsyncIterable<Uint8Array | string>;

export interface ByteSink {
  write(chunk: Buffer): void;
  end(): void;
}

const CHUNK_BYTES = 120 * 1024;
const FIRST_CHUNK_BYTES = 16 * 1024;
const HEAD_BYTES = 4;

/** Hands a source to a sink as UTF-8 with no byte order mark, unpacked if it is compressed. A chunk may overwrite the last. */
export async function streamUtf8(source: Source, sink: ByteSink): Promise<void> {
  const unpacked = byHead(bytesOf(source), unpack);
  for await (const chunk of byHead(unpacked, toUtf8)) if (chunk.length > 0) sink.write(chunk);
  sink.end();
}

export const decodeText = (bytes: Buffer): string => legacyHookDecode(bytes);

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

/** Shows a stream's first bytes to `convert`, which then gets the whole stream. */
async function* byHead(chunks: AsyncGenerator<Buffer>, convert: (head: Buffer, whole: Chunks) => Chunks) {
  let head: Buffer = Buffer.alloc(0);
  async function* whole() {
    yield head;
    yield* chunks;
  }
  try {
    while (head.length < HEAD_BYTES) {
      const { done, value } = await chunks.next();
      if (done) break;
      head = head.length === 0 && value.length >= HEAD_BYTES ? value : Buffer.concat([head, value]);
    }
    yield* convert(head, whole());
  } finally {
    await chunks.return(undefined);
  }
}

async function* toUtf8(head: Buffer, chunks: Chunks) {
  const encoding = getBOMEncoding(head);
  if (!encoding) return yield* chunks;
  const decoder = new TextDecoder(encoding);
  for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
  yield Buffer.from(decoder.decode());
}

async function* bytesOf(source: Source) {
  for await (const chunk of chunksOf(source)) yield Buffer.isBuffer(chunk) ? chunk : Buffer.from(chunk);
}

function chunksOf(source: Source) {
  if (typeof source === 'string' || source instanceof Uint8Array) return [source];
  if (Symbol.asyncIterator in source) return source;
  // A file on disk is read much faster without the thread pool. A pipe may have to be waited for.
  return statSync(source.path).isFile() ? readChunks(source.path) : createReadStream(source.path);
}

// A thousand files are read through one buffer, which would otherwise be most of the garbage.
const spareBuffers: Buffer[] = [];

/** Each chunk takes the place of the last. The first is small, since a file's first rows are often all that is wanted. */
function* readChunks(path: string) {
  const file = openSync(path, 'r');
  const buffer = spareBuffers.pop() ?? Buffer.allocUnsafeSlow(CHUNK_BYTES);
  try {
    for (let length = readSync(file, buffer, 0, FIRST_CHUNK_BYTES, null); length > 0; length = readSync(file, buffer))
      yield buffer.subarray(0, length);
  } finally {
    closeSync(file);
    spareBuffers.push(buffer);
  }
}
