import { existsSync, mkdirSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import merge from 'deepmerge';
import type { Rehearsing } from '../../agent/rehearsing.ts';
import { homeOf } from '../../agent/settings.ts';
import { withSetup } from '../../agent/start.ts';
import type { Setup, TrustRequest } from '../../agent/types.ts';
import { unique } from '../../base/lists.ts';
import { isWithin } from '../../base/paths.ts';
import { shellWord } from '../../base/shell.ts';
import type { Workspace } from '../../model/globs.ts';
import type { Build } from '../../store/builds.ts';
import { isSecretName } from '../../store/secrets/names.ts';
import type { Copy } from '../../system/copy/copies.ts';
import { relocate } from '../../system/copy/relocate.ts';
import { blankEnvironment, proxyThrough } from '../../system/environment.ts';
import { readText } from '../../system/source.ts';
import { type Cleaning, cleanAssignment, cleanText, holdsSecret, parseSettings, printSettings } from './clean.ts';
import { changeFlags, splitAtDashes } from './command.ts';
import { carry, carryScripts, findProjectSettings, ownLinks, replaceFile } from './settings.ts';

/** A command to rehearse, with all that is the user's. */
export interface Subject {
  build: Build;
  rehearsing: Rehearsing;
  args: readonly string[];
  env: NodeJS.ProcessEnv;
  original: TrustRequest['original'];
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

// Only variables that are known to be needed are passed on, since a credential may go by any name.
const plainVariables =
  /^(?:USER|LOGNAME|SHELL|TERM|TZ|LANG|LC_\w+|CI|GITHUB_ACTIONS|NODE_ENV|NODE_PATH|PYTHONPATH|VIRTUAL_ENV|JAVA_HOME|GOROOT)$/;

export function buildStage(
  subject: Subject,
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
  const moves = [
    ...sources.map(({ place, source }) => [source, join(home, place)] as const),
    [userHome, home] as const,
  ];
  const fromHome = (text: string) =>
    isWithin(original.root, userHome) && original.root !== userHome
      ? text.replaceAll(`~/${relative(userHome, original.root)}/`, `/${root}/`)
      : text;
  const named = new Set<string>();
  const commands: string[] = [];
  const cleaning: Cleaning = {
    dropKeys: rehearsing.dropKeys,
    standIns,
    relocate: (text) =>
      text.includes('/') ? moveAll(fromHome(text), [[original.root, root], ...moves], [root, folder]) : text,
    relocateCommand(text) {
      commands.push(text);
      for (const [, name = ''] of text.matchAll(/\$\{?(\w+)/g)) named.add(name);
      return rehearsing.checksHookText ? text : copy.relocate(text);
    },
  };

  for (const { place, source } of sources)
    carry(source, join(home, place), { ...cleaning, keepKeys: rehearsing.keepKeys?.[place] });
  for (const path of findProjectSettings({ root, cwd }, rehearsing)) {
    ownLinks(path, root);
    carry(path, path, cleaning);
  }
  const [flags, rest] = splitAtDashes(cleanArgs(subject, copy, cleaning, { cwd, temp }));
  for (const command of commands) carryScripts(command, userHome, home);

  const connection = { url, home, retries: 0, version, flags };
  const places = { original, copy: { root, cwd } };
  const setups = [
    adapter.trust?.({ ...places, env: userEnv, flags, version, exactly: true }) ?? {},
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
  const isPassed = (name: string) =>
    plainVariables.test(name) || named.has(name) || rehearsing.variables?.includes(name);
  const passed = Object.entries(userEnv).flatMap(([name, value = '']) => {
    if (!isPassed(name)) return [];
    if (value.trimStart().startsWith('{')) return [[name, cleanText(value, '.json', cleaning)]];
    return holdsSecret(name, value) || value.includes('://') ? [] : [[name, cleaning.relocate(value)]];
  });
  const env = {
    ...Object.fromEntries(passed),
    ...blankEnvironment(home, temp),
    ...proxyThrough(url),
    PATH: `${standIns}:${path}`,
  };

  return {
    ...{ root, cwd, home, standIns, path },
    args: [...flags, ...setups.flatMap(({ args = [] }) => args), ...rest],
    env: setups.reduce(withSetup, env),
    relocate: cleaning.relocate,
    asOriginal: (text) =>
      [[original.root, root] as const, ...moves, ['…', folder] as const].reduce(
        (back, [from, to]) => back.replaceAll(to, from),
        text,
      ),
  };
}

/** Relocates by each pair in turn. Our own folders may lie in the user's home, and must not move a second time. */
function moveAll(text: string, [move, ...others]: (readonly [string, string])[], ours: string[]): string {
  const own = ours.find((folder) => text.includes(folder));
  if (own)
    return text
      .split(own)
      .map((part) => moveAll(part, move ? [move, ...others] : [], ours))
      .join(own);
  return move ? moveAll(move[0] === '/' ? text : relocate(text, ...move), others, ours) : text;
}

/** The user's arguments, with no credential, no other endpoint, and no path that leads out of the stage. */
function cleanArgs(subject: Subject, copy: Copy, cleaning: Cleaning, { cwd, temp }: { cwd: string; temp: string }) {
  const { settings = [], folder = [], dropped = [] } = subject.rehearsing.flags ?? {};
  const secret = subject.args.filter((word) => /^--[\w-]+(?:=|$)/.test(word)).map((word) => word.replace(/=.*/s, ''));
  let count = 0;
  const cleanSettings = (value: string) => {
    const file = resolve(subject.original.cwd, value);
    if (value.trimStart().startsWith('{')) return cleanText(value, '.json', cleaning);
    if (!existsSync(file) || !statSync(file).isFile())
      return value.includes('=') ? cleanAssignment(value, cleaning) : value;
    const place = isWithin(file, copy.original) ? copy.relocate(file) : join(temp, `settings-${count++}.json`);
    if (isWithin(place, copy.root)) ownLinks(place, copy.root);
    replaceFile(place, cleanText(readText(file), file, cleaning));
    return place;
  };
  const changes: [string[], (value: string) => string | undefined][] = [
    [
      [...dropped, ...secret.filter((name) => isSecretName(name) && /key$|token$|password$|secret$/.test(name))],
      () => undefined,
    ],
    [folder, () => cwd],
    [subject.build.adapter.outputFlags ?? [], () => join(temp, 'output')],
    [settings, cleanSettings],
  ];
  const args = changes.reduce((words, [names, change]) => changeFlags(words, names, change), [...subject.args]);
  // A file in the home that a flag names is read where it is. A folder there may be written to, so it moves.
  const isFile = (word: string) =>
    [word, word.replace(/^[^=]*=/, '')].some((path) => existsSync(path) && statSync(path).isFile());
  return args.map((word) => (isFile(word) || word.startsWith('{') ? copy.relocate(word) : cleaning.relocate(word)));
}

/** Where the user has a settings file of the same name, ours is laid over it. */
function addFile(path: string, text: string) {
  const [held, added] = [existsSync(path) ? readText(path) : '', text].map((content) => parseSettings(content, path));
  if (existsSync(path) && held === undefined) return;
  const isMerged = held instanceof Object && added instanceof Object;
  replaceFile(path, isMerged ? printSettings(merge(held, added), path) : text);
}
