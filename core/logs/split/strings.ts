const BACKSLASH = 0x5c;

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

/** Where the object begins that ends the text, or -1. The text before that object may be anything. */
export function findLastObject(text: string): number {
  let depth = 0;
  let inString = false;
  for (let index = text.length - 1; index >= 0; index--) {
    const character = text[index];
    if (character === '"' && !isEscaped(text, 0, index)) inString = !inString;
    else if (!inString && character === '}') depth++;
    else if (!inString && character === '{' && --depth === 0) return index;
  }
  return -1;
}
