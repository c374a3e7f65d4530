import { lstatSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { isWithin, onDisk, realPath } from '../../base/paths.ts';
import { removeFolder, sizeOf } from '../disk.ts';
import { isRepository } from '../git.ts';
import { fileId, findOpenFiles } from '../open-files.ts';
import type { Scope } from '../scope.ts';
import { walk } from '../tree/walk.ts';
import { checkRoom, clone } from './clone.ts';
import { detach, findGitFolders } from './detach.ts';

interface TemplateOptions {
  /** How many copies of the template there will be at a time. */
  copies: number;
  /** Our own files and folders, which no agent should find. */
  leaveOut: readonly string[];
}

/**
 * Copies a repository once, and cuts every tie to the original. Each run's copy is made from this one, so all start
 * alike even if the user goes on editing.
 */
export async function makeTemplate(scope: Scope, root: string, { copies, leaveOut }: TemplateOptions): Promise<string> {
  const parent = await scope.makeFolder();
  if (isWithin(parent, root))
    throw new InputError('The temporary folder lies inside the repository. Set TMPDIR to another place.');
  const { common } = await findGitFolders(root);
  await checkRoom(root, parent, await sizeOf(root, ...(isWithin(common, root) ? [] : [common])), copies + 1);
  const template = join(parent, basename(root));
  await clone([root], template);

  for (const path of leaveOut.map((own) => realPath(resolve(own)))) {
    if (path !== root && isWithin(path, root)) await removeFolder(join(template, relative(root, path)));
  }
  const logs = findOpenFiles();
  for (const folder of walk(template)) {
    for (const path of folder.links) relink(root, template, path);
    for (const path of logs.length > 0 ? folder.files : []) {
      const stats = lstatSync(onDisk(join(root, path)), { throwIfNoEntry: false });
      if (stats && logs.includes(fileId(stats))) rmSync(onDisk(join(template, path)));
    }
    if (folder.isRepository) await detachNested(join(root, folder.path), join(template, folder.path));
  }
  return template;
}

/** Lends a fresh copy of the template. */
export async function withCopy<T>(scope: Scope, template: string, use: (root: string) => Promise<T>): Promise<T> {
  const parent = await scope.makeFolder();
  try {
    const root = join(parent, basename(template));
    await clone([template], root);
    return await use(root);
  } finally {
    await removeFolder(parent);
  }
}

async function detachNested(original: string, copy: string) {
  const folders = isRepository(original) && (await findGitFolders(original).catch(() => undefined));
  if (folders) await detach(original, copy, folders);
  else await removeFolder(join(copy, '.git'));
}

/** A link that reaches the original by an absolute path, or by way of the folder above, would let a run write to it. */
function relink(root: string, template: string, path: string) {
  const link = onDisk(join(template, path));
  const target = readlinkSync(link);
  if (!isAbsolute(target) && !join(dirname(path), target).startsWith('../')) return;
  const from = dirname(join(root, path));
  const reached = realPath(resolve(from, target));
  if (!isWithin(reached, root)) return;
  rmSync(link);
  symlinkSync(relative(from, reached) || '.', link);
}
