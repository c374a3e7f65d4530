import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { orUndefined, succeeds } from '../../base/errors.ts';
import { unique } from '../../base/lists.ts';
import { realPath } from '../../base/paths.ts';
import type { Masker } from '../../store/secrets/masker.ts';
import type { Copy } from '../../system/copy/copies.ts';
import { listFolder } from '../../system/folders.ts';
import { git } from '../../system/git/git.ts';
import { walk } from '../../system/tree/walk.ts';
import { convertFiles } from './convert.ts';
import { diffFiles, quote } from './diff.ts';
import { type ChangedFile, type LeftOutFile, readChanges, type Selected } from './files.ts';
import { type PatchPart, writeParts } from './parts.ts';

export interface Patch extends PatchPart {
  leftOut: LeftOutFile[];
}

/** A patch that takes the template to the run's work. `scratch` is an empty folder, so the run's own git plays no part. */
export async function makePatch(copy: Copy, changes: Selected[], masker: Masker, scratch: string): Promise<Patch> {
  const ask = (...args: string[]) => git(copy.template, ['--git-dir=.git', ...args], { none: 1 });
  const [objectFormat, whitespace] = await Promise.all([
    ask('rev-parse', '--show-object-format'),
    ask('config', 'apply.whitespace'),
  ]);
  await git(scratch, ['init', '--quiet', '--bare', '--template=', `--object-format=${objectFormat}`], {
    isolated: true,
  });

  const { files, leftOut } = await readChanges(copy, changes, scratch);
  const converted = await convertFiles(files, copy.template, scratch);
  const options = { masker, objectFormat, altersWhitespace: /^(?:fix|strip|error)/.test(whitespace) };
  const parts = writeParts(await diffFiles(converted, scratch), options);
  const inNames = files.flatMap(({ path }) => findInNewName(path, copy.template, masker));
  for (const { path, source, isInexact } of converted)
    if (isInexact) leftOut.push({ path, source, reason: 'converted' });
  return {
    exact: [...parts.map(({ exact }) => exact), ...removeEmptyFolders(files, copy.template)].join(''),
    shown: parts.map(({ shown }) => shown).join(''),
    secrets: unique([...parts.flatMap(({ secrets }) => secrets), ...inNames]),
    leftOut,
  };
}

/** A password may be the same as the name of a folder that was there before. The work did not add that. */
const findInNewName = (path: string, template: string, masker: Masker) =>
  masker
    .findKnown(path)
    .filter(({ end }) => !succeeds(() => lstatSync(join(template, path.slice(0, `${path}/`.indexOf('/', end))))))
    .map(({ name }) => `the value of ${name}`);

/**
 * git knows no empty folders, and one that is left inside a folder keeps a new file or link from taking that folder's
 * place. git does remove an empty folder that a patch calls a deleted submodule.
 */
function removeEmptyFolders(files: ChangedFile[], template: string): string[] {
  const isFolder = (path: string) => orUndefined(() => realPath(path) === path && lstatSync(path).isDirectory());
  const replaced = files.filter(({ path, before }) => !before && isFolder(join(template, path)));
  return replaced.flatMap(({ path }) =>
    [...walk(join(template, path))]
      .filter((folder) => folder.path !== '' && listFolder(join(template, path, folder.path)).length === 0)
      .map((folder) => ['a', 'b'].map((side) => quote(join(side, path, folder.path))).join(' '))
      .map((names) => `diff --git ${names}\ndeleted file mode 160000\n`),
  );
}
