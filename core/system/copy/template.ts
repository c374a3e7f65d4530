import { existsSync, lstatSync, rmSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { isWithin, onDisk, realPath } from '../../base/paths.ts';
import { measureSizes, removeFolder, sizeOf } from '../disk.ts';
import { isRepository } from '../git/git.ts';
import { fileId, findOpenFiles } from '../open-files.ts';
import type { Scope } from '../process/scope.ts';
import { walk } from '../tree/walk.ts';
import { checkRoom, cloneFolder } from './clone.ts';
import { detach, findGitFolders } from './detach.ts';
import { type AllCopied, fillStandIns, repairLink } from './links.ts';

export interface TemplateOptions {
  /** How many copies of the template there will be at a time. */
  copies: number;
  /** Our own files and folders, which no agent should find. */
  leaveOut: readonly string[];
}

const LARGE_BYTES = 32 * 1024 * 1024;

/**
 * Copies a repository once, and cuts every tie to the original. Each run's copy is made from this one, so all start
 * alike even if the user goes on editing. The folder above it holds whatever else had to be copied, and nothing more.
 */
export async function makeTemplate(scope: Scope, root: string, { copies, leaveOut }: TemplateOptions) {
  const parent = await scope.makeFolder();
  if (isWithin(parent, root))
    throw new InputError('The temporary folder lies inside the repository. Set TMPDIR to another place.');
  const { common } = await findGitFolders(root);
  const sizes = await measureSizes(root, 8);
  const bytes = (sizes.get(root) ?? 0) + (isWithin(common, root) ? 0 : await sizeOf(common));
  await checkRoom(root, parent, bytes, copies + 1);
  const large = [...sizes].flatMap(([path, size]) => (size > LARGE_BYTES ? relative(root, path) : []));
  const template = join(parent, basename(root));
  await cloneFolder(root, template, new Set(large));

  const ownPaths = leaveOut.map((own) => realPath(resolve(own)));
  const logs = findOpenFiles();
  const copied: AllCopied = [{ original: root, copy: template }];
  // The list grows while links are repaired.
  for (const within of copied) {
    const { original, copy } = within;
    if (!existsSync(`${copy}/.`)) continue;
    for (const path of ownPaths) {
      if (path !== original && isWithin(path, original)) await removeFolder(join(copy, relative(original, path)));
    }
    for (const folder of walk(copy)) {
      for (const path of folder.links) await repairLink(path, within, copied);
      for (const path of logs.length > 0 ? folder.files : []) {
        const stats = lstatSync(onDisk(join(original, path)), { throwIfNoEntry: false });
        if (stats && logs.includes(fileId(stats))) rmSync(onDisk(join(copy, path)));
      }
      if (folder.isRepository) await detachNested(join(original, folder.path), join(copy, folder.path));
    }
  }
  fillStandIns(copied);
  return { template, large };
}

async function detachNested(original: string, copy: string) {
  const folders = isRepository(original) && (await findGitFolders(original).catch(() => undefined));
  if (folders) await detach(original, copy, folders);
  else await removeFolder(join(copy, '.git'));
}
