import { existsSync, lstatSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import merge from 'deepmerge';
import { changeFlags, splitAtDashes } from '../../../agent/flags.ts';
import { homeOf } from '../../../agent/settings.ts';
import { changeValues, isTable, parseFile, type Settings, valuesIn } from '../../../agent/settings-file.ts';
import { withSetup } from '../../../agent/start.ts';
import type { Setup } from '../../../agent/types.ts';
import { findHooks } from '../../../agent/user-hooks.ts';
import { orUndefined } from '../../../base/errors.ts';
import { unique } from '../../../base/lists.ts';
import { foldersAbove, isWithin, realPath } from '../../../base/paths.ts';
import { shellWord } from '../../../base/shell.ts';
import type { Workspace } from '../../../model/judging/globs.ts';
import type { Copy } from '../../../system/copy/copies.ts';
import { blankEnvironment, proxyThrough } from '../../../system/process/environment.ts';
import { readText } from '../../../system/source.ts';
import type { Configuration } from './configuration.ts';
import { replaceFile } from './files.ts';
import { decidesCalls, HookNotes } from './hooks.ts';
import type { StageEntry } from './user-files.ts';

/** A mirror of the user's folders around a copy of the repository, and the command as it runs there. */
export interface Stage extends Workspace {
  /** Each of the user's paths lies at this folder followed by the path. */
  mirror: string;
  /** A folder that the agent has not been given. */
  elsewhere: string;
  standIns: string;
  /** PATH without the stand-ins. */
  path: string;
  /** The address of the scripted model. */
  url: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  hooks: HookNotes;
  /** Text with the stage's paths in place of the user's. */
  relocate(text: string): string;
  /** Text with the user's paths in place of the stage's. */
  asOriginal(text: string): string;
}

/** Lays the configuration out around a copy. `folder` holds our own files, and `grant` gives further access. */
export function buildStage(
  configuration: Configuration,
  copy: Copy,
  folder: string,
  url: string,
  grant?: (home: string) => Setup,
): Stage {
  const { user, files } = configuration;
  const { build, rehearsing, original } = user;
  const { adapter, version } = build;
  const mirror = copy.folder;
  const [cwd, home] = [mirror + original.cwd, mirror + resolve(homeOf(user.env))];
  const [temp, standIns, elsewhere] = [join(folder, 'tmp'), join(folder, 'bin'), join(folder, 'elsewhere')];
  const hooks = new HookNotes(join(folder, 'hooks'));
  const relocate = (text: string) => files.paths.intoStage(text, mirror);
  const print = printerFor(configuration, relocate, hooks, standIns);

  for (const [path, entry] of [...files.entries].sort(([a], [b]) => a.length - b.length))
    placeEntry(mirror, path, entry, print);
  for (const needed of [cwd, home, temp, standIns, elsewhere]) mkdirSync(needed, { recursive: true });
  const placeOf = linkUsualPlaces(configuration, mirror, home);
  // An agent may look for a `.env` in every folder above, and this one ends the search inside the stage.
  if (!existsSync(join(mirror, '.env'))) replaceFile(join(mirror, '.env'), '');

  const [flags, rest] = splitAtDashes(
    changeFlags(configuration.args.map(print), adapter.outputFlags ?? [], () => join(temp, 'output')),
  );
  const variables = Object.fromEntries(Object.entries(configuration.env).map(([name, held]) => [name, print(held)]));
  const connection = { url, home, retries: 0, version, flags, env: variables };
  const places = { original, copy: { root: copy.root, mainRoot: copy.mainRoot, cwd } };
  const setups = [
    (user.isArm && adapter.trust?.({ ...places, env: user.env, flags, version })) || {},
    grant?.(home) ?? {},
    (rehearsing.connect ?? adapter.script.connect)(connection),
  ];
  for (const [name, text] of setups.flatMap((setup) => Object.entries(setup.files ?? {})))
    for (const path of placeOf(name)) addFile(path, text, mirror);

  const path = searchPath(`${user.env.PATH ?? ''}:${blankEnvironment(home).PATH}`, configuration, mirror);
  // A login shell sets PATH anew, and reads these afterwards.
  for (const name of ['.profile', '.bash_profile', '.zprofile'])
    replaceFile(join(home, name), `export PATH=${shellWord(`${standIns}:${path}`)}\n`);
  const { LANG, ...blank } = blankEnvironment(home, temp);
  const env = {
    LANG,
    ...variables,
    ...blank,
    ...proxyThrough(url),
    PATH: `${standIns}:${path}`,
    PYTHONDONTWRITEBYTECODE: '1',
  };

  return {
    ...{ root: copy.root, cwd, mirror, elsewhere, standIns, path, url, hooks, relocate },
    args: [...flags, ...setups.flatMap(({ args = [] }) => args.map(print)), ...rest],
    env: setups.reduce(withSetup, env),
    asOriginal: (text) => HookNotes.unwrap(text).replaceAll(mirror, '').replaceAll(folder, '…'),
  };
}

/** Programs are run where they are installed, but for the repository's own and the scripts that hooks run. */
function searchPath(path: string, { files }: Configuration, mirror: string) {
  const folders = unique(path.split(':')).filter(Boolean);
  const inStage = (folder: string) => {
    if (files.places.isInCopy(realPath(folder)) && folder.startsWith('/')) return [mirror + realPath(folder)];
    return files.entries.has(folder) && files.paths.has(folder) ? [mirror + folder, folder] : [folder];
  };
  return folders.flatMap(inStage).join(':');
}

/** Gives the function that turns a part of the configuration into its text for one stage. */
function printerFor(
  configuration: Configuration,
  relocate: (text: string) => string,
  notes: HookNotes,
  standIns: string,
) {
  const { user, files } = configuration;
  const { relativeRules, approvalOf } = user.rehearsing;
  const move = (text: string) => (relativeRules?.test(text) ? text : relocate(text));
  const moveAll = (settings: unknown) =>
    changeValues(settings, (value) => (typeof value === 'string' ? move(value) : value), move);

  // A hook's approval is tied to the hook's command, and the stage changes that command.
  const saved = new Set(files.settings.flatMap((settings) => [...valuesIn(settings.value)].map(({ value }) => value)));
  const replaced = new Map<unknown, unknown>();
  for (const hook of files.settings.flatMap(findHooks)) {
    const approval = approvalOf?.(hook, user.args);
    if (approval && !saved.has(approval)) continue;
    const handler = decidesCalls(hook) ? notes.watch(hook) : hook.handler;
    replaced.set(hook.handler, handler);
    const moved = moveAll(handler);
    if (approval && isTable(moved)) replaced.set(approval, approvalOf?.({ ...hook, handler: moved }, user.args));
  }
  const renew = (text: string) =>
    [...replaced].reduce(
      (rest, [old, now]) => (typeof old === 'string' ? rest.replaceAll(old, String(now)) : rest),
      text,
    );
  const replace = (value: unknown, path: string[]) =>
    path.at(-1) === 'PATH' && typeof value === 'string' ? `${standIns}:${value}` : (replaced.get(value) ?? value);
  return (held: string | Settings) =>
    typeof held === 'string' ? renew(move(held)) : held.print(moveAll(changeValues(held.value, replace)));
}

function placeEntry(mirror: string, original: string, entry: StageEntry, print: (held: string | Settings) => string) {
  const path = mirror + original;
  // What lies behind a link to an installation is the user's own.
  if (!isWithin(realPath(dirname(path)), mirror)) return;
  const held = lstatSync(path, { throwIfNoEntry: false });
  if (entry.kind === 'file') {
    const content = Buffer.isBuffer(entry.content) ? entry.content : print(entry.content);
    if (!held?.isFile() || readText(path) !== content) replaceFile(path, content, entry.mode);
    return;
  }
  if (entry.kind === 'folder' && held?.isDirectory()) return;
  // Copying the repository also copied the targets of its links, with nothing left out.
  const brought = held?.isSymbolicLink() && entry.kind === 'link' ? realPath(path) : path;
  if (isWithin(brought, mirror) && !existsSync(brought.slice(mirror.length)))
    rmSync(brought, { recursive: true, force: true });
  rmSync(path, { recursive: true, force: true });
  mkdirSync(entry.kind === 'folder' ? path : dirname(path), { recursive: true });
  if (entry.kind === 'link') symlinkSync(mirror + entry.target, path);
  if (entry.kind === 'program') symlinkSync(entry.target, path);
}

/**
 * A variable may have moved the agent's settings, so their usual place in the home leads to them too. Gives the
 * function that says where a file goes that the adapter names by its usual place.
 */
function linkUsualPlaces({ user }: Configuration, mirror: string, home: string) {
  const moved = Object.entries(user.rehearsing.userSettings(user.env)).map(([place, path]) => ({
    usual: join(home, place),
    real: mirror + resolve(user.original.cwd, path),
  }));
  for (const { usual, real } of moved) {
    if (existsSync(usual) || !existsSync(real) || isWithin(usual, real)) continue;
    mkdirSync(dirname(usual), { recursive: true });
    orUndefined(() => symlinkSync(real, usual));
  }
  return (name: string) => {
    const path = join(home, name);
    const others = moved.flatMap(({ usual, real }) => (isWithin(path, usual) ? join(real, relative(usual, path)) : []));
    return unique([path, ...others].map(realPath));
  };
}

/** Where the user has a settings file of the same name, ours is laid over it. */
function addFile(path: string, text: string, mirror: string) {
  if (!foldersAbove(path).includes(mirror)) return;
  const heldText = existsSync(path) ? readText(path) : '';
  const [held, added] = [heldText, text].map((content) => parseFile(content, path));
  if (heldText.trim() && !held) return;
  replaceFile(path, held && added ? held.print(merge(Object(held.value), Object(added.value))) : text);
}
