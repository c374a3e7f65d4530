import { relative } from 'node:path';
import type { Rehearsing } from '../../../agent/rehearsing.ts';
import { homeOf, resolveTyped } from '../../../agent/settings.ts';
import type { TrustRequest } from '../../../agent/types.ts';
import { isWithin } from '../../../base/paths.ts';
import type { Build } from '../../../store/builds.ts';

/** A command to rehearse, with all that is the user's. */
export interface UserCommand {
  build: Build;
  rehearsing: Rehearsing;
  args: readonly string[];
  env: NodeJS.ProcessEnv;
  original: TrustRequest['original'];
  /** Files as they would be after a change, by their paths. A folder is null. */
  edits?: ReadonlyMap<string, string | null>;
  /** Files and folders of this machine that the real run will lack. */
  absent?: readonly string[];
  /** Whether the user is able to start the agent with these arguments. Any other advice is of no use. */
  canPass?: ((args: readonly string[]) => boolean) | undefined;
  /** The command is an arm of a comparison, whose copy is given the trust that its live runs will have. */
  isArm?: boolean;
}

/** The absolute path for one that the user typed in the working folder, where `~/` is the home. */
export function resolveForUser(typed: string, { original, env }: UserCommand): string {
  return resolveTyped(typed, original.cwd, env);
}

/** A path as the user would type it in the working folder. The name of a flag or a variable stays. */
export function nameForUser(path: string, { original, env }: UserCommand): string {
  if (!path.startsWith('/')) return path;
  if (isWithin(path, original.root)) return relative(original.cwd, path) || '.';
  return isWithin(path, homeOf(env)) ? `~/${relative(homeOf(env), path)}` : path;
}
