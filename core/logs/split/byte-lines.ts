import { closeSync, openSync, readSync } from 'node:fs';
import { MOST_CHARACTERS, tooLarge } from './scanner.ts';

const FIRST_READ_BYTES = 32 * 1024;
const BUFFER_BYTES = 512 * 1024;
const LINE_FEED = 0x0a;

// A thousand files are read through one buffer, which would otherwise be most of the garbage.
const spare: Buffer[] = [];

/** A file's lines as bytes, so that those of no interest are never decoded. Each is valid until the next is asked for. */
export function* linesOf(path: string): Generator<Buffer> {
  const file = openSync(path, 'r');
  const own = spare.pop() ?? Buffer.allocUnsafeSlow(BUFFER_BYTES);
  let buffer = own;
  let lines = 0;
  try {
    let filled = buffer.subarray(0, readSync(file, buffer, 0, FIRST_READ_BYTES, null));
    let start = filled.toString('utf8', 0, 3) === '\uFEFF' ? 3 : 0;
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
      filled = buffer.subarray(0, held + readSync(file, buffer, held, buffer.length - held, null));
      start = 0;
      if (filled.length === held) break;
    }
    if (filled.length > 0) yield filled;
  } finally {
    closeSync(file);
    spare.push(own);
  }
}
