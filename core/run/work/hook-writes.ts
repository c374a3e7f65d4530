import { join, relative, resolve } from 'node:path';
import { flagValues } from '../../agent/flags.ts';
import { homeOf } from '../../agent/settings.ts';
import { isSettingsFile, parseFile, parseInline } from '../../agent/settings-file.ts';
import { startsAgent } from '../../agent/spec.ts';
import type { Adapter } from '../../agent/types.ts';
import { findHooks } from '../../agent/user-hooks.ts';
import { isFile, listFiles } from '../../base/files.ts';
import { isTooDeep } from '../../base/json.ts';
import { unique } from '../../base/lists.ts';
import { isWithin } from '../../base/paths.ts';
import { shellLine } from '../../base/shell.ts';
import { commandsOf, findScripts, readScript } from '../../system/scripts.ts';
import { findNamedWrites } from '../output/named-writes.ts';
import type { EndedRun } from './ended-run.ts';

/** The real paths that the agent's hooks write by name. No agent lists those writes among its calls. */
export function findHookWrites(agent: Adapter, run: EndedRun): string[] {
  const { cwd, root } = run.workspace;
  // A hook may start in any folder, and so finds the project by a variable or through git.
  const spellOut = (text: string) =>
    text
      .replace(/\$\w*PROJECT_DIR\b|\$\{\w*PROJECT_DIR\b[^}]*\}/g, '.')
      .replaceAll('$(git rev-parse --show-toplevel)', relative(cwd, root) || '.')
      .replace(/(?:~|\$HOME|\$\{HOME\})(?="?\/)/g, () => homeOf(run.env));
  return listHooks(agent, run)
    .map(spellOut)
    .flatMap((line) => {
      const scripts = findScripts(line, cwd).map((script) => ({ ...script, text: spellOut(script.text) }));
      return findNamedWrites(line, scripts, cwd, run.env);
    });
}

/** The shell line of each hook in the project, in the home and in the command's own flags. */
function listHooks(agent: Adapter, { workspace: { cwd, root }, env, wrapper }: EndedRun) {
  const { hookFiles = [], rehearsal } = agent;
  const moved = Object.entries(rehearsal?.userSettings(env) ?? {});
  const inHome = (path: string) => {
    const [usual = '', folder = homeOf(env)] = moved.find(([place]) => isWithin(path, place)) ?? [];
    return join(folder, path.slice(usual.length));
  };
  const given = wrapper.shellTexts
    .flatMap(commandsOf)
    .filter((words) => words.some((word) => startsAgent(word, agent)))
    .flatMap((words) => flagValues(words, rehearsal?.flags?.settings ?? []));
  const places = [
    ...given.filter((path) => isFile(resolve(cwd, path))),
    ...hookFiles.flatMap((path) => [path, join(root, path), inHome(path)]),
  ];
  const files = unique(places.flatMap((path) => [...listFiles(resolve(cwd, path))]));
  const settings = [
    ...given.flatMap((value) => parseInline(value, 'flag', true) ?? []),
    ...files.filter(isSettingsFile).flatMap((path) => parseFile(readScript(path) ?? '', path) ?? []),
  ].filter(({ value }) => !isTooDeep(value));
  return [
    ...settings.flatMap(findHooks).map(({ command }) => command),
    // Any other file is itself a hook or a plug-in.
    ...files
      .filter((path) => !isSettingsFile(path) && !path.includes('/node_modules/'))
      .map((path) => shellLine(/\.[cm]?[jt]s$/.test(path) ? ['node', path] : [path])),
  ];
}
