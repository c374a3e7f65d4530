import { isWithin } from '../../base/paths.ts';
import { plural } from '../../base/text.ts';
import { listFolder, recordsFolder } from '../../system/folders.ts';

/** Records that were given no --out pile up. A gate only counts their folders, as it would be slow to size them all. */
export function countStoredRecords(out: string): string | undefined {
  if (!isWithin(out, recordsFolder())) return undefined;
  const count = plural(listFolder(recordsFolder()).length, 'folder');
  return `${count} of records in all. To size or clear them: agent-envelope records [clear]`;
}
