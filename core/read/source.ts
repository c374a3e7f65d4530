import { createReadStream } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { DecodeStream, decodeBuffer } from 'encoding-sniffer';
import type { Splitter } from './values.ts';

/** A stream's content: as text, as bytes, as a file's path, or as it arrives. */
export type Source = string | Uint8Array | { path: string } | AsyncIterable<Uint8Array | string>;

const decoding = { defaultEncoding: 'utf-8', maxBytes: 4 };

export async function pour(source: Source, splitter: Splitter): Promise<void> {
  await pipeline(bytesOf(source), new DecodeStream(decoding), async (chunks: AsyncIterable<string>) => {
    for await (const chunk of chunks) splitter.write(chunk);
  });
  splitter.end();
}

export const decodeText = (bytes: Buffer): string => decodeBuffer(bytes, decoding);

export const readText = async (path: string): Promise<string> => decodeText(await readFile(path));

async function* bytesOf(source: Source): AsyncIterable<Uint8Array> {
  const isWhole = typeof source === 'string' || source instanceof Uint8Array;
  const chunks = isWhole ? [source] : Symbol.asyncIterator in source ? source : createReadStream(source.path);
  for await (const chunk of chunks) yield typeof chunk === 'string' ? Buffer.from(chunk) : chunk;
}
