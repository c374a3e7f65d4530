import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { onDisk } from '../../base/paths.ts';
import type { Change } from '../../model/observed.ts';
import { PATCH_FILE } from '../../model/record.ts';
import type { RecordWriter } from '../../store/write-record.ts';
import type { Copy } from '../../system/copy/copies.ts';
import { removeFolder } from '../../system/disk.ts';
import { git, gitBytes } from '../../system/git.ts';
import type { Scope } from '../../system/scope.ts';
import { indexLine, maskFilePatch } from './mask.ts';

/** Keeps a run's work as a patch against the template. A scratch repository does it, so the run's own plays no part. */
export async function savePatch(scope: Scope, record: RecordWriter, copy: Copy, work: Change[]): Promise<void> {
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
  const before = await storeTree(copy.template, 'add');
  const changed = work.map(({ path }) => path);
  const after = await copy.withOriginalPaths(changed, () => storeTree(copy.root, 'delete'));
  const diff = ['--git-dir=.', 'diff-tree', '--patch', '--binary', '--full-index', '--find-renames', before, after];
  const patches = (await gitBytes(scratch, diff, options)).toString('latin1').split(/(?<=\n)(?=diff --git )/);
  const ids = patches.map((patch) => indexLine.exec(patch)?.slice(1) ?? []);
  const contents = await readBlobs(scratch, ids.flat());
  await removeFolder(scratch);

  const file = record.open(PATCH_FILE, (chunk) => chunk ?? Buffer.alloc(0));
  for (const [index, patch] of patches.entries()) {
    const [old = '', now = ''] = (ids[index] ?? []).map((id) => contents.get(id)?.toString('latin1'));
    file.write(Buffer.from(maskFilePatch(patch, old, now, record.masker), 'latin1'));
  }
  file.close();
}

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
