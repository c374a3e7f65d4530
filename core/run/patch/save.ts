import { lstatSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { explain, succeeds } from '../../base/errors.ts';
import { groupBy } from '../../base/lists.ts';
import { onDisk, printable } from '../../base/paths.ts';
import { isByProduct } from '../../model/judging/file-kinds.ts';
import type { Change } from '../../model/schemas/observed.ts';
import { DIFF_FILE, LEFT_OUT_FOLDER, PATCH_FILE, type SavedWork } from '../../model/schemas/record.ts';
import { chooseOut, type RecordWriter } from '../../store/write-record.ts';
import { clone } from '../../system/copy/clone.ts';
import type { Copy } from '../../system/copy/copies.ts';
import { removeFolder } from '../../system/disk.ts';
import { makeFolders, recordsFolder } from '../../system/folders.ts';
import type { LeftOutFile, Selected } from './files.ts';
import { makePatch, type Patch } from './make.ts';
import { type RunInCopy, selectChanges } from './select.ts';

/**
 * Saves a run's work. What a patch can hold goes into the record. The files that it cannot hold, and a patch that
 * would give a secret away, go into the user's private state folder. If any of that fails, the copy is kept.
 */
export async function saveWork(record: RecordWriter, copy: Copy, outcome: RunInCopy): Promise<void> {
  const saved: SavedWork = { secrets: [], leftOut: [] };
  const privateFolder = chooseOut(undefined, 'work');
  const withPatch = async (changes: Selected[], parent: string, use: (patch?: Patch) => Promise<void>) => {
    if (changes.length === 0) return use();
    makeFolders(parent, 0o700);
    const scratch = mkdtempSync(join(parent, 'scratch'));
    await makePatch(copy, changes, record.masker, scratch)
      .then(use)
      .finally(() => removeFolder(scratch));
  };

  try {
    const { changes, ...unselected } = await selectChanges(copy, outcome);
    const unpatched = listUnpatched(record, copy, unselected, outcome.listOutside());
    const store = async (patch?: Patch) => {
      const leftOut = [...(patch?.leftOut ?? []), ...unpatched];
      saved.leftOut = leftOut.map(({ path, reason }) => ({ path: printable(path), reason }));
      if (patch?.exact) {
        const lead = describeUnexplained(record, outcome.work.unexplained);
        const isPrivate = patch.secrets.length > 0;
        if (isPrivate || patch.shown !== patch.exact) record.save(DIFF_FILE, Buffer.from(patch.shown, 'latin1'));
        const bytes = Buffer.concat([lead, Buffer.from(patch.exact, 'latin1')]);
        if (isPrivate) writePrivately(join(privateFolder, PATCH_FILE), bytes);
        else record.save(PATCH_FILE, bytes);
        if (isPrivate) Object.assign(saved, { secrets: patch.secrets, privateFolder });
      }
      if (await copyFiles(leftOut, join(privateFolder, LEFT_OUT_FOLDER))) saved.privateFolder = privateFolder;
    };
    // The run may have filled the disk that the copies are on.
    await withPatch(changes, dirname(copy.folder), store).catch(() => withPatch(changes, recordsFolder(), store));
  } catch (error) {
    saved.kept = { copy: copy.keep(), because: explain(error) };
  }
  if (saved.kept || saved.secrets.length + saved.leftOut.length > 0) record.update({ saved });
}

/** The work that no patch of the repository could hold. */
function listUnpatched(
  { record }: RecordWriter,
  copy: Copy,
  { ignored, undone }: Record<'ignored' | 'undone', Change[]>,
  outside: string[],
): LeftOutFile[] {
  const inCopy = (reason: LeftOutFile['reason']) => (file: { path: string }) => ({
    path: file.path,
    source: join(copy.root, file.path),
    reason,
  });
  const beside = outside.map(
    (source): LeftOutFile => ({ path: relative(copy.original, copy.toOriginal(source)), source, reason: 'outside' }),
  );
  return [
    ...beside.filter(({ path }) => !isByProduct(withoutParents(path))),
    ...ignored.map(inCopy('ignored')),
    ...undone.map(inCopy('undone')),
    ...(record.tree?.unreadable.filter(({ moved }) => moved).map(inCopy('not-a-file')) ?? []),
  ];
}

/** `git apply` passes over whatever stands before the first file. */
const describeUnexplained = ({ masker }: RecordWriter, changes: Change[]) =>
  masker.bytes(Buffer.from(changes.map(({ path }) => `# Unexplained: ${JSON.stringify(path)}\n`).join('')));

function writePrivately(path: string, bytes: Buffer) {
  makeFolders(dirname(path), 0o700);
  writeFileSync(path, bytes, { mode: 0o600 });
}

const withoutParents = (path: string) => path.replace(/^(?:\.\.\/)+/, '');

const MOST_NAMES = 200;

/** Copies the files that still exist, and says whether there were any. `../a` becomes `outside/a`. */
async function copyFiles(files: LeftOutFile[], folder: string) {
  const present = files.filter(({ source }) => succeeds(() => lstatSync(onDisk(source))));
  const placeOf = ({ path }: LeftOutFile) => dirname(join(folder, path.replace(/^(?:\.\.\/)+/, 'outside/')));
  try {
    for (const [place, group] of groupBy(present, placeOf)) {
      makeFolders(place, 0o700);
      const sources = group.map(({ source }) => source);
      while (sources.length > 0) await clone(sources.splice(0, MOST_NAMES), place);
    }
  } catch (error) {
    await removeFolder(folder);
    throw new Error(`The files could not be copied to ${folder}.`, { cause: error });
  }
  return present.length > 0;
}
