import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Adapter } from '../../agent/types.ts';
import { unique } from '../../base/lists.ts';
import { isWithin } from '../../base/paths.ts';
import { matchAnywhere } from '../../model/judging/file-kinds.ts';
import { pathsOf } from '../../model/judging/signals.ts';
import type { Change, Tree } from '../../model/schemas/observed.ts';
import { isPlainName, sameAsCommit } from '../../system/git/content.ts';
import type { RepositoryHistory } from './git-changes.ts';

type Files = Pick<Tree, 'changes' | 'rewritten'>;

/**
 * On a pull request, a vendor's CI action may move the agent's settings to a folder and put back those of the base
 * branch. This sets aside each change that is exactly that. A run with no log names no agent, so all adapters are asked.
 */
export async function markActionSettings(
  { changes, rewritten }: Files,
  history: RepositoryHistory | undefined,
  adapters: readonly Adapter[],
): Promise<Files> {
  if (!history) return { changes, rewritten };
  const root = history.repository.folder;
  const otherTips = unique(Object.values(history.after.refs)).filter((commit) => commit !== history.before?.refs.HEAD);
  const swapped = new Set<string>();
  for (const { movesSettingsTo: folder, housekeeping = [] } of adapters) {
    if (!folder) continue;
    const isSetting = matchAnywhere(housekeeping);
    const settings = changes.filter(({ path, aside }) => aside !== 'git' && isSetting(path));
    const hasCopy = (path: string) => existsSync(join(root, folder, path));
    const isMoved = ({ path, kind }: Change) => isWithin(path, folder) || (kind === 'delete' && hasCopy(path));
    const others = pathsOf(settings.filter((change) => change.kind !== 'delete' && !isMoved(change)));
    // The branch that HEAD is on may hold the run's own commit.
    const bases = otherTips.filter((tip) => !history.commits.some(({ commit }) => commit === tip));
    const putBack = await sameAsCommit(root, bases, others.filter(isPlainName));
    for (const path of [...pathsOf(settings.filter(isMoved)), ...putBack, ...rewritten.filter(hasCopy)])
      swapped.add(path);
  }
  return {
    changes: changes.map((change) => (swapped.has(change.path) ? { ...change, aside: 'action' } : change)),
    // Where both branches have the same settings, the action rewrites the files with the same content.
    rewritten: rewritten.filter((path) => !swapped.has(path)),
  };
}
