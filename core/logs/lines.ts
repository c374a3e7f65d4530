import { stripVTControlCharacters } from 'node:util';

const time = String.raw`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?`;

// Only known shapes are taken off: JSON after any other text may be a quotation, not an event.
const prefix = new RegExp(
  `^(?:${[
    String.raw`[^\t{["]+\t[^\t]*\t\uFEFF?(?=${time} )`, // gh run view --log: job and step
    String.raw`[\w.-]+ +\| `, // docker compose
    String.raw`#\d+ \d+\.\d+ `, // docker build
    `${time} (?:std(?:out|err) F |[0-9a-f]{2}[OE] )`, // Kubernetes nodes, GitLab
    String.raw`${time} (?! *(?:ERROR|WARN|INFO|DEBUG|TRACE)\b)`, // GitHub Actions, Azure; not a logger's own stamp
    String.raw`(?:[A-Z][a-z]{2} [ \d]\d )?\d\d:\d\d:\d\d(?:\.\d+)?  ?`, // Jenkins, ts
    String.raw`\[[\w@][\w@ .:/+-]*\]:? `, // [12:00:00], [pod/name], [job]
  ].join('|')}){1,4}`,
);

/** Takes off what a terminal, an editor or a CI system put around a line. */
export function cleanLine(raw: string): string {
  let line = raw.endsWith('\r') ? raw.replace(/\r+$/, '') : raw;
  if (line.includes('\u001B')) line = stripVTControlCharacters(line.replace(buildkiteStamp, ''));
  return line.replace(/^(?:[\0\uFEFF\r]|\^D[\b]{2})+/, '').replace(prefix, '');
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: Buildkite stamps each line with an escape sequence
const buildkiteStamp = /\u001B_bk;t=\d+\u0007/g;
