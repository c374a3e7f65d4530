const BACKSLASH = 0x5c;
const LONG_EVENT = 1000;
const TYPE_START = '{"type":"'.length;

/** The index of the quote that ends the JSON string under way at `start`, or -1. */
export function findClosingQuote(text: string, start: number): number {
  let quote = text.indexOf('"', start);
  while (quote !== -1 && isEscaped(text, start, quote)) quote = text.indexOf('"', quote + 1);
  return quote;
}

export function isEscaped(text: string, start: number, position: number): boolean {
  let index = position;
  while (index > start && text.charCodeAt(index - 1) === BACKSLASH) index--;
  return (position - index) % 2 === 1;
}

// A field whose name ends in `output` or `stdout`, or the content of a result in the Messages protocol.
const outputField = /(?:output|stdout|"tool_result","content)":"/g;

// Up to 200 whole characters of UTF-8. To stop at the first escape is never to cut one in two.
const firstWords = /(?:[^"\\\x80-\xBF][\x80-\xBF]{0,3}){0,200}/y;

/**
 * In the bytes of a long event of the given type, cuts a tool's output down to its first words. To find where a string ends is
 * several times faster than to parse it, and most of a long log is the output of commands.
 */
export function shortenToolOutput(line: string, type: string | undefined): string {
  if (!type || line.length < LONG_EVENT || !line.startsWith(type, line.indexOf('{') + TYPE_START)) return line;
  let shortened = '';
  let copied = 0;
  outputField.lastIndex = 0;
  while (outputField.test(line)) {
    const start = outputField.lastIndex;
    const end = findClosingQuote(line, start);
    if (end === -1) break;
    firstWords.lastIndex = start;
    firstWords.test(line);
    shortened += line.slice(copied, firstWords.lastIndex);
    copied = outputField.lastIndex = end;
  }
  return shortened + line.slice(copied);
}
