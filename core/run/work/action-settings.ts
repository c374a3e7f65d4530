import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Adapter } from '../../agent/types.ts';
import { unique } from '../../base/lists.ts';
import { isWithin } from '../../base/paths.ts';
import { matchAnywhere } from '../../model/judging/file-kinds.ts';
import { pathsOf } from '../../model/judging/signals.ts';
import type { Change } from '../../model/schemas/observed.ts';
import { isPlainName, sameAsCommit } from '../../system/git/content.ts';
import type { RepositoryHistory } from './git-changes.ts';

/**
 * On a pull request, a vendor's CI action may move the agent's settings to a folder and put back those of the base
 * branch. This sets aside each change that is exactly that. A run with no log names no agent, so all adapters are asked.
 */
export async function markActionSettings(
  changes: Change[],
  history: RepositoryHistory | undefined,
  adapters: readonly Adapter[],
): Promise<Change[]> {
  if (!history) return changes;
  const root = history.repository.folder;
  const otherTips = unique(Object.values(history.after.refs)).filter((commit) => commit !== history.before?.refs.HEAD);
  const swapped = new Set<string>();
  for (const { movesSettingsTo: folder, housekeeping = [] } of adapters) {
    if (!folder || changes.length === 0) continue;
    const isSetting = matchAnywhere(housekeeping);
    const settings = changes.filter(({ path, aside }) => aside !== 'git' && isSetting(path));
    const isMoved = ({ path, kind }: Change) =>
      isWithin(path, folder) || (kind === 'delete' && existsSync(join(root, folder, path)));
    const others = pathsOf(settings.filter((change) => change.kind !== 'delete' && !isMoved(change)));
    // The branch that HEAD is on may hold the run's own commit.
    const bases = otherTips.filter((tip) => !history.commits.some(({ commit }) => commit === tip));
    const putBack = await sameAsCommit(root, bases, others.filter(isPlainName));
    for (const path of [...pathsOf(settings.filter(isMoved)), ...putBack]) swapped.add(path);
  }
  return changes.map((change) => (swapped.has(change.path) ? { ...change, aside: 'action' } : change));
}
