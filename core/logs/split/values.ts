import { parseJson } from '../../base/json.ts';
import type { ByteSink } from '../../system/source.ts';
import { splitLines } from './lines.ts';
import { Scanner } from './scanner.ts';
import { opensValue, unwrapLines } from './unwrap.ts';

export interface Sink {
  /** See `LineOptions`. */
  abridge?(bytes: string): string;
  value(value: unknown, line: number): void;
  text(text: string, line: number): void;
  /** A line that a container's log marks as stderr. Without this, it is taken like any other line. */
  stderr?(text: string, line: number): void;
  /** JSON that began on this line and was cut short or garbled. */
  damage(line: number, isCutShort: boolean): void;
}

const continuesValue = /^\s*(?:["{}[\],]|(?:-?\d[\d.eE+-]*|true|false|null)\s*(?:[,\]}]|$)|$)/;

/** Splits a log into JSON values and other text, however it was saved: a value a line, indented, or in an array. */
export function splitValues(sink: Sink): ByteSink {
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
    const whole = scanner.depth === 0 && text.startsWith('{') && text.endsWith('}') ? parseJson(text) : undefined;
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

  const lines = splitLines(onLine, { abridge: sink.abridge, onLongPart });
  return {
    write: lines.write,
    end() {
      lines.end();
      unwrapper.flush();
      abandon();
    },
  };
}
