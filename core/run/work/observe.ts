import type { Adapter } from '../../agent/types.ts';
import { printable } from '../../base/paths.ts';
import type { Envelope } from '../../logs/envelope.ts';
import { buildCase } from '../../model/case.ts';
import type { Change, Exit } from '../../model/observed.ts';
import type { RecordWriter } from '../../store/write-record.ts';
import { findChanges, printableTree } from '../../system/tree/changes.ts';
import type { Snapshot } from '../../system/tree/snapshot.ts';
import { noteNamed } from './named.ts';
import type { OwnFiles } from './own-files.ts';
import { setLogAside } from './own-log.ts';
import { type Rules, selectBy } from './rules.ts';

export interface EndedRun {
  record: RecordWriter;
  before: Snapshot;
  cwd: string;
  exit: Exit;
  rules: Rules;
  adapters: readonly Adapter[];
  ownFiles?: OwnFiles | undefined;
}

/** Once a run has ended: measures the tree, sets aside what is no work, and puts that on record. */
export async function observeWork(run: EndedRun): Promise<{ envelope: Envelope; work: Change[] }> {
  const { record, before, cwd, rules } = run;
  const place = { root: before.root, cwd };
  const selection = selectBy(rules, place);
  const { envelope, workspace, tree: sorted } = await setLogAside(await findChanges(before, selection), run);

  const isIgnored = (path: string) => before.ignores.ignoresFile(path) || Boolean(selection.isDiscounted?.(path));
  const tree = { ...sorted, changes: noteNamed(sorted.changes, rules, place, isIgnored) };
  record.update({ workspace, tree: printableTree(tree) });
  const counted = new Set(buildCase(envelope.facts, envelope.fields, record.record).work?.map(({ path }) => path));
  return { envelope, work: tree.changes.filter(({ path }) => counted.has(record.masker.text(printable(path)))) };
}
