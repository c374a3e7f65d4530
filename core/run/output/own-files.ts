import { existsSync, lstatSync } from 'node:fs';
import { resolve } from 'node:path';
import { isWithin, onDisk, realPath } from '../../base/paths.ts';
import { cacheFolder, stateFolder } from '../../system/folders.ts';
import { fileId, findOpenFiles } from '../../system/open-files.ts';

export interface OwnFiles {
  /** Files and folders known to be ours. */
  paths: readonly string[];
  openFiles: readonly string[];
}

/** Makes a test of whether a path in the workspace is known to hold the run's log, whatever is in it. */
export function recogniseOwnFiles(root: string, recordFolder: string, own?: OwnFiles): (path: string) => boolean {
  const paths = [...(own?.paths ?? []), stateFolder(), cacheFolder()]
    .map((path) => realPath(resolve(path)))
    .filter((path) => !isWithin(root, path));
  // Earlier gates with the same --out wrote their records beside this gate's record.
  const records = realPath(recordFolder).replace(/-\d+$/, '');
  const isRecord = (path: string) => path.startsWith(records) && /^(?:-\d+)?\//.test(path.slice(records.length));
  const openFiles = [...(own?.openFiles ?? []), ...findOpenFiles()];
  const isOpen = (path: string) => {
    const file = onDisk(path);
    return openFiles.length > 0 && existsSync(file) && openFiles.includes(fileId(lstatSync(file)));
  };

  return (path) => {
    const full = `${root}/${path}`;
    return isRecord(full) || paths.some((ownPath) => isWithin(full, ownPath)) || isOpen(full);
  };
}
