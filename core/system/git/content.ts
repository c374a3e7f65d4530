import { openRepository } from './git.ts';

/** Whether `sameAsCommit` can be asked about a path: git takes these one to a line, as UTF-8. */
export const isPlainName = (path: string): boolean => !/^"|[\n\r\uDC80-\uDCFF]/u.test(path);

/** The files whose content, as git would store it, is the same in one of the commits. None if the repository is gone. */
export async function sameAsCommit(root: string, commits: string[], paths: string[]): Promise<Set<string>> {
  if (paths.length === 0 || commits.length === 0) return new Set();
  try {
    const { bytesFrom } = await openRepository(root);
    const ask = async (lines: string[], ...args: string[]) => (await bytesFrom(lines, ...args)).toString().split('\n');
    const names = paths.flatMap((path) => commits.map((commit) => `${commit}:${path}`));
    const [stored, onDisk] = await Promise.all([
      ask(names, 'cat-file', '--batch-check=%(objectname)'),
      ask(paths, 'hash-object', '--stdin-paths'),
    ]);
    const storedAt = (index: number) => stored.slice(index * commits.length, (index + 1) * commits.length);
    return new Set(paths.filter((_path, index) => storedAt(index).includes(onDisk[index] ?? '')));
  } catch {
    return new Set();
  }
}
