import { posix, win32 } from 'node:path';
import type { Write } from './facts.ts';

// A log may come from another system than ours.
const rulesFor = (folder: string) => (folder.startsWith('/') ? posix : win32);

/** Whether a path, as an agent printed it, is this folder or lies in it. */
export function holdsPath(folder: string | null, path: string): boolean {
  if (!folder) return false;
  const { relative, resolve, isAbsolute } = rulesFor(folder);
  const way = relative(folder, resolve(folder, path));
  return !/^\.\.(?:[\\/]|$)/.test(way) && !isAbsolute(way);
}

/** Follows the working folder of a session. If the session moves up from a subfolder, the upper folder is its workspace. */
export class WorkspaceTracker {
  root: string | null = null;
  /** Each working folder, and how many writes came before it. */
  readonly #moves: { folder: string; writes: number }[] = [];

  enter(folder: string, writes: number): void {
    if (folder === this.#moves.at(-1)?.folder) return;
    this.#moves.push({ folder, writes });
    const isTop = rulesFor(folder).dirname(folder) === folder;
    if (!this.root || (!isTop && holdsPath(folder, this.root))) this.root = folder;
  }

  /** Completes the relative paths that were written from another folder than the workspace. */
  place(writes: Write[]): void {
    for (const [index, { folder, writes: first }] of this.#moves.entries()) {
      if (folder === this.root) continue;
      for (const write of writes.slice(first, this.#moves[index + 1]?.writes))
        write.path &&= rulesFor(folder).resolve(folder, write.path);
    }
  }

  /** The workspace. If no write landed in it, that is the first folder beside it to which the session moved to write. */
  followWork(writes: Write[]): string | null {
    const { root } = this;
    if (!root || this.#moves.length === 1) return root;
    const { dirname, resolve } = rulesFor(root);
    const hasWork = (folder: string, first: number) =>
      writes
        .slice(first)
        .some(({ outcome, path }) => outcome === 'landed' && path && holdsPath(folder, resolve(root, path)));
    const parent = dirname(root);
    if (dirname(parent) === parent || hasWork(root, 0)) return root;
    const moved = this.#moves.find(({ folder, writes: first }) => holdsPath(parent, folder) && hasWork(folder, first));
    if (moved) for (const write of writes) write.path &&= resolve(root, write.path);
    return moved?.folder ?? root;
  }
}
