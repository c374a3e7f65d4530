import { lstatSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pMap from 'p-map';
import { orUndefined } from '../../base/errors.ts';
import { groupBy } from '../../base/lists.ts';
import { onDisk } from '../../base/paths.ts';
import type { Work } from '../../model/judging/work.ts';
import { type Change, describePlace } from '../../model/schemas/observed.ts';
import { PATCH_FILE } from '../../model/schemas/record.ts';
import type { RecordWriter } from '../../store/write-record.ts';
import type { Copy } from '../../system/copy/copies.ts';
import { removeFolder } from '../../system/disk.ts';
import { git, gitBytes, openRepository } from '../../system/git/git.ts';
import type { Scope } from '../../system/process/scope.ts';
import { indexLine, maskFilePatch } from './mask.ts';

/** Keeps a run's work as a patch against the template. A scratch repository does it, so the run's own plays no part. */
export async function savePatch(
  scope: Scope,
  record: RecordWriter,
  copy: Copy,
  { accounted, unexplained }: Work,
): Promise<void> {
  const work = [...accounted, ...unexplained];
  if (work.length === 0) return;
  const scratch = await scope.makeFolder();
  const options = { isolated: true };
  await git(scratch, ['init', '--quiet', '--bare', '--template='], options);
  await mkdir(join(scratch, 'info'));
  await writeFile(join(scratch, 'info/attributes'), '* -text -filter -ident -working-tree-encoding !diff\n');

  // Each folder gives the changes that lie in it. A path that is not there is left out, which makes it a deletion.
  const storeTree = async (folders: [folder: string, changes: Change[]][]) => {
    await git(scratch, ['--git-dir=.', 'read-tree', '--empty'], options);
    for (const [folder, changes] of folders) {
      const files = changes.filter(({ path }) => isFileOrLink(`${folder}/${path}`));
      const input = Buffer.concat(files.flatMap(({ path }) => [Buffer.from(onDisk(path)), Buffer.of(0)]));
      const args = [`--git-dir=${scratch}`, '--work-tree=.', 'update-index', '--add', '-z', '--stdin'];
      await git(folder, args, { ...options, input });
    }
    return git(scratch, ['--git-dir=.', 'write-tree'], options);
  };
  const before = await storeTree([[copy.template, work]]);
  const places = await pMap(groupBy(work, describePlace).values(), (changes) => locate(scope, copy.root, changes), {
    concurrency: 1,
  });
  const changed = work.map(({ path }) => path);
  const after = await copy.withOriginalPaths(changed, () => storeTree(places));
  const diff = ['--git-dir=.', 'diff-tree', '--patch', '--binary', '--full-index', '--find-renames', before, after];
  const patches = (await gitBytes(scratch, diff, options)).toString('latin1').split(/(?<=\n)(?=diff --git )/);
  const ids = patches.map((patch) => indexLine.exec(patch)?.slice(1) ?? []);
  const contents = await readBlobs(scratch, ids.flat());
  await removeFolder(scratch);

  const file = record.open(PATCH_FILE, (chunk) => chunk ?? Buffer.alloc(0));
  // `git apply` passes over whatever stands before the first file.
  for (const { path } of unexplained)
    file.write(record.masker.bytes(Buffer.from(`# Unexplained: ${JSON.stringify(path)}\n`)));
  for (const [index, patch] of patches.entries()) {
    const [old = '', now = ''] = (ids[index] ?? []).map((id) => contents.get(id)?.toString('latin1'));
    file.write(Buffer.from(maskFilePatch(patch, old, now, record.masker), 'latin1'));
  }
  file.close();
}

/** The folder that holds these changes. Those on a branch are checked out into a new one. */
async function locate(scope: Scope, root: string, changes: [Change, ...Change[]]): Promise<[string, Change[]]> {
  const [{ branch, worktree = '' }] = changes;
  if (!branch) return [join(root, worktree), changes];
  const folder = await scope.makeFolder();
  const paths = changes.flatMap(({ path, kind }) => (kind === 'delete' ? [] : `:(literal)${path}`));
  const { bytesFrom } = await openRepository(root);
  if (paths.length > 0)
    await bytesFrom(paths, `--work-tree=${folder}`, 'restore', `--source=${branch}`, '--pathspec-from-file=-');
  return [folder, changes];
}

const isFileOrLink = (path: string) => orUndefined(() => !lstatSync(onDisk(path)).isDirectory());

/** git answers each id with a line that ends in the size, and then the content, or with a line that says "missing". */
async function readBlobs(repository: string, ids: string[]) {
  const input = Buffer.from(ids.map((id) => `${id}\n`).join(''));
  const output = await gitBytes(repository, ['--git-dir=.', 'cat-file', '--batch'], { isolated: true, input });
  const blobs = new Map<string, Buffer>();
  for (let at = 0; at < output.length; ) {
    const start = output.indexOf('\n', at) + 1;
    const [id = '', , size] = output.toString('latin1', at, start - 1).split(' ');
    if (size) blobs.set(id, output.subarray(start, start + Number(size)));
    at = size ? start + Number(size) + 1 : start;
  }
  return blobs;
}
