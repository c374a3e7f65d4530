import { isTooDeep, MOST_DEPTH, parseJson } from '../../base/json.ts';
import type { ByteSink } from '../../system/source.ts';
import { cleanLine } from './clean-line.ts';
import { splitLines } from './lines.ts';
import { Scanner, tooDeep } from './scanner.ts';
import { findLastObject } from './strings.ts';
import { opensValue, unwrapLines } from './unwrap.ts';
import { takeIndentedObject } from './whole.ts';

export interface Sink {
  /** See `Skim`. */
  skim?(bytes: string): unknown;
  /** `size` is the length of the value's text. */
  value(value: unknown, line: number, size: number): void;
  text(text: string, line: number): void;
  /** A line that a container's log marks as stderr. Without this function, the line is taken like any other line. */
  stderr?(text: string, line: number): void;
  /** JSON that began on this line and was cut short or garbled. */
  damage(line: number, isCutShort: boolean): void;
}

const continuesValue = /^\s*(?:["{}[\],]|(?:-?\d[\d.eE+-]*|true|false|null)\s*(?:[,\]}]|$)|$)/;
const awaitsValue = /(?:[^\\]":|\[|[}\]],) ?$/;
const SKIMMED_FROM_BYTES = 400;

/** Splits a log into JSON values and other text, however it was saved: a value a line, indented, or in an array. */
export function splitValues(sink: Sink): ByteSink {
  const scanner = new Scanner((json, line) => {
    const value = parseJson(json);
    if (value === undefined) sink.damage(line, false);
    else sink.value(value, line, json.length);
  });
  const abandon = () => {
    if (scanner.depth > 0) sink.damage(scanner.startLine, true);
    scanner.reset();
  };
  const scan = (text: string, line: number) => {
    const rest = scanner.feed(text, line);
    const cleaned = rest && cleanLine(rest);
    if (cleaned) sink.text(cleaned, line);
  };
  const scanToEnd = (text: string, line: number) => {
    scan(text, line);
    // JSON has no line break inside a string.
    if (scanner.inString) abandon();
  };
  const takeValue = (value: unknown, line: number, size: number) => {
    if (size > 2 * MOST_DEPTH && isTooDeep(value)) throw tooDeep(line);
    sink.value(value, line, size);
  };
  const takeWhole = (json: string, line: number) => {
    const value = parseJson(json);
    if (value !== undefined) takeValue(value, line, json.length);
    return value !== undefined;
  };
  /** A writer that was cut short leaves no line feed, so the next writer's rows follow on the same line. */
  const takeRows = (text: string, line: number) => {
    const rows: string[] = [];
    let rest = text;
    while (rest.endsWith('}')) {
      const start = findLastObject(rest);
      const isRow = start >= 0 && !awaitsValue.test(rest.slice(Math.max(start - 4, 0), start));
      if (!isRow || parseJson(rest.slice(start)) === undefined) break;
      rows.push(rest.slice(start));
      rest = rest.slice(0, start).trimEnd();
    }
    scanToEnd(rest, line);
    if (rows.length > 0) abandon();
    for (const row of rows.reverse()) takeWhole(row, line);
  };
  const take = (text: string, line: number) => {
    // Inside an indented value, nothing but the start of a new one stands in the first column.
    if (scanner.depth > 0 && /^\[?\{"/.test(text)) abandon();
    const isOpen = scanner.depth > 0 || scanner.inArray;
    if (scanner.depth === 0 && text.startsWith('{') && text.endsWith('}')) {
      if (takeWhole(text, line)) return;
      if (!isOpen && text.startsWith('{"')) return takeRows(text, line);
    }
    if ((isOpen ? continuesValue : opensValue).test(text)) scanToEnd(text, line);
    else if (text.trim()) sink.text(text, line);
  };
  const unwrapper = unwrapLines(take, sink.stderr);
  let isMidLine = false;

  const onLine = (raw: string, line: number) => {
    (isMidLine ? scanToEnd : unwrapper.write)(raw, line);
    isMidLine = false;
  };

  const onBytes = (bytes: string, line: number) => {
    const maySkim = bytes.length > SKIMMED_FROM_BYTES && scanner.depth === 0 && bytes.endsWith('}');
    const value = maySkim ? sink.skim?.(bytes) : undefined;
    if (value !== undefined) sink.value(value, line, 0);
    return value !== undefined;
  };

  // An array on one line may be as long as the whole run, so it is not held back until the line ends.
  const onLongPart = (part: string, line: number) => {
    if (!isMidLine && (scanner.depth > 0 || !part.startsWith('[{"'))) return false;
    isMidLine = true;
    unwrapper.flush();
    scan(part, line);
    return true;
  };

  const lines = splitLines(onLine, { onBytes, onLongPart });
  return takeIndentedObject((value, size) => takeValue(value, 1, size), {
    write: lines.write,
    end() {
      lines.end();
      unwrapper.flush();
      abandon();
    },
  });
}
