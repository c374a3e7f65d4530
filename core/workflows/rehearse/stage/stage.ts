import { existsSync, mkdirSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import merge from 'deepmerge';
import { splitAtDashes } from '../../../agent/flags.ts';
import type { Rehearsing } from '../../../agent/rehearsing.ts';
import { homeOf } from '../../../agent/settings.ts';
import { withSetup } from '../../../agent/start.ts';
import type { Setup, TrustRequest } from '../../../agent/types.ts';
import { unique } from '../../../base/lists.ts';
import { isWithin } from '../../../base/paths.ts';
import { shellWord } from '../../../base/shell.ts';
import type { Workspace } from '../../../model/judging/globs.ts';
import type { Build } from '../../../store/builds.ts';
import type { Copy } from '../../../system/copy/copies.ts';
import { relocate } from '../../../system/copy/relocate.ts';
import { blankEnvironment, proxyThrough } from '../../../system/process/environment.ts';
import { readText } from '../../../system/source.ts';
import { cleanArgs, cleanVariables } from './arguments.ts';
import { type Cleaning, parseSettings, printSettings } from './clean-settings.ts';
import { copyHookScripts, copySettings, findProjectSettings, replaceLinksWithCopies } from './copy-settings.ts';
import { replaceFile } from './files.ts';

/** A command to rehearse, with all that is the user's. */
export interface UserCommand {
  build: Build;
  rehearsing: Rehearsing;
  args: readonly string[];
  env: NodeJS.ProcessEnv;
  original: TrustRequest['original'];
  /** See `TrustRequest`. An arm of a comparison is trusted as its live runs will be. */
  exactly?: boolean;
}

/** A copy of the repository and a throwaway home, and the command as it runs there. */
export interface Stage extends Workspace {
  home: string;
  standIns: string;
  /** PATH without the stand-ins. */
  path: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  /** Text with the stage's paths in place of the user's. */
  relocate(text: string): string;
  /** Text with the user's paths in place of the stage's. */
  asOriginal(text: string): string;
}

type Move = [from: string, to: string];

export function stageCommand(
  subject: UserCommand,
  copy: Copy,
  folder: string,
  url: string,
  grant?: (home: string) => Setup,
): Stage {
  const { build, rehearsing, original, env: userEnv } = subject;
  const { adapter, version } = build;
  const { root } = copy;
  const cwd = join(root, relative(original.root, original.cwd));
  const [home, temp, standIns] = [join(folder, 'home'), join(folder, 'tmp'), join(folder, 'bin')];
  for (const needed of [cwd, home, temp, standIns]) mkdirSync(needed, { recursive: true });

  const userHome = homeOf(userEnv);
  const sources = Object.entries(rehearsing.userSettings(userEnv)).map(([place, source]) => ({
    place,
    source: resolve(original.cwd, source),
  }));
  const moves: Move[] = [
    [original.root, root],
    ...sources.map(({ place, source }): Move => [source, join(home, place)]),
    [userHome, home],
  ];
  const fromHome = (text: string) =>
    isWithin(original.root, userHome) && original.root !== userHome
      ? text.replaceAll(`~/${relative(userHome, original.root)}/`, `/${root}/`)
      : text;
  const commands: string[] = [];
  const cleaning: Cleaning = {
    dropKeys: rehearsing.dropKeys,
    readKeys: rehearsing.readKeys,
    home: userHome,
    standIns,
    relocate: (text) => (text.includes('/') ? moveAll(fromHome(text), moves, [root, folder]) : text),
    relocateCommand(text) {
      commands.push(text);
      return rehearsing.checksHookText ? text : copy.relocate(text);
    },
  };

  for (const { place, source } of sources)
    copySettings(source, join(home, place), { ...cleaning, keepKeys: rehearsing.keepKeys?.[place] });
  for (const path of findProjectSettings({ root, cwd }, rehearsing)) {
    replaceLinksWithCopies(path, root);
    copySettings(path, path, cleaning);
  }
  const [flags, rest] = splitAtDashes(cleanArgs(subject, copy, cleaning, cwd, temp));
  for (const command of commands) copyHookScripts(command, userHome, home);

  const connection = { url, home, retries: 0, version, flags };
  const places = { original, copy: { root, cwd } };
  const setups = [
    adapter.trust?.({ ...places, env: userEnv, flags, version, exactly: subject.exactly }) ?? {},
    grant?.(home) ?? {},
    (rehearsing.connect ?? adapter.script.connect)(connection),
  ];
  for (const { files = {} } of setups)
    for (const [name, text] of Object.entries(files)) addFile(join(home, name), text);

  const path = unique(`${copy.relocateVariables(userEnv).PATH ?? ''}:${blankEnvironment(home).PATH}`.split(':'))
    .filter(Boolean)
    .join(':');
  // A login shell sets PATH anew, and reads these afterwards.
  for (const name of ['.profile', '.zprofile'])
    replaceFile(join(home, name), `export PATH=${shellWord(`${standIns}:${path}`)}\n`);
  const env = {
    ...cleanVariables(subject, commands, cleaning),
    ...blankEnvironment(home, temp),
    ...proxyThrough(url),
    PATH: `${standIns}:${path}`,
  };

  return {
    ...{ root, cwd, home, standIns, path },
    args: [...flags, ...setups.flatMap(({ args = [] }) => args), ...rest],
    env: setups.reduce(withSetup, env),
    relocate: cleaning.relocate,
    asOriginal: (text) => moves.reduce((back, [from, to]) => back.replaceAll(to, from), text).replaceAll(folder, '…'),
  };
}

/** Applies each move to the paths in a text. It skips our own folders, which may lie in the user's home. */
function moveAll(text: string, [move, ...others]: Move[], ours: string[]): string {
  const own = ours.find((folder) => text.includes(folder));
  if (own)
    return text
      .split(own)
      .map((part) => moveAll(part, move ? [move, ...others] : [], ours))
      .join(own);
  return move ? moveAll(move[0] === '/' ? text : relocate(text, ...move), others, ours) : text;
}

/** Where the user has a settings file of the same name, ours is laid over it. */
function addFile(path: string, text: string) {
  const [held, added] = [existsSync(path) ? readText(path) : '', text].map((content) => parseSettings(content, path));
  if (existsSync(path) && held === undefined) return;
  const isMerged = held instanceof Object && added instanceof Object;
  replaceFile(path, isMerged ? printSettings(merge(held, added), path) : text);
}
