import { existsSync, lstatSync, rmSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { isWithin, onDisk, realPath } from '../../base/paths.ts';
import { listSome } from '../../base/text.ts';
import { removeFolder, sizeOf } from '../disk.ts';
import { isRepository } from '../git/git.ts';
import { locateRepository } from '../git/locate.ts';
import { fileId, findOpenFiles } from '../open-files.ts';
import type { Scope } from '../process/scope.ts';
import type { Progress } from '../progress.ts';
import { foldersOf, walk } from '../tree/walk.ts';
import { cloneCheckout, measureCheckout } from './checkout.ts';
import { checkRoom } from './clone.ts';
import { detach, findGitFolders, linkWorktree } from './detach.ts';
import { Layout } from './layout.ts';

export interface TemplateOptions {
  /** How many copies of the template there will be at a time. */
  copies: number;
  /** Our own files and folders, which no agent should find. */
  leaveOut: readonly string[];
  progress?: Progress | undefined;
}

export interface Template {
  /** The folder that holds the repository and whatever else had to be copied, and nothing more. */
  folder: string;
  layout: Layout;
  /** The git folder of the repository itself, and then those of the other repositories in the template. */
  gitFolders: [string, ...string[]];
  /** The folders that are worth copying in parts, relative to `folder`. */
  large: Set<string>;
}

/**
 * Copies a repository once, and cuts every tie to the original. Each run's copy is made from this one, so all start
 * alike even if the user goes on editing. A linked worktree comes with its main checkout, where agents find settings
 * and git finds hooks.
 */
export async function makeTemplate(scope: Scope, root: string, options: TemplateOptions): Promise<Template> {
  const folder = await scope.makeFolder();
  const layout = new Layout(folder, root, (await locateRepository(root)).mainRoot);
  if (layout.holds(folder))
    throw new InputError('The temporary folder lies inside the repository. Set TMPDIR to another place.');
  const { repository, main } = layout;
  const metadata = await findGitFolders(root);
  const checkouts = await Promise.all(layout.checkouts.map((place) => measureCheckout(place, place === main)));
  const metadataBytes = layout.holds(metadata.common) ? 0 : await sizeOf(metadata.common);
  const bytes = checkouts.reduce((total, checkout) => total + checkout.bytes, metadataBytes);
  await checkRoom(root, folder, bytes, options.copies + 1);

  const unreadable: string[] = [];
  for (const checkout of checkouts.toReversed()) unreadable.push(...(await cloneCheckout(checkout)));
  const names = listSome(unreadable.map((path) => relative(root, path)));
  if (unreadable.length > 0) options.progress?.note(`Left out of the copies, being ignored and unreadable: ${names}`);

  const others = await cutTies(layout, options.leaveOut);
  const own = main ? await linkWorktree(repository.copy, main.copy, metadata) : join(repository.copy, '.git');
  const large = checkouts.flatMap(({ copy, large }) => large.map((path) => relative(folder, join(copy, path))));
  return { folder, layout, gitFolders: [own, ...others], large: new Set([...foldersOf(large), ...large]) };
}

/** Removes our own files, repairs each link and detaches each repository. Gives the folders of git metadata. */
async function cutTies(layout: Layout, leaveOut: readonly string[]) {
  const { repository, main } = layout;
  const ownPaths = leaveOut.map((own) => realPath(resolve(own)));
  const logs = findOpenFiles();
  const gitFolders: string[] = [];
  for (const within of layout.copied) {
    const { original, copy } = within;
    if (!existsSync(`${copy}/.`)) continue;
    for (const path of ownPaths) {
      if (path !== original && isWithin(path, original)) await removeFolder(join(copy, relative(original, path)));
    }
    for (const folder of walk(copy)) {
      const place = join(copy, folder.path);
      if (within === main && isWithin(place, repository.copy)) continue;
      for (const path of folder.links) await layout.repairLink(path, within);
      for (const path of logs.length > 0 ? folder.files : []) {
        const stats = lstatSync(onDisk(join(original, path)), { throwIfNoEntry: false });
        if (stats && logs.includes(fileId(stats))) rmSync(onDisk(join(copy, path)));
      }
      if (!folder.isRepository || (main && place === repository.copy)) continue;
      await detachIfSound(join(original, folder.path), place, layout);
      gitFolders.push(join(place, '.git'));
    }
  }
  layout.fillStandIns();
  return gitFolders;
}

async function detachIfSound(original: string, copy: string, layout: Layout) {
  const folders = isRepository(original) && (await findGitFolders(original).catch(() => undefined));
  if (folders) await detach(copy, folders, layout);
  else await removeFolder(join(copy, '.git'));
}
