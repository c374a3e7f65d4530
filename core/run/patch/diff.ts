import { onDisk } from '../../base/paths.ts';
import { gitBytes, gitPaths } from '../../system/git/git.ts';
import type { ConvertedFile } from './convert.ts';

/** One file's part of a patch, as git wrote it. All of it is Latin-1 text, one character to a byte. */
export interface GitDiff {
  /** The path that the file has afterwards, or had if it is gone. */
  path: string;
  header: string;
  /** Hunks of text, a binary patch, or nothing. */
  body: string;
  before: string | undefined;
  after: string | undefined;
  /** See `ConvertedFile`. */
  base: string;
}

/** Has git compare the two versions of these files, in a scratch repository that no setting or attribute reaches. */
export async function diffFiles(files: ConvertedFile[], scratch: string): Promise<GitDiff[]> {
  const inScratch = (args: string[], input?: Buffer) =>
    gitBytes(scratch, ['--git-dir=.', '-c', 'core.attributesFile=/dev/null', ...args], { isolated: true, input });
  const commit = (side: 'before' | 'after') => [
    `commit refs/heads/${side}\ncommitter - <> 0 +0000\ndata 0\n`,
    ...files.flatMap(({ path, [side]: version }) =>
      version
        ? [`M ${version.mode} inline ${quote(path)}\ndata ${version.content.length}\n`, version.content, '\n']
        : [],
    ),
  ];
  const stream = Buffer.concat([...commit('before'), ...commit('after')].map((text) => Buffer.from(text, 'latin1')));
  await inScratch(['-c', 'core.compression=0', 'fast-import', '--quiet', '--depth=0'], stream);

  const compare = (...flags: string[]) => inScratch(['diff-tree', '-r', '--find-renames', ...flags, 'before', 'after']);
  const [listed, patch] = await Promise.all([compare('--name-status', '-z'), compare('--binary', '--full-index')]);
  const parts = patch.toString('latin1').split(/(?<=\n)(?=diff --git )/);
  const byPath = new Map(files.map((file) => [file.path, file]));
  return pairPaths(gitPaths(listed)).map(([from = '', to = ''], index) => {
    const [, header = '', body = ''] = /^(.*?\n)((?:--- |GIT binary patch\n).*)?$/s.exec(parts[index] ?? '') ?? [];
    const [old, now] = [byPath.get(from), byPath.get(to)];
    return {
      path: to || from,
      header,
      body,
      before: old?.before?.content,
      after: now?.after?.content,
      base: old?.base ?? '',
    };
  });
}

/** The old and the new path of each part of a patch. A file that became a link, or the reverse, has two parts. */
function pairPaths(fields: string[]) {
  const pairs: [from: string, to: string][] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const [status = '', path = ''] = fields.slice(at, at + 2);
    if (status.startsWith('R')) pairs.push([path, fields[++at + 1] ?? '']);
    if (status === 'M') pairs.push([path, path]);
    if (status === 'D' || status === 'T') pairs.push([path, '']);
    if (status === 'A' || status === 'T') pairs.push(['', path]);
  }
  return pairs;
}

/** A path in git's own quotes, which hold any bytes. */
export const quote = (path: string): string =>
  `"${[...Buffer.from(onDisk(path))].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('')}"`;
