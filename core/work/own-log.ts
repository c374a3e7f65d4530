import { lstatSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Adapter } from '../adapter/types.ts';
import type { Change, Tree, Workspace } from '../model/observed.ts';
import { placeWrites } from '../model/paths.ts';
import { pathsOf } from '../model/signals.ts';
import type { Envelope } from '../read/envelope.ts';
import type { RecordWriter } from '../records/write.ts';
import { stateFolder } from '../run/folders.ts';
import { realPath } from '../run/recording.ts';
import { isWithin, onDisk } from '../tree/names.ts';
import type { Snapshot } from '../tree/snapshot.ts';
import { Column, cell, digestOf } from '../tree/table.ts';
import { recogniseCopies } from './copies.ts';
import { fileId } from './open-files.ts';

export interface OwnLog {
  before: Snapshot;
  workspace: Workspace;
  record: RecordWriter;
  envelope: Envelope;
  adapters: readonly Adapter[];
  /** Files and folders known to be ours, or the agent's own output. */
  paths: readonly string[];
  openFiles: readonly string[];
}

/** Marks the changes that are only the run's own log, and so no work. */
export async function setLogAside(
  tree: Tree,
  { before, workspace, record, envelope, adapters, ...own }: OwnLog,
): Promise<Tree> {
  const { root, table } = before;
  const paths = [...own.paths, stateFolder()]
    .map((path) => realPath(resolve(path)))
    .filter((path) => !isWithin(root, path));
  // Earlier gates with the same --out wrote their records beside this one.
  const records = realPath(record.folder).replace(/-\d+$/, '');
  const isRecord = (path: string) => path.startsWith(records) && /^(?:-\d+)?\//.test(path.slice(records.length));
  const written = new Set(
    pathsOf(placeWrites(envelope.facts.writes, workspace).filter(({ outcome }) => outcome === 'landed')),
  );
  const isCopy = recogniseCopies(record, envelope, adapters);
  const updated = new Set(pathsOf(tree.changes.filter(({ kind }) => kind === 'update')));
  const rows = new Map(table.paths.flatMap((path, row) => (updated.has(path) ? [[path, row]] : [])));

  const isNamed = (path: string) => {
    const full = `${root}/${path}`;
    const stats = lstatSync(onDisk(full), { throwIfNoEntry: false });
    return (
      isRecord(full) ||
      paths.some((ownPath) => isWithin(full, ownPath)) ||
      (stats && own.openFiles.includes(fileId(stats)))
    );
  };
  const holdsCopy = ({ path, aside }: Change) => {
    const file = onDisk(`${root}/${path}`);
    const stats = aside || written.has(path) ? undefined : lstatSync(file, { throwIfNoEntry: false });
    const row = rows.get(path);
    const old = row === undefined ? undefined : { size: cell(table, row, Column.size), digest: digestOf(table, row) };
    return stats?.isFile() && isCopy({ path: file, size: stats.size, old });
  };

  const changes: Change[] = [];
  for (const change of tree.changes) {
    const isLog = change.kind !== 'delete' && (isNamed(change.path) || (await holdsCopy(change)));
    changes.push(isLog ? { ...change, aside: 'log' } : change);
  }
  return { ...tree, changes, rewritten: tree.rewritten.filter((path) => !isNamed(path)) };
}
