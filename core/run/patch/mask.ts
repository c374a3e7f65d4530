import { createHash } from 'node:crypto';
import type { Masker } from '../../store/secrets/masker.ts';
import { encodeBinaryHunk, type Piece } from './binary.ts';

// Patches and files are held as Latin-1 text here, one character to a byte.

/** The ids of the content before and after, in one file's part of a patch. */
export const indexLine = /^index ([0-9a-f]{40})\.\.([0-9a-f]{40})/m;

const EXPLANATION =
  '# This change is next to a secret. It is shown here masked, and applied by the binary patch below.\n';

/**
 * Takes the secrets out of one file's part of a patch. New ones are masked. Those that the file had already cannot be,
 * or the patch would not apply, so it becomes a binary one: that says which bytes to keep, and need not quote them.
 */
export function maskFilePatch(patch: string, before: string, after: string, masker: Masker): string {
  const [header = '', body = ''] = patch.split(/(?<=\n)(?=--- |GIT binary patch\n)(.*)/s);
  const [maskedHeader, maskedBefore, maskedAfter] = [masker.text(header), masker.text(before), masker.text(after)];
  if (!body || (maskedHeader === header && maskedBefore === before && maskedAfter === after))
    return maskedHeader + body;

  const isText = body.startsWith('--- ');
  const shown = isText ? maskHunks(body, maskedBefore.split('\n'), maskedAfter.split('\n'), masker) : '';
  const quoted = (hunks: string) => hunks.replace(/(?<=\n)[+@][^\n]*/g, '');
  if (isText && quoted(shown) === quoted(body)) return maskedHeader + shown;

  const pieces = splitIntoPieces(before, after, masker);
  const result = pieces.map(({ text }) => text).join('');
  const index = (_line: string, old: string, now: string) => `index ${old}..${/^0+$/.test(now) ? now : idOf(result)}`;
  // git passes over text between two files' patches, unless it looks like the start of a hunk.
  const preview = shown && EXPLANATION + shown.replace(/(?<=^|\n)(?=@@|--- |\+\+\+ )/g, '# ');
  return `${preview}${maskedHeader.replace(indexLine, index)}GIT binary patch\n${encodeBinaryHunk(before.length, pieces)}\n`;
}

/** Each line is taken from the masked file, since a hunk may show too little of a secret to know it by. */
function maskHunks(hunks: string, before: string[], after: string[], masker: Masker) {
  let [old, now] = [-1, -1];
  const maskLine = (line: string) => {
    const range = /^@@ -(\d+)\S* \+(\d+)\S* @@/.exec(line);
    if (range) {
      [old, now] = [Math.max(Number(range[1]) - 1, 0), Math.max(Number(range[2]) - 1, 0)];
      return range[0];
    }
    if (old === -1) return masker.text(line);
    if (line.startsWith('+')) return `+${after[now++]}`;
    if (line.startsWith(' ')) now++;
    return /^[ -]/.test(line) ? `${line[0]}${before[old++]}` : line;
  };
  return hunks.split('\n').map(maskLine).join('\n');
}

const linePattern = /[^\n]*\n|[^\n]+/g;

/** The new content as lines and secrets, each with its place in the old content if it has one. */
function splitIntoPieces(before: string, after: string, masker: Masker): Piece[] {
  const oldLines = new Map([...before.matchAll(linePattern)].map(({ 0: line, index }) => [line, index]));
  const linesOf = (text: string) =>
    (text.match(linePattern) ?? []).map((line) => ({ text: line, offset: oldLines.get(line) }));
  let at = 0;
  const pieces = masker.find(after).flatMap(({ start, end, mask }): Piece[] => {
    const [lead, secret] = [after.slice(at, start), after.slice(start, end)];
    const offset = before.indexOf(secret);
    at = end;
    return [...linesOf(lead), offset === -1 ? { text: mask } : { text: secret, offset }];
  });
  return [...pieces, ...linesOf(after.slice(at))];
}

const idOf = (content: string) =>
  createHash('sha1').update(`blob ${content.length}\0${content}`, 'latin1').digest('hex');
