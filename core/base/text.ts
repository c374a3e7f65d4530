import { distance } from 'fastest-levenshtein';
import { InputError } from './errors.ts';

export const clip = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;

export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

export const wordsIn = (text: string): string[] => text.trim().split(/\s+/);

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** "a, b, c and 4 more" */
export function listSome(items: readonly string[], most = 5): string {
  const shown = items.slice(0, most).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

/** A question to put to someone who mistyped one of the known names, or nothing. */
export function suggest(typed: string, known: readonly string[]): string {
  const [nearest] = known.toSorted((a, b) => distance(typed, a) - distance(typed, b));
  const isNear = nearest && (distance(typed, nearest) <= 2 || typed.startsWith(nearest) || nearest.startsWith(typed));
  return isNear ? ` Did you mean "${nearest}"?` : '';
}

export const unknownName = (typed: string, known: readonly string[], noun: string): InputError =>
  new InputError(`Unknown ${noun} "${typed}".${suggest(typed, known)} Choose from: ${known.join(', ')}.`);

export function choose<T extends string>(typed: string, known: readonly T[], noun: string): T {
  const found = known.find((name) => name === typed);
  if (found) return found;
  throw unknownName(typed, known, noun);
}

export const firstSentence = (text: string): string => text.split(/(?<=\.) /, 1).join();

/** For finding a text in an agent's copy of it. Agents wrap and escape text, but keep its letters and digits. */
export const lettersAndDigits = (text: string): string => text.replace(/\\+[nrt]|[^\p{L}\p{N}]/gu, '');

/** `clip` for text that is kept: it copies, since a slice would hold the whole of a long string in memory. */
export const clipCopy = (text: string, length: number): string =>
  text.length > length ? Buffer.from(clip(text, length)).toString() : text;
