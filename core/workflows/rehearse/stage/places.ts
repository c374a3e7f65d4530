import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { homeOf } from '../../../agent/settings.ts';
import type { Settings } from '../../../agent/settings-file.ts';
import { foldersAbove, isWithin, realPath } from '../../../base/paths.ts';
import { hasMoreFilesThan } from './files.ts';
import { isLogin } from './must-go.ts';
import type { UserCommand } from './user-command.ts';

/** A folder that is only named is copied up to this size. The agent's own configuration has no limit. */
const MOST_FILES = 2000;

/** Tells what kind of place one of the user's paths is. */
export class Places {
  readonly #copied: string[];
  readonly #tops: string[];
  readonly #sizes = new Map<string, boolean>();

  constructor({ original, env }: UserCommand) {
    this.#copied = [original.root, original.mainRoot];
    this.#tops = [realPath(homeOf(env)), ...this.#copied];
  }

  isInCopy(path: string): boolean {
    return this.#copied.some((root) => isWithin(path, root));
  }

  /** The home, the repository and the folders above them are never taken as a whole. */
  isTop(path: string): boolean {
    return path === '/' || this.#tops.some((top) => isWithin(top, path));
  }

  isInLoginStore(path: string): boolean {
    return foldersAbove(path).some((folder) => !this.isTop(folder) && isLogin(folder, true));
  }

  isLarge(folder: string): boolean {
    const isLarge = this.#sizes.get(folder) ?? (this.isTop(folder) || hasMoreFilesThan(MOST_FILES, folder));
    this.#sizes.set(folder, isLarge);
    return isLarge;
  }

  /** `~/.local` looks like an installation, and holds the state of other programs. */
  isInstallation(folder: string, settings: readonly Settings[]): boolean {
    const has = (...names: string[]) => names.some((name) => existsSync(join(folder, name)));
    if (!has('bin', 'shims') || !has('lib', 'libexec', 'versions', 'installs')) return false;
    const holdsSettings = settings.some(({ source }) => isWithin(source, folder));
    const isOurs = basename(folder) === '.local' || this.isTop(folder) || this.isInCopy(folder) || holdsSettings;
    return !isOurs && this.isLarge(folder);
  }
}
