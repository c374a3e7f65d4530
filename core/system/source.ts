import { once } from 'node:events';
import { closeSync, createReadStream, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { DecodeStream, decodeBuffer } from 'encoding-sniffer';

/** A stream's content: as text, as bytes, as a file's path, or as it arrives. */
export type Source = string | Uint8Array | { path: string } | AsyncIterable<Uint8Array | string>;

export interface TextSink {
  write(chunk: string): void;
  end(): void;
}

const decoding = { defaultEncoding: 'utf-8', maxBytes: 4 };
const CHUNK_BYTES = 64 * 1024;

/** Hands a source's text to a sink, piece by piece. */
export async function streamText(source: Source, sink: TextSink): Promise<void> {
  const decoder = new DecodeStream(decoding);
  const drain = () => {
    for (let text = decoder.read(); text !== null; text = decoder.read()) sink.write(text);
  };
  for await (const chunk of chunksOf(source)) {
    decoder.write(typeof chunk === 'string' ? Buffer.from(chunk) : chunk);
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
