import { deflateSync } from 'node:zlib';

/**
 * A part of a file's new content, one character to a byte. `offset` is where the old content has the same text, if
 * anywhere.
 */
export interface Piece {
  text: string;
  offset?: number | undefined;
}

const [MOST_COPIED, MOST_INSERTED, BYTES_A_LINE] = [0xffff, 0x7f, 52];
const LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';
const BASE85 = `0123456789${LETTERS}!#$%&()*+-;<=>?@^_\`{|}~`;

/** The hunk of a git binary patch. git writes these too, but adds a second hunk that holds the old content. */
export function encodeBinaryHunk(oldSize: number, pieces: Piece[]): string {
  const content = Buffer.from(pieces.map(({ text }) => text).join(''), 'latin1');
  const isDelta = pieces.some(({ offset }) => offset !== undefined);
  const data = isDelta
    ? Buffer.concat([encodeSize(oldSize), encodeSize(content.length), ...pieces.flatMap(encodeSteps)])
    : content;
  const lines = split(deflateSync(data), BYTES_A_LINE).map((line) => `${LETTERS[line.length - 1]}${toBase85(line)}\n`);
  return `${isDelta ? 'delta' : 'literal'} ${data.length}\n${lines.join('')}`;
}

const split = (bytes: Buffer, size: number) =>
  Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
    bytes.subarray(index * size, (index + 1) * size),
  );

/** Seven bits to a byte, the lowest first. */
const encodeSize = (size: number): Buffer =>
  size < 0x80 ? Buffer.of(size) : Buffer.concat([Buffer.of((size & 0x7f) | 0x80), encodeSize(size >>> 7)]);

function encodeSteps({ text, offset }: Piece): Buffer[] {
  const bytes = Buffer.from(text, 'latin1');
  if (offset === undefined) return split(bytes, MOST_INSERTED).flatMap((part) => [Buffer.of(part.length), part]);
  return split(bytes, MOST_COPIED).map((part, index) => {
    // The first byte says that this step copies, and that four bytes of offset and two of length follow.
    const step = Buffer.alloc(7, 0b1011_1111);
    step.writeUInt32LE(offset + index * MOST_COPIED, 1);
    step.writeUInt16LE(part.length, 5);
    return step;
  });
}

const toBase85 = (bytes: Buffer) =>
  split(bytes, 4)
    .map((group) => Buffer.concat([group], 4).readUInt32BE())
    .flatMap((number) => [4, 3, 2, 1, 0].map((power) => BASE85[Math.floor(number / 85 ** power) % 85]))
    .join('');
