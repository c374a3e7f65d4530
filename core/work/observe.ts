import { resolve } from 'node:path';
import type { Adapter } from '../adapter/types.ts';
import type { Exit, Tree } from '../model/observed.ts';
import type { Envelope } from '../read/envelope.ts';
import { readRecordedEnvelope } from '../records/read.ts';
import type { RunRecord } from '../records/schema.ts';
import type { RecordWriter } from '../records/write.ts';
import { describeWorkspace, printableTree } from '../run/recording.ts';
import { findChanges } from '../tree/changes.ts';
import type { Snapshot } from '../tree/snapshot.ts';
import { noteNamed } from './named.ts';
import { findOutputPaths } from './output-paths.ts';
import { setLogAside } from './own-log.ts';
import { type Rules, selectBy } from './rules.ts';

export interface EndedRun {
  record: RecordWriter;
  before: Snapshot;
  cwd: string;
  exit: Exit;
  rules: Rules;
  adapters: readonly Adapter[];
  /** Paths that are known to be ours, and files that our output goes to. */
  paths?: readonly string[];
  openFiles?: readonly string[];
}

/** Once a run has ended: measures the tree, sets aside what is no work, and puts that on record. */
export async function observeWork(run: EndedRun): Promise<{ envelope: Envelope; tree: Tree; observed: RunRecord }> {
  const { record, before, cwd, exit, rules, adapters, paths = [], openFiles = [] } = run;
  const place = { root: before.root, cwd };
  const selection = selectBy(rules, place);
  record.closeStreams();
  const measured = await findChanges(before, selection);

  const asked = record.update({});
  const envelope = await readRecordedEnvelope({ folder: record.folder, record: { ...asked, exit } }, adapters);
  const workspace = describeWorkspace(place, envelope.facts);
  const outputs = findOutputPaths(asked.command, envelope.adapter, adapters).map((path) => resolve(cwd, path));
  const sorted = await setLogAside(measured, {
    before,
    workspace,
    record,
    envelope,
    adapters,
    paths: [...paths, ...outputs],
    openFiles,
  });

  const isIgnored = (path: string) => before.ignores.ignoresFile(path) || Boolean(selection.isDiscounted?.(path));
  const tree = { ...sorted, changes: noteNamed(sorted.changes, rules, place, isIgnored) };
  return { envelope, tree, observed: record.update({ workspace, tree: printableTree(tree) }) };
}
