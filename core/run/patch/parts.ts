import { hash } from 'node:crypto';
import { unique } from '../../base/lists.ts';
import { escapeRegExp } from '../../base/text.ts';
import type { Masker } from '../../store/secrets/masker.ts';
import { encodeBinaryHunk, type Piece } from './binary.ts';
import type { GitDiff } from './diff.ts';

/** One file's part of a patch, in two forms. */
export interface PatchPart {
  /** For `git apply`. Nothing in it is masked. */
  exact: string;
  /** For reading, with every secret masked. */
  shown: string;
  /** The names of the secrets that `exact` gives away. */
  secrets: string[];
}

export interface PartOptions {
  masker: Masker;
  /** The user's git is set to correct or refuse the white space in a text patch. */
  altersWhitespace: boolean;
  objectFormat: string;
}

const EXPLANATION = '# This change is shown here with any secret masked, and applied by the binary patch below.\n';

/**
 * A part is git's own diff, unless that would quote a secret which the file had already, or would not give the run's
 * bytes. Then it is a binary patch, which says which bytes to keep and need not quote them.
 */
export function writeParts(diffs: GitDiff[], options: PartOptions): PatchPart[] {
  const { masker } = options;
  const oldSecrets = diffs.map(({ before = '' }) =>
    masker.find(before).map(({ start, end }) => before.slice(start, end)),
  );
  // git takes a file that was moved and much changed for a new one.
  const ofDeleted = anyOf(diffs.flatMap(({ after }, index) => (after === undefined ? (oldSecrets[index] ?? []) : [])));

  return diffs.map((diff, index) => {
    const { path, header, before = '', after = '', base } = diff;
    const old = anyOf(oldSecrets[index]?.filter((secret) => base.includes(secret)) ?? []);
    // git heads each hunk with a line from further up.
    const body = old ? diff.body.replace(/(?<=\n@@ [^@]*@@) [^\n]*/g, '') : diff.body;
    const isText = body.startsWith('--- ');
    const hunks = isText ? maskHunks(body, masker.text(before), masker.text(after), masker) : '';
    const shown = masker.text(header) + (isText || !body ? hunks : 'GIT binary patch\n');

    const added = masker.findKnown(narrow(after)).filter(({ value }) => !narrow(base).includes(value) && body !== '');
    const isMoved = diff.before === undefined && ofDeleted && after.search(ofDeleted) !== -1;
    const secrets =
      added.length === 0 && isMoved ? [`a secret in ${path}`] : added.map(({ name }) => `the value of ${name}`);
    const quotesSecret = old && body && (!isText || body.slice(body.indexOf('\n@@')).search(old) !== -1);
    const losesLineEnds = base !== before && !(isText && /\n[ -][^\n]*\r\n/.test(body));
    if (!quotesSecret && !losesLineEnds && !(isText && options.altersWhitespace))
      return { exact: header + body, shown, secrets };

    // git passes over text between two files' patches, unless it looks like the start of a hunk.
    const preview = hunks && EXPLANATION + hunks.replace(/(?<=^|\n)(?=@@|--- |\+\+\+ )/g, '# ');
    return { exact: preview + writeBinary(diff, old, options.objectFormat), shown, secrets };
  });
}

/** In UTF-16, each letter of a secret has a zero byte beside it. */
const narrow = (content: string) => content.replace(/(?<=[^\0])\0(?=[^\0])/g, '');

const anyOf = (texts: string[]) =>
  texts.length > 0
    ? new RegExp(
        `(${unique(texts)
          .sort((a, b) => b.length - a.length)
          .map(escapeRegExp)
          .join('|')})`,
      )
    : undefined;

function writeBinary({ header, before, after, base }: GitDiff, secrets: RegExp | undefined, objectFormat: string) {
  const idOf = (content: string | undefined) => {
    const id = hash(objectFormat, Buffer.from(`blob ${content?.length}\0${content}`, 'latin1'));
    return content === undefined ? '0'.repeat(id.length) : id;
  };
  const mode = /\nindex \S+( \d+)\n/.exec(header)?.[1] ?? '';
  const ids = `index ${idOf(before === undefined ? before : base)}..${idOf(after)}${mode}\n`;
  const hunk = encodeBinaryHunk(base.length, splitIntoPieces(base, after ?? '', secrets));
  return `${header.replace(/(?<=\n)index .*\n/, '')}${ids}GIT binary patch\n${hunk}\n`;
}

/**
 * Each line is taken from the masked file, since a hunk may show too little of a secret for the masker to recognise.
 */
function maskHunks(hunks: string, maskedBefore: string, maskedAfter: string, masker: Masker) {
  const [before, after] = [maskedBefore.split('\n'), maskedAfter.split('\n')];
  let [old, now] = [-1, -1];
  const maskLine = (line: string) => {
    const range = /^@@ -(\d+)\S* \+(\d+)\S* @@/.exec(line);
    if (range) [old, now] = [Math.max(Number(range[1]) - 1, 0), Math.max(Number(range[2]) - 1, 0)];
    if (range) return line;
    if (old === -1) return masker.text(line);
    if (line.startsWith('+')) return `+${after[now++]}`;
    if (line.startsWith(' ')) now++;
    return /^[ -]/.test(line) ? `${line[0]}${before[old++]}` : line;
  };
  return hunks.split('\n').map(maskLine).join('\n');
}

const linePattern = /[^\n]*\n|[^\n]+/g;

/** Splits the new content into lines and secrets. A piece that is also in the old content gets its offset there. */
function splitIntoPieces(before: string, after: string, secrets: RegExp | undefined): Piece[] {
  const oldLines = new Map([...before.matchAll(linePattern)].map(({ 0: line, index }) => [line, index]));
  return (secrets ? after.split(secrets) : [after]).flatMap((text, index): Piece[] =>
    index % 2
      ? [{ text, offset: before.indexOf(text) }]
      : (text.match(linePattern) ?? []).map((line) => ({ text: line, offset: oldLines.get(line) })),
  );
}
