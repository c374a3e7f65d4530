import { LimitError } from '../../base/errors.ts';
import { MOST_DEPTH } from '../../base/json.ts';
import { findClosingQuote, isEscaped } from './strings.ts';

export const MOST_CHARACTERS = 128 * 1024 * 1024;

export const tooLarge = (line: number) =>
  new LimitError(`Line ${line} holds a value over the limit of 128 MB. Remove that line, and try again.`);

export const tooDeep = (line: number) =>
  new LimitError(`Line ${line} nests JSON over the limit of ${MOST_DEPTH} levels. Is this an agent's log?`);

const [QUOTE, COMMA, SPACE] = [0x22, 0x2c, 0x20];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];

/** Finds where JSON objects begin and end in text that comes in pieces. An outer array is read item by item. */
export class Scanner {
  inString = false;
  inArray = false;
  depth = 0;
  startLine = 0;
  #escaped = false;
  #held = '';
  readonly #onObject: (json: string, line: number) => void;

  constructor(onObject: (json: string, line: number) => void) {
    this.#onObject = onObject;
  }

  /** Returns the rest of the text from the first character that belongs to no value. */
  feed(text: string, line: number): string {
    let start = 0;
    for (let index = 0; index < text.length; index++) {
      if (this.inString) {
        index = this.#skipString(text, index);
        continue;
      }
      const code = text.charCodeAt(index);
      if (this.depth > 0) {
        this.#step(code, line);
        if (this.depth === 0) this.#finish(text.slice(start, index + 1));
      } else if (code === OPEN_ARRAY && !this.inArray && /^\[\w/.test(text.slice(index, index + 2))) {
        return text.slice(index);
      } else if (code === OPEN_OBJECT || (code === OPEN_ARRAY && this.inArray)) {
        [start, this.startLine, this.depth] = [index, line, 1];
      } else if (code === OPEN_ARRAY || (code === CLOSE_ARRAY && this.inArray)) {
        this.inArray = code === OPEN_ARRAY;
      } else if (code > SPACE && code !== COMMA) {
        this.inArray = false;
        return text.slice(index);
      }
    }
    if (this.depth > 0) this.#hold(text.slice(start));
    return '';
  }

  reset(): void {
    this.inString = this.inArray = this.#escaped = false;
    this.depth = 0;
    this.#held = '';
  }

  #step(code: number, line: number) {
    if (code === QUOTE) this.inString = true;
    else if (code === CLOSE_OBJECT || code === CLOSE_ARRAY) this.depth--;
    else if ((code === OPEN_OBJECT || code === OPEN_ARRAY) && ++this.depth > MOST_DEPTH) throw tooDeep(line);
  }

  /** Returns the index of the closing quote, or the end of the text. */
  #skipString(text: string, from: number) {
    const start = this.#escaped ? from + 1 : from;
    const quote = findClosingQuote(text, start);
    this.inString = quote === -1;
    this.#escaped = this.inString && isEscaped(text, start, text.length);
    return this.inString ? text.length : quote;
  }

  #hold(text: string) {
    this.#held += text;
    if (this.#held.length > MOST_CHARACTERS) throw tooLarge(this.startLine);
  }

  #finish(tail: string) {
    this.#hold(tail);
    const json = this.#held;
    this.#held = '';
    this.#onObject(json, this.startLine);
  }
}
