import { parsePatch, type StructuredPatch } from 'diff';

/** One file's part of a patch, for a person to read. */
export interface FileDiff {
  /** The path, and what happened to the file. Text without git's headers has no title. */
  title: string | undefined;
  path: string | undefined;
  lines: string[];
  added: number;
  removed: number;
}

/** Only the headers go to the parser, which would refuse the last hunk of a patch that is cut short. */
export const filesIn = (patch: string): FileDiff[] =>
  patch.split(/(?<=\n)(?=diff --git )/).map((text) => {
    const all = text.replace(/\n$/, '').split('\n');
    const [header = ''] = text.split('\n--- ', 1);
    const [file] = text.startsWith('diff --git ') ? parsePatch(header) : [];
    const firstHunk = all.findIndex((line) => line.startsWith('@@'));
    const lines = !file ? all : firstHunk === -1 ? [] : all.slice(firstHunk);
    const count = (sign: string) => lines.filter((line) => line.startsWith(sign)).length;
    return {
      title: file && titleOf(file, header.includes('\nGIT binary patch')),
      path: file?.newFileName?.slice(2),
      // A change of line endings would otherwise look like no change.
      lines: lines.map((line) => line.replace(/\r$/, '␍')),
      added: count('+'),
      removed: count('-'),
    };
  });

function titleOf(file: StructuredPatch, hasBinaryPatch: boolean) {
  const [before, after] = [file.oldFileName, file.newFileName].map((name) => name?.slice(2).replaceAll('\n', '\\n'));
  const notes = [
    file.isCreate && 'new',
    file.isDelete && 'deleted',
    file.isRename && `renamed from ${before}`,
    file.isCopy && `copied from ${before}`,
    file.oldMode && file.newMode && `mode ${file.oldMode} to ${file.newMode}`,
    (file.isBinary || hasBinaryPatch) && 'binary',
  ].filter(Boolean);
  return notes.length > 0 ? `${after} (${notes.join(', ')})` : after;
}

/** A patch as plain text, with a readable title in place of each file's headers. */
export const patchText = (patch: string): string =>
  filesIn(patch)
    .flatMap(({ title, lines }) => (title ? [`=== ${title}`, ...lines] : lines))
    .join('\n');
