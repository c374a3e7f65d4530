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

  /** Completes the relative paths that were written from a subfolder. */
  place(writes: Write[]): void {
    for (const [index, { folder, writes: first }] of this.#moves.entries()) {
      if (folder === this.root || !holdsPath(this.root, folder)) continue;
      for (const write of writes.slice(first, this.#moves[index + 1]?.writes))
        write.path &&= rulesFor(folder).resolve(folder, write.path);
    }
  }
}
