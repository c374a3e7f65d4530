import { join } from 'node:path';
import prettyBytes from 'pretty-bytes';
import semver from 'semver';
import { InputError } from '../base/errors.ts';
import { compareText } from '../base/lists.ts';
import { isWithin } from '../base/paths.ts';
import type { Store, Stored } from '../model/schemas/results.ts';
import { measureSizes, removeFolder, sizeOf } from '../system/disk.ts';
import { buildsFolder, listFolder, recordsFolder } from '../system/folders.ts';
import type { Progress } from '../system/progress.ts';

// These folders may be set to one that holds other things too, so only what bears a name of our making is listed.
const stores = {
  builds: { findFolder: buildsFolder, ownName: /^[^@]+@\d/ },
  records: { findFolder: recordsFolder, ownName: /^(?:\d{8}T\d{6}|history)-/ },
};

function byNameAndVersion(a: string, b: string) {
  const [[name, version = ''], [otherName, otherVersion = '']] = [a.split('@'), b.split('@')];
  const isComparable = name === otherName && semver.valid(version) && semver.valid(otherVersion);
  return isComparable ? semver.compare(version, otherVersion) : compareText(a, b);
}

/** What agent-envelope keeps between runs: installed builds, or records that were given no --out. */
export async function listStored(store: Store): Promise<Stored> {
  const folder = stores[store].findFolder();
  const names = listFolder(folder)
    .filter((name) => stores[store].ownName.test(name))
    .sort(byNameAndVersion);
  const sizes = await measureSizes(folder);
  const items = names.map((name) => {
    const path = join(folder, name);
    return { name, path, bytes: sizes.get(path) ?? 0 };
  });
  return { folder, items };
}

/** Records that were given no --out pile up, so each command that adds some says how much there is. */
async function describeStoredRecords(out: string): Promise<string | undefined> {
  if (!isWithin(out, recordsFolder())) return undefined;
  const size = prettyBytes(await sizeOf(recordsFolder()));
  return `${size} of records in all. To list or clear them: agent-envelope records [clear]`;
}

export async function noteRecords(progress: Progress, out: string): Promise<void> {
  progress.note(`Records: ${out}`);
  const stored = await describeStoredRecords(out);
  if (stored) progress.note(stored);
}

/** Removes the named items, or all of them. An agent's name stands for all its builds. */
export async function clearStored(store: Store, names: readonly string[] = []): Promise<Stored> {
  const { folder, items } = await listStored(store);
  const isNamed = (item: { name: string }, name: string) => item.name === name || item.name.startsWith(`${name}@`);
  const missing = names.find((name) => !items.some((item) => isNamed(item, name)));
  if (missing !== undefined)
    throw new InputError(`"${missing}" is not among the stored ${store}. List them with: agent-envelope ${store}`);
  const chosen = items.filter((item) => names.length === 0 || names.some((name) => isNamed(item, name)));
  for (const { path } of chosen) await removeFolder(path);
  return { folder, items: chosen };
}
