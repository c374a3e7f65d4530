import { once } from 'node:events';
import { closeSync, createReadStream, openSync, readSync, statSync } from 'node:fs';
import { DecodeStream } from 'encoding-sniffer';

/** A stream's content: as text, as bytes, as a file's path, or as it arrives. */
export type Source = string | Uint8Array | { path: string } | AsyncIterable<Uint8Array | string>;

export const decoding = { defaultEncoding: 'utf-8', maxBytes: 4 };

const CHUNK_BYTES = 64 * 1024;

export async function decodeStream(source: Source, onText: (text: string) => void): Promise<void> {
  const decoder = new DecodeStream(decoding);
  const drain = () => {
    for (let text = decoder.read(); text !== null; text = decoder.read()) onText(text);
  };
  for await (const chunk of chunksOf(source)) {
    decoder.write(typeof chunk === 'string' ? Buffer.from(chunk) : chunk);
    drain();
  }
  await once(decoder.end(), 'finish');
  drain();
}

function chunksOf(source: Source) {
  if (typeof source === 'string' || source instanceof Uint8Array) return [source];
  if (Symbol.asyncIterator in source) return source;
  // A file on disk is read much faster without the thread pool. A pipe may have to be waited for.
  return statSync(source.path).isFile() ? readChunks(source.path) : createReadStream(source.path);
}

function* readChunks(path: string) {
  const file = openSync(path, 'r');
  try {
    for (;;) {
      const chunk = Buffer.allocUnsafeSlow(CHUNK_BYTES);
      const length = readSync(file, chunk);
      if (length === 0) return;
      yield chunk.subarray(0, length);
    }
  } finally {
    closeSync(file);
  }
}
