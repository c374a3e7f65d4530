import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { foldersAbove, isWithin, LONGEST_PATH, realPath } from '../../base/paths.ts';
import type { Workspace } from '../../model/judging/globs.ts';
import { pathsOf } from '../../model/judging/signals.ts';
import type { Facts, Write } from '../../model/output/facts.ts';
import type { ObservedWorkspace, Tree } from '../../model/schemas/observed.ts';

/** Follows the paths that the output names, while the workspace is still there to ask. A worktree stands for the root. */
export function describeWorkspace(
  { root, cwd }: Workspace,
  facts: Facts,
  tree: Tree,
  worktrees: string[] = [],
): ObservedWorkspace {
  const alias = findAlias({ root, cwd }, facts, tree);
  const worktreeOf = (path: string) => worktrees.find((folder) => isWithin(path, folder));
  const base = facts.workspace && worktreeOf(facts.workspace) ? facts.workspace : cwd;
  const follow = (path: string) => {
    const real = realPath(resolve(base, alias && isWithin(path, alias) ? relative(alias, path) : path));
    return join(root, relative(worktreeOf(real) ?? root, real));
  };
  const pairs = pathsOf(facts.writes).map((path) => [path, follow(path)] as const);
  return { root, cwd, realPaths: Object.fromEntries(pairs.filter(([path, real]) => real !== resolve(cwd, path))) };
}

/** The workspace's path inside a container. If the output does not name that path, it is inferred from the writes. */
function findAlias({ root, cwd }: Workspace, { workspace, writes }: Facts, { changes, rewritten }: Tree) {
  const isForeign = (folder: string) => !isWithin(folder, root) && !existsSync(folder);
  if (workspace) return isForeign(workspace) ? workspace : undefined;
  if (pathsOf(writes).some((path) => isAbsolute(path) && isWithin(path, root))) return undefined;

  const moved = new Set([...pathsOf(changes), ...rewritten].map((path) => join(root, path)));
  const fits = (path: string, outcome: Write['outcome']) =>
    moved.has(path) || (outcome !== 'landed' && existsSync(dirname(path) === cwd ? path : dirname(path)));
  for (const { path, outcome } of writes) {
    if (path === null || !isAbsolute(path) || path.length > LONGEST_PATH) continue;
    const found = foldersAbove(path).find(
      (folder) => isForeign(folder) && fits(join(cwd, relative(folder, path)), outcome),
    );
    if (found) return found;
  }
  return undefined;
}
