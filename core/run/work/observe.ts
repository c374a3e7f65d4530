import type { Adapter } from '../../agent/types.ts';
import type { Envelope } from '../../logs/envelope.ts';
import type { Exit, Tree } from '../../model/observed.ts';
import type { RecordWriter } from '../../store/write-record.ts';
import { findChanges, printableTree } from '../../system/tree/changes.ts';
import type { Snapshot } from '../../system/tree/snapshot.ts';
import { noteNamed } from './named.ts';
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
export async function observeWork(run: EndedRun): Promise<{ envelope: Envelope; tree: Tree }> {
  const { record, before, cwd, rules } = run;
  const place = { root: before.root, cwd };
  const selection = selectBy(rules, place);
  record.closeStreams();
  const { envelope, workspace, tree: sorted } = await setLogAside(await findChanges(before, selection), run);

  const isIgnored = (path: string) => before.ignores.ignoresFile(path) || Boolean(selection.isDiscounted?.(path));
  const tree = { ...sorted, changes: noteNamed(sorted.changes, rules, place, isIgnored) };
  record.update({ workspace, tree: printableTree(tree) });
  return { envelope, tree };
}
