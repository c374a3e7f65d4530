import { createHash } from 'node:crypto';
import { createReadStream, lstatSync, readlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isWithin, onDisk, realPath } from '../../base/paths.ts';
import { git, gitBytes, gitPaths, isRepository } from '../../system/git/git.ts';
import { fileId, findOpenFiles } from '../../system/open-files.ts';

/** A digest of the commit and of all uncommitted work. Ignored files, our own files and our log play no part. */
export async function digestCode(root: string, ownPaths: readonly string[]): Promise<string> {
  const own = ownPaths.map((path) => realPath(resolve(path)));
  const logs = findOpenFiles();
  const digest = createHash('sha256').update(
    await git(root, ['rev-parse', '--quiet', '--verify', 'HEAD'], { none: 1 }),
  );
  const status = await gitBytes(root, [
    'status',
    '--porcelain',
    '-z',
    '--no-renames',
    '-uall',
    '--ignore-submodules=none',
  ]);
  // Each entry is two letters and a space, and then the path.
  const names = gitPaths(status).map((entry) => entry.slice(3));
  for (const name of names.sort()) {
    const path = join(root, name);
    const stats = lstatSync(onDisk(path), { throwIfNoEntry: false });
    if (own.some((ours) => isWithin(path, ours)) || (stats && logs.includes(fileId(stats)))) continue;
    digest.update(`\0${name}\0${stats?.mode}\0`);
    if (stats?.isFile()) for await (const chunk of createReadStream(onDisk(path))) digest.update(chunk);
    else if (stats?.isSymbolicLink()) digest.update(readlinkSync(onDisk(path)));
    else if (isRepository(path)) digest.update(await digestCode(path, own));
  }
  return digest.digest('hex');
}
