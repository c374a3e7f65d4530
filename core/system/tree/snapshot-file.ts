import { existsSync } from 'node:fs';
import { access, constants, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import * as z from 'zod';
import { InputError } from '../../base/errors.ts';
import { parseJson } from '../../base/json.ts';
import { realPath } from '../../base/paths.ts';
import { makeFolders } from '../folders.ts';
import { repositoryStateSchema } from '../git/state.ts';
import { readPart, readText } from '../source.ts';
import { Ignores, ignoreSourcesSchema } from './ignores.ts';
import type { Snapshot } from './snapshot.ts';
import { createTable } from './table.ts';

const fileSchema = z.object({
  snapshotVersion: z.literal(1),
  takenAt: z.iso.datetime(),
  root: z.string(),
  cwd: z.string(),
  head: z.string().nullable(),
  repositories: z.array(repositoryStateSchema).default([]),
  scripts: z.record(z.string(), z.record(z.string(), z.string())).default({}),
  testSettings: z.record(z.string(), z.string()).optional(),
  racySince: z.number(),
  ownPaths: z.array(z.string()),
  openFiles: z.array(z.string()),
  ignores: ignoreSourcesSchema,
  paths: z.array(z.string()),
  stats: z.string(),
  digests: z.string(),
  index: z.object({ bytes: z.string(), walked: z.array(z.string()) }).optional(),
});

export type SavedSnapshot = Snapshot & { cwd: string; takenAt: string; ownPaths: string[]; openFiles: string[] };

export async function writeSnapshot(path: string, { table, ignores, index, ...rest }: SavedSnapshot): Promise<void> {
  const file: z.infer<typeof fileSchema> = {
    snapshotVersion: 1,
    ...rest,
    ignores: ignores.sources,
    paths: table.paths,
    stats: Buffer.from(table.stats.buffer).toString('base64'),
    digests: Buffer.from(table.digests.buffer).toString('base64'),
    index: index && { ...index, bytes: index.bytes.toString('base64') },
  };
  const start = existsSync(path) ? readPart(path, 0, 20).toString() : '';
  if (start !== '' && !start.includes('snapshotVersion'))
    throw new InputError(`${path} is there already, and is no snapshot. Choose another name.`);
  makeFolders(dirname(path));
  await writeFile(path, JSON.stringify(file), { mode: 0o600 });
}

/** Replaces a snapshot in one step, so that a full disk cannot destroy it. A read-only snapshot is left alone. */
export async function updateSnapshot(path: string, snapshot: SavedSnapshot): Promise<void> {
  const target = realPath(resolve(path));
  const draft = `${target}.${process.pid}`;
  try {
    await access(target, constants.W_OK);
    await writeSnapshot(draft, snapshot);
    await rename(draft, target);
  } catch {
    await rm(draft, { force: true });
  }
}

export function readSnapshot(path: string): SavedSnapshot {
  const file = fileSchema.safeParse(parseJson(readText(path))).data;
  const table = createTable(file?.paths ?? []);
  const fill = ({ buffer }: Float64Array | Uint8Array, text: string) =>
    Buffer.from(buffer).write(text, 'base64') === buffer.byteLength;
  if (!file || !fill(table.stats, file.stats) || !fill(table.digests, file.digests)) {
    throw new InputError(`${path} is no whole snapshot of this release. Take one with: agent-envelope snapshot FILE`);
  }
  const { snapshotVersion: _version, paths: _paths, stats: _stats, digests: _digests, ignores, index, ...rest } = file;
  return {
    ...rest,
    table,
    ignores: new Ignores(ignores),
    index: index && { ...index, bytes: Buffer.from(index.bytes, 'base64') },
  };
}
