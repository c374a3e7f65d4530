const BACKSLASH = 0x5c;
const KEPT_CHARACTERS = 40;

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

/**
 * Cuts the JSON string that follows each lead down to its first words. To find where a string ends is several times
 * faster than to parse it, and most of a long log is the output of commands.
 */
export function shortenStrings(line: string, leads: readonly string[]): string {
  let [shortened, from] = ['', 0];
  for (const lead of leads) {
    const found = line.indexOf(lead, from);
    const start = found + lead.length;
    const end = found === -1 ? -1 : findClosingQuote(line, start);
    if (end === -1) continue;
    const backslash = line.indexOf('\\', start);
    shortened += line.slice(from, Math.min(end, start + KEPT_CHARACTERS, backslash === -1 ? end : backslash));
    from = end;
  }
  return shortened + line.slice(from);
}
