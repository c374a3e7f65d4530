import { join } from 'node:path';
import pMap from 'p-map';
import { InputError } from '../errors.ts';
import { removeFolder, sizeOf } from './disk.ts';
import { buildsFolder, listFolder, recordsFolder } from './folders.ts';

const stores = { builds: buildsFolder, records: recordsFolder };
export type Store = keyof typeof stores;

interface StoredItem {
  name: string;
  path: string;
  bytes: number;
}

export interface Stored {
  folder: string;
  items: StoredItem[];
}

/** What agent-envelope keeps between runs: installed builds, or records that were given no --out. */
export async function listStored(store: Store): Promise<Stored> {
  const folder = stores[store]();
  const names = listFolder(folder).filter((name) => !name.startsWith('tmp.'));
  const describe = async (name: string) => ({
    name,
    path: join(folder, name),
    bytes: await sizeOf(join(folder, name)),
  });
  return { folder, items: await pMap(names, describe, { concurrency: 8 }) };
}

/** Removes the named items, or all of them. An agent's name stands for all its builds. */
export async function clearStored(store: Store, names: readonly string[] = []): Promise<Stored> {
  const { folder, items } = await listStored(store);
  const isNamed = (item: StoredItem, name: string) => item.name === name || item.name.startsWith(`${name}@`);
  const missing = names.find((name) => !items.some((item) => isNamed(item, name)));
  if (missing !== undefined)
    throw new InputError(`"${missing}" is not among the stored ${store}. List them with: agent-envelope ${store}`);
  const chosen = items.filter((item) => names.length === 0 || names.some((name) => isNamed(item, name)));
  for (const { path } of chosen) await removeFolder(path);
  return { folder, items: chosen };
}
