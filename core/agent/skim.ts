import { parseJson } from '../base/json.ts';

/**
 * A shortcut for a long line, most of which is output that the reader has no use for. It is given the line as one
 * character for each byte. It returns a small value that the reader reads exactly as it would the whole line, or
 * undefined to have the line parsed. It must return undefined if a second row may stand on the line.
 */
export type Skim = (bytes: string) => unknown;

/** Whether a global pattern matches from this index on. */
export function matchesFrom(pattern: RegExp, bytes: string, index: number): boolean {
  pattern.lastIndex = index;
  return pattern.test(bytes);
}

/** Parses the start of a line, with the given text in place of the rest. */
export const parseStart = (bytes: string, length: number, end: string): unknown =>
  parseJson(Buffer.from(bytes.slice(0, length), 'latin1').toString() + end);
