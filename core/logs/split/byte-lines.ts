import { closeSync, fstatSync, openSync, readFileSync, readSync } from 'node:fs';
import { startUnpacking } from '../../system/unpack.ts';
import { MOST_CHARACTERS, tooLarge } from './scanner.ts';

const FIRST_READ_BYTES = 32 * 1024;
const BUFFER_BYTES = 512 * 1024;
const LINE_FEED = 0x0a;

// A thousand files are read through one buffer, which would otherwise be most of the garbage.
const spare: Buffer[] = [];

/**
 * A file's lines as bytes, so that those of no interest are never decoded. Each is valid until the next is asked for.
 * A `.zst` file is unpacked, and a `.json` file that holds an indented object is one line.
 */
export function* linesOf(path: string): Generator<Buffer> {
  const file = openSync(path, 'r');
  const own = spare.pop() ?? Buffer.allocUnsafeSlow(BUFFER_BYTES);
  const read = path.endsWith('.zst') ? unpacking(file) : (room: Buffer) => readSync(file, room);
  let buffer = own;
  let lines = 0;
  try {
    let filled = buffer.subarray(0, read(buffer.subarray(0, FIRST_READ_BYTES)));
    let start = filled.toString('utf8', 0, 3) === '\uFEFF' ? 3 : 0;
    const isIndented = path.endsWith('.json') && /^\{\r?\n/.test(filled.toString('latin1', start, start + 3));
    if (isIndented && fstatSync(file).size < MOST_CHARACTERS) return yield readFileSync(path).subarray(start);
    for (;;) {
      for (let end = filled.indexOf(LINE_FEED, start); end !== -1; end = filled.indexOf(LINE_FEED, start)) {
        lines++;
        yield filled.subarray(start, end);
        start = end + 1;
      }
      const held = filled.length - start;
      if (held >= MOST_CHARACTERS) throw tooLarge(lines + 1);
      if (held === buffer.length) buffer = Buffer.allocUnsafeSlow(held * 2);
      filled.copy(buffer, 0, start);
      filled = buffer.subarray(0, held + read(buffer.subarray(held)));
      start = 0;
      if (filled.length === held) break;
    }
    if (filled.length > 0) yield filled;
  } finally {
    closeSync(file);
    spare.push(own);
  }
}

/** Makes a function that fills a buffer with the next unpacked bytes, and says how many there were. */
function unpacking(file: number) {
  const parts = (function* () {
    const [unpack, packed] = [startUnpacking(), Buffer.allocUnsafe(FIRST_READ_BYTES)];
    for (let length = -1; length !== 0; yield* unpack(packed.subarray(0, length))) length = readSync(file, packed);
  })();
  let rest: Buffer | undefined;
  return (room: Buffer) => {
    const part = rest?.length ? rest : (parts.next().value ?? undefined);
    rest = part?.subarray(room.length);
    return part?.copy(room) ?? 0;
  };
}
