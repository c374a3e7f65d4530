import { isAscii } from 'node:buffer';
import type { ByteSink } from '../../system/source.ts';
import type { OnLine } from './containers.ts';
import { MOST_CHARACTERS, tooLarge } from './scanner.ts';

interface LineOptions {
  /** Is offered each line that has its line feed, as one character for each byte, and returns true to take the line. */
  onBytes?(bytes: string, line: number): boolean;
  /** Is offered the start of a very long line, and returns true to take it. It then gets the line part by part. */
  onLongPart?(part: string, line: number): boolean;
}

const LONG_LINE = 1024 * 1024;

/**
 * Splits UTF-8 at line feeds alone: U+2028 and the like are legal inside JSON strings. A line is held as Latin-1 until
 * its text is needed, because decoding is slow.
 */
export function splitLines(onLine: OnLine, { onBytes, onLongPart }: LineOptions = {}): ByteSink {
  let carried = '';
  let line = 1;
  let longLine: 'taken' | 'declined' | undefined;
  const isTaken = (bytes: string) => longLine !== 'taken' && onBytes?.(bytes, line);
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
        const whole = carried + chunk.slice(start, end);
        if (!isTaken(whole))
          onLine(carried ? decode(whole) : isChunkAscii ? whole : bytes.toString('utf8', start, end), line);
        line++;
        carried = '';
        longLine = undefined;
        start = end + 1;
      }
      carried += chunk.slice(start);
      if (carried.length > LONG_LINE && longLine !== 'declined') offerPart();
      if (carried.length > MOST_CHARACTERS) throw tooLarge(line);
    },
    end() {
      if (carried) onLine(decode(carried), line);
    },
  };
}

const decode = (bytes: string) => Buffer.from(bytes, 'latin1').toString();
