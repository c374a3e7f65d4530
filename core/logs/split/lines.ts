import { isAscii } from 'node:buffer';
import type { ByteSink } from '../../system/source.ts';
import type { OnLine } from './containers.ts';
import { MOST_CHARACTERS, tooLarge } from './scanner.ts';

interface LineOptions {
  /** Takes out of a whole line what need not be decoded. The line comes and goes as one character for each byte. */
  abridge?: ((bytes: string) => string) | undefined;
  /** Is offered the start of a very long line, and returns true to take it. It then gets the line part by part. */
  onLongPart?(part: string, line: number): boolean;
}

const LONG_LINE = 1024 * 1024;

/**
 * Splits UTF-8 at line feeds alone: U+2028 and the like are legal inside JSON strings. A line is held as Latin-1 until it
 * is abridged, because to decode text that is not ASCII would take longer than all else that we do with it.
 */
export function splitLines(onLine: OnLine, { abridge, onLongPart }: LineOptions = {}): ByteSink {
  let carried = '';
  let line = 1;
  let longLine: 'taken' | 'declined' | undefined;
  const finishLine = (bytes: string, isKnownAscii = false) => {
    const kept = abridge && longLine !== 'taken' ? abridge(bytes) : bytes;
    onLine(isKnownAscii ? kept : decode(kept), line++);
    carried = '';
    longLine = undefined;
  };
  const offerPart = () => {
    // The last character may lack some of its bytes.
    const unfinished = /[\xC0-\xFF][\x80-\xBF]*$/.exec(carried.slice(-3))?.[0] ?? '';
    longLine = onLongPart?.(decode(carried.slice(0, carried.length - unfinished.length)), line) ? 'taken' : 'declined';
    if (longLine === 'taken') carried = unfinished;
  };
  return {
    write(bytes) {
      const chunk = bytes.toString('latin1');
      const isChunkAscii = isAscii(bytes);
      let start = 0;
      for (let end = chunk.indexOf('\n'); end !== -1; end = chunk.indexOf('\n', start)) {
        if (carried.length + end - start > MOST_CHARACTERS) throw tooLarge(line);
        finishLine(carried + chunk.slice(start, end), isChunkAscii && !carried);
        start = end + 1;
      }
      carried += chunk.slice(start);
      if (carried.length > LONG_LINE && longLine !== 'declined') offerPart();
      if (carried.length > MOST_CHARACTERS) throw tooLarge(line);
    },
    end() {
      if (carried) finishLine(carried);
    },
  };
}

const decode = (bytes: string) => (/[\x80-\xFF]/.test(bytes) ? Buffer.from(bytes, 'latin1').toString() : bytes);
