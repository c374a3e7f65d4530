import { stripVTControlCharacters } from 'node:util';

const time = String.raw`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?`;

// Only known shapes are taken off: JSON after any other text may be a quotation, not an event.
const prefix = new RegExp(
  `^(?:${[
    String.raw`[^\t{["]+\t[^\t]*\t\uFEFF?(?=${time} )`, // gh run view --log: job and step
    String.raw`[\w.-]+ +\| `, // docker compose
    String.raw`#\d+ \d+\.\d+ `, // docker build
    `${time} [0-9a-f]{2}[OE] `, // GitLab
    String.raw`${time} (?! *(?:ERROR|WARN|INFO|DEBUG|TRACE)\b)`, // GitHub Actions, Azure; not a logger's own stamp
    String.raw`(?:[A-Z][a-z]{2} [ \d]\d )?\d\d:\d\d:\d\d(?:\.\d+)?  ?`, // Jenkins, ts
    String.raw`\[(?!Pipeline\])[\w@][\w@ .:/+-]*\]:? `, // [12:00:00], [pod/name], [job]
  ].join('|')}){1,4}`,
);

/** Takes off what a terminal, an editor or a CI system put around a line. */
export function cleanLine(raw: string): string {
  let line = raw.endsWith('\r') ? raw.replace(/\r+$/, '') : raw;
  if (line.includes('\u001B')) line = stripVTControlCharacters(line.replace(hiddenNote, ''));
  line = line.replace(/^(?:[\0\uFEFF\r]|\^D[\b]{2})+/, '').replace(prefix, '');
  return line.includes('[Pipeline] ') ? line.replace(jenkinsStep, '$1') : line;
}

// Jenkins prints `[Pipeline] {` and `[Pipeline] }` around each block, and they are no JSON. If the agent's output has
// no final line break, such a step follows the closing bracket.
const jenkinsStep = /^(\]|(?:[^{"]{0,80}?\})?)[^{"]{0,80}?\[Pipeline\] .*/;

// biome-ignore lint/suspicious/noControlCharactersInRegex: Buildkite hides a time in an escape sequence, and Jenkins a note
const hiddenNote = /\u001B_bk;t=\d+\u0007|\u001B\[8mha:[\w+/=]*\u001B\[0m/g;
