import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { onDisk } from '../base/paths.ts';
import type { Change } from '../model/observed.ts';
import { PATCH_FILE } from '../model/record.ts';
import type { RecordWriter } from '../store/write-record.ts';
import { removeFolder } from '../system/disk.ts';
import { git, gitBytes } from '../system/git.ts';
import type { Scope } from '../system/scope.ts';

/** Keeps a run's work as a patch against the template. A scratch repository does it, so the run's own plays no part. */
export async function savePatch(
  scope: Scope,
  record: RecordWriter,
  trees: { before: string; after: string },
  work: Change[],
): Promise<void> {
  if (work.length === 0) return;
  const scratch = await scope.makeFolder();
  const options = { isolated: true };
  await git(scratch, ['init', '--quiet', '--bare', '--template='], options);
  await mkdir(join(scratch, 'info'));
  await writeFile(join(scratch, 'info/attributes'), '* -text -filter -ident -working-tree-encoding !diff\n');

  const storeTree = async (root: string, missing: Change['kind']) => {
    const paths = work
      .filter(({ kind }) => kind !== missing)
      .flatMap(({ path }) => [Buffer.from(onDisk(path)), Buffer.of(0)]);
    const there = [`--git-dir=${scratch}`, `--work-tree=${root}`];
    await git(root, [...there, 'read-tree', '--empty'], options);
    await git(root, [...there, 'update-index', '--add', '-z', '--stdin'], { ...options, input: Buffer.concat(paths) });
    return git(root, [...there, 'write-tree'], options);
  };
  const [before, after] = [await storeTree(trees.before, 'add'), await storeTree(trees.after, 'delete')];
  const patch = await gitBytes(scratch, ['--git-dir=.', 'diff-tree', '--patch', '--binary', before, after], options);
  await removeFolder(scratch);

  // Only added lines are masked: the others must match the repository, which already holds them.
  const masker = record.masker.sparingWords();
  const maskLine = (line: string) => masker.bytes(Buffer.from(line, 'latin1')).toString('latin1');
  const masked = patch.toString('latin1').replace(/(?<=\n)\+(?!\+\+ "?b\/)[^\n]*/g, maskLine);
  const file = record.open(PATCH_FILE, (chunk) => chunk ?? Buffer.alloc(0));
  file.write(Buffer.from(masked, 'latin1'));
  file.close();
}
