import { openRepository } from './git.ts';

/** Whether `sameAsCommit` can be asked about a path: git takes these one to a line, as UTF-8. */
export const isPlainName = (path: string): boolean => !/^"|[\n\r\uDC80-\uDCFF]/u.test(path);

/** Those of the files that git would store just as a commit holds them. None, if the repository is gone. */
export async function sameAsCommit(root: string, commit: string | null, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  try {
    const { bytesFrom } = await openRepository(root);
    const ask = async (lines: string[], ...args: string[]) => (await bytesFrom(lines, ...args)).toString().split('\n');
    const [stored, onDisk] = await Promise.all([
      ask(
        paths.map((path) => `${commit}:${path}`),
        'cat-file',
        '--batch-check=%(objectname)',
      ),
      ask(paths, 'hash-object', '--stdin-paths'),
    ]);
    return new Set(paths.filter((_, index) => stored[index] === onDisk[index]));
  } catch {
    return new Set();
  }
}
