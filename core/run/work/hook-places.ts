import { dirname, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { flagValues } from '../../agent/flags.ts';
import { plugInHookFiles } from '../../agent/hooks.ts';
import { findMovedFolders } from '../../agent/moved-folders.ts';
import { homeOf, resolveTyped } from '../../agent/settings.ts';
import { isSettingsFile, parseFile, parseInline, type Settings, valuesIn } from '../../agent/settings-file.ts';
import { startsAgent } from '../../agent/spec.ts';
import type { Adapter } from '../../agent/types.ts';
import { findHooks } from '../../agent/user-hooks.ts';
import { isFile, isFolder } from '../../base/files.ts';
import { isTooDeep } from '../../base/json.ts';
import { unique } from '../../base/lists.ts';
import { shellLine, withoutFlagName } from '../../base/shell.ts';
import { commandsOf, readScript } from '../../system/scripts.ts';
import { expand, variablesAfter } from '../output/variables.ts';
import type { EndedRun } from './ended-run.ts';

export interface HookLine {
  line: string;
  /** The top of the plug-in that has the hook, if the hook is a plug-in's. */
  folder: string;
}

/** The shell line of each hook that the agent may have run. */
export function listHooks(agent: Adapter, run: EndedRun): HookLine[] {
  const { cwd } = run.workspace;
  const env = variablesAfter(run.wrapper.shellTexts, cwd, run.env);
  const toPath = (word: string) => resolveTyped(expand(word, env), cwd, env);
  const args = run.wrapper.shellTexts
    .flatMap(commandsOf)
    .filter((words) => words.some((word) => startsAgent(word, agent)))
    .flat();
  const given = flagValues(args, agent.rehearsal?.flags?.settings ?? []);
  const named = args.map(withoutFlagName).map(toPath);
  const files = unique([...given.map(toPath).filter(isFile), ...findHookFiles(agent, { ...run, env }, named)]);
  const settings = [
    ...given.flatMap((value) => unlessTooDeep(parseInline(value, 'flag', true))),
    ...files.flatMap(readSettingsFile),
  ];
  // The plug-ins of a marketplace on this machine are loaded from where they are, and not from a cache.
  const marketplaces = settings.flatMap((each) => textsAt(each, /(?:^|\.)source\.path$/)).map(toPath);
  const plugIns = search(marketplaces, plugInHookFiles('.', '*', '*/*')).flatMap(readSettingsFile);
  return [
    ...[...settings, ...plugIns].flatMap(hooksIn),
    // Any other file is itself a hook or a plug-in.
    ...files
      .filter((path) => !isSettingsFile(path))
      .map((path) => ({ line: shellLine(/\.[cm]?[jt]s$/.test(path) ? ['node', path] : [path]), folder: cwd })),
  ];
}

/** Looks in the project, in its main checkout, in the home, and in each folder that an argument or a variable names. */
function findHookFiles(agent: Adapter, { workspace: { cwd, root }, before, env }: EndedRun, named: string[]) {
  const { hookFiles = [], rehearsal } = agent;
  const mainCheckout = before.repositories[0]?.worktrees[0] ?? root;
  const moved = [...Object.values(rehearsal?.userSettings(env) ?? {}), ...findMovedFolders(hookFiles, env)];
  // A moved folder may stand for the home, for `.agent`, or for a folder in `.agent`.
  const endings = hookFiles
    .flatMap((glob) => [0, 1, 2].map((cut) => glob.split('/').slice(cut).join('/')))
    .filter((glob) => /^[.\w]/.test(glob));
  return [
    ...search([cwd, root, mainCheckout, homeOf(env), ...named], hookFiles),
    ...search(moved, endings),
    ...search([...named, ...moved], plugInHookFiles('.')),
  ];
}

const search = (folders: string[], globs: string[]) =>
  unique(folders)
    .filter(isFolder)
    .flatMap((cwd) => globSync(globs, { cwd, absolute: true, dot: true, ignore: ['**/{node_modules,.git}/**'] }));

/** A plug-in's manifest may hold its hooks, or name the files that do. */
function hooksIn(settings: Settings): HookLine[] {
  const folder = dirname(settings.source).replace(/\/(?:hooks|\.\w+-plugin)$/, '');
  const named = textsAt(settings, /^hooks$/).flatMap((name) => readSettingsFile(resolve(folder, name)));
  return [settings, ...named].flatMap(findHooks).map(({ command }) => ({ line: command, folder }));
}

const textsAt = (settings: Settings, keys: RegExp) =>
  [...valuesIn(settings.value)].flatMap(({ value, path }) =>
    typeof value === 'string' && keys.test(path.join('.')) ? value : [],
  );

const readSettingsFile = (path: string) =>
  isSettingsFile(path) ? unlessTooDeep(parseFile(readScript(path) ?? '', path)) : [];

const unlessTooDeep = (settings: Settings | undefined) => (settings && !isTooDeep(settings.value) ? [settings] : []);
