import { closeSync, createReadStream, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { pipeline } from 'node:stream';
import { constants, createGunzip } from 'node:zlib';
import { codeOf, LimitError, messageOf } from '../base/errors.ts';
import { isZstd, startUnpacking } from './zstd.ts';

/** A stream's content: as text, as bytes, as a file's path, or as it arrives. */
export type Source = string | Uint8Array | { path: string } | AsyncIterable<Uint8Array | string>;

export interface ByteSink {
  write(chunk: Buffer): void;
  end(): void;
}

const CHUNK_BYTES = 64 * 1024;
const HEAD_BYTES = 4;

/** Hands a source to a sink as UTF-8 with no byte order mark, unpacked if it is compressed. A chunk may overwrite the last. */
export async function streamUtf8(source: Source, sink: ByteSink): Promise<void> {
  const unpacked = byHead(bytesOf(source), (head, chunks) =>
    isGzip(head) ? gunzip(chunks) : isZstd(head) ? unzstd(chunks) : chunks,
  );
  for await (const chunk of byHead(unpacked, toUtf8)) if (chunk.length > 0) sink.write(chunk);
  sink.end();
}

const markedEncodings: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };
const encodingOf = (head: Buffer) => markedEncodings[head.toString('hex', 0, 2)] ?? 'utf-8';

export const decodeText = (bytes: Buffer): string => new TextDecoder(encodingOf(bytes)).decode(bytes);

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

type Chunks = AsyncIterable<Buffer>;

/** Shows a stream's first bytes to `convert`, which then gets the whole stream. */
async function* byHead(chunks: AsyncGenerator<Buffer>, convert: (head: Buffer, whole: Chunks) => Chunks) {
  let head = Buffer.alloc(0);
  async function* whole() {
    yield head;
    yield* chunks;
  }
  try {
    while (head.length < HEAD_BYTES) {
      const { done, value } = await chunks.next();
      if (done) break;
      head = Buffer.concat([head, value]);
    }
    yield* convert(head, whole());
  } finally {
    await chunks.return(undefined);
  }
}

async function* toUtf8(head: Buffer, chunks: Chunks) {
  if (encodingOf(head) === 'utf-8') {
    const markBytes = head.toString('utf8', 0, 3) === '\uFEFF' ? 3 : 0;
    for await (const chunk of chunks) yield chunk === head ? head.subarray(markBytes) : chunk;
    return;
  }
  const decoder = new TextDecoder(encodingOf(head));
  for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
  yield Buffer.from(decoder.decode());
}

async function* gunzip(chunks: Chunks): Chunks {
  // zlib holds on to a chunk, and `readChunks` fills the same one again.
  async function* copies() {
    for await (const chunk of chunks) yield Buffer.from(chunk);
  }
  try {
    // A file that was cut off gives what it has, as a plain log does.
    yield* pipeline(copies(), createGunzip({ finishFlush: constants.Z_SYNC_FLUSH, chunkSize: CHUNK_BYTES }), () => {});
  } catch (error) {
    if (!String(codeOf(error)).startsWith('Z_')) throw error;
    throw new LimitError(`The gzip data is damaged (${messageOf(error)}). Get the file again.`);
  }
}

async function* unzstd(chunks: Chunks): Chunks {
  const unpack = startUnpacking();
  for await (const chunk of chunks) if (chunk.length > 0) yield* unpack(chunk);
  yield* unpack(Buffer.alloc(0));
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
