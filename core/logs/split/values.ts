import { parseJson } from '../../base/json.ts';
import type { TextSink } from '../../system/source.ts';
import { MOST_CHARACTERS, Scanner, tooLarge } from './scanner.ts';
import { opensValue, unwrapLines } from './unwrap.ts';

export interface Sink {
  /** A whole line, less what need not be parsed. */
  abridge?(line: string): string;
  value(value: unknown, line: number): void;
  text(text: string, line: number): void;
  /** A line that a container's log marks as stderr. Without this, it is taken like any other line. */
  stderr?(text: string, line: number): void;
  /** JSON that began on this line and was cut short or garbled. */
  damage(line: number, isCutShort: boolean): void;
}

const continuesValue = /^\s*(?:["{}[\],]|(?:-?\d[\d.eE+-]*|true|false|null)\s*(?:[,\]}]|$)|$)/;
const LONG_LINE = 1024 * 1024;

/** Splits a log into JSON values and other text, however it was saved: a value a line, indented, or in an array. */
export function splitValues(sink: Sink): TextSink {
  const scanner = new Scanner((json, line) => {
    const value = parseJson(json);
    if (value === undefined) sink.damage(line, false);
    else sink.value(value, line);
  });
  const abandon = () => {
    if (scanner.depth > 0) sink.damage(scanner.startLine, true);
    scanner.reset();
  };
  const scan = (text: string, line: number) => {
    const rest = scanner.feed(text, line);
    if (rest) sink.text(rest, line);
  };
  const take = (text: string, line: number) => {
    // Inside an indented value, nothing but the start of a new one stands in the first column.
    if (scanner.depth > 0 && /^\[?\{"/.test(text)) abandon();
    const whole =
      scanner.depth === 0 && text.startsWith('{') && text.endsWith('}')
        ? parseJson(sink.abridge?.(text) ?? text)
        : undefined;
    if (whole !== undefined) return sink.value(whole, line);
    const isOpen = scanner.depth > 0 || scanner.inArray;
    if ((isOpen ? continuesValue : opensValue).test(text)) scanToEnd(text, line);
    else if (text.trim()) sink.text(text, line);
  };
  const scanToEnd = (text: string, line: number) => {
    scan(text, line);
    // JSON has no line break inside a string.
    if (scanner.inString) abandon();
  };
  const unwrapper = unwrapLines(take, sink.stderr);
  let isMidLine = false;

  const onLine = (raw: string, line: number) => {
    (isMidLine ? scanToEnd : unwrapper.write)(raw, line);
    isMidLine = false;
  };

  // An array on one line may be as long as the whole run, so it is not held back until the line ends.
  const onLongPart = (part: string, line: number) => {
    if (!isMidLine && (scanner.depth > 0 || !part.startsWith('[{"'))) return false;
    isMidLine = true;
    unwrapper.flush();
    scan(part, line);
    return true;
  };

  const lines = splitLines(onLine, onLongPart);
  return {
    write: lines.write,
    end() {
      lines.end();
      unwrapper.flush();
      abandon();
    },
  };
}

/** Splits at line feeds alone: U+2028 and the like are legal inside JSON strings. */
export function splitLines(
  onLine: (text: string, line: number) => void,
  onLongPart?: (part: string, line: number) => boolean,
): TextSink {
  let carried = '';
  let line = 1;
  let isOffered = false;
  return {
    write(chunk) {
      let start = 0;
      for (let end = chunk.indexOf('\n'); end !== -1; end = chunk.indexOf('\n', start)) {
        if (carried.length + end - start > MOST_CHARACTERS) throw tooLarge(line);
        onLine(carried + chunk.slice(start, end), line++);
        [carried, start, isOffered] = ['', end + 1, false];
      }
      carried += chunk.slice(start);
      if (carried.length > LONG_LINE && !isOffered) {
        if (onLongPart?.(carried, line)) carried = '';
        else isOffered = true;
      }
      if (carried.length > MOST_CHARACTERS) throw tooLarge(line);
    },
    end() {
      if (carried) onLine(carried, line);
    },
  };
}
