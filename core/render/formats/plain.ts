// Controls, marks that reorder text, and what XML forbids.
const unsafe = /[\p{Cc}\p{Cs}\u2028-\u202E\u2066-\u2069\uFFFE\uFFFF]/gu;

export const escapeUnit = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Text with everything that could act on a terminal spelt out. Line breaks and tabs stay. */
export const verbatim = (text: string): string =>
  text
    .replaceAll('\r\n', '\n')
    .replace(unsafe, (character) => ('\n\t'.includes(character) ? character : escapeUnit(character)));

/** The same with spaces for tabs, for text whose width must be known. */
export const plain = (text: string): string => verbatim(text).replaceAll('\t', '  ');

export const oneLine = (text: string): string => escapeCiCommands(plain(text).replaceAll('\n', '\\n'));

/** Breaks up what a CI runner would take for a command: `::` at the start of a line, and `##[` or `##vso[` anywhere. */
export const escapeCiCommands = (text: string): string =>
  text.replace(/^(\s*):(?=:)/gm, '$1\\:').replace(/#(?=#\w*\[)/g, '#\\');
