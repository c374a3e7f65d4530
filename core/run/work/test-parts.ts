import { join } from 'node:path';
import type { Change } from '../../model/schemas/observed.ts';
import type { Repository } from '../../system/git/git.ts';
import { readScript } from '../../system/scripts.ts';
import {
  mayHoldInlineTests,
  mayHoldTestSettings,
  readTestSettings,
  withoutInlineTests,
} from '../../system/test-settings.ts';
import type { Snapshot } from '../../system/tree/snapshot.ts';

// Each source file costs a call to git, and a run that edits more source files than this has done more than skip a
// test.
const MOST_SOURCES = 20;

/** Marks each file whose test runner's settings changed, and each source file in which only the tests changed. */
export async function markTestParts(
  changes: Change[],
  { root, head, testSettings }: Snapshot,
  repository: Repository | undefined,
): Promise<Change[]> {
  const present = changes.filter(({ branch, aside }) => !branch && !aside);
  const locate = ({ path, worktree = '' }: Change) => join(root, worktree, path);
  // A snapshot of an earlier release does not have these settings.
  const hasOtherSettings = (change: Change) =>
    testSettings &&
    mayHoldTestSettings(change.path) &&
    readTestSettings(locate(change)) !== (testSettings[change.path] ?? '');
  const marked = new Set(present.filter(hasOtherSettings));

  const sources = present.filter(({ path, kind }) => kind === 'update' && mayHoldInlineTests(path));
  for (const change of head ? sources.slice(0, MOST_SOURCES) : []) {
    const old = await repository?.text('cat-file', 'blob', `${head}:${change.path}`).catch(() => undefined);
    const hadTests = old !== undefined && /#\[(?:\w+::)?test\b/.test(old);
    if (hadTests && withoutInlineTests(old) === withoutInlineTests(readScript(locate(change)) ?? ''))
      marked.add(change);
  }
  return changes.map((change) => (marked.has(change) ? { ...change, testSettings: true } : change));
}
