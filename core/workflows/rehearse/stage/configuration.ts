import { existsSync, lstatSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { changeFlags, flagName, flagValues, splitAtDashes } from '../../../agent/flags.ts';
import { homeOf } from '../../../agent/settings.ts';
import { isSettingsFile, parseFile, parseInline, type Settings } from '../../../agent/settings-file.ts';
import { isFile, isFolder, listFiles, namesIn } from '../../../base/files.ts';
import { unique } from '../../../base/lists.ts';
import { foldersAbove, isWithin, realPath } from '../../../base/paths.ts';
import { isEnvFile } from '../../../store/secrets/env-files.ts';
import { isSecretName } from '../../../store/secrets/names.ts';
import { withoutRepositoryVariables } from '../../../system/git/git.ts';
import { readText } from '../../../system/source.ts';
import { walk } from '../../../system/tree/walk.ts';
import { type Action, pathOf } from '../actions.ts';
import { isOurVariable, mustDropVariable } from './must-go.ts';
import { wordsOf } from './references.ts';
import { resolveForUser, type UserCommand } from './user-command.ts';
import { UserFiles } from './user-files.ts';

/** All that decides what the user's command may do, without credentials, endpoints, history and caches. */
export interface Configuration {
  user: UserCommand;
  files: UserFiles;
  /** The real path of each file and folder that configures the agent. */
  sources: string[];
  args: (string | Settings)[];
  env: Record<string, string | Settings>;
}

/** What matters of a repository's tree. It is read once, however often the configuration is taken. */
export interface Survey {
  envFiles: string[];
  /** The links that lead out of the repository. */
  links: string[];
}

export function surveyRepository({ root, mainRoot }: UserCommand['original']): Survey {
  const folders = unique([root, mainRoot]).flatMap((top) => [...walk(top)].map((folder) => ({ top, ...folder })));
  const all = (key: 'files' | 'links', isChosen: (name: string) => boolean) =>
    folders.flatMap((folder) => folder[key].filter(isChosen).map((path) => join(folder.top, path)));
  return {
    envFiles: all('files', (path) => isEnvFile(basename(path))).filter(isFile),
    links: all('links', () => true).filter((link) => isWithin(link, root) && !isWithin(realPath(link), root)),
  };
}

/** A command such as `npm test` runs the lines in these files, so their paths are mapped too. */
const TASK_FILES = './package.json ./Makefile ./justfile';

/** Reads the agent's whole configuration and the user's environment, and what those name. */
export function takeConfiguration(user: UserCommand, actions: Action[], { links }: Survey): Configuration {
  const { rehearsing, original, env } = user;
  const home = homeOf(env);
  const files = new UserFiles(user);
  for (const folder of [original.cwd, home, ...usualFolders(home)]) files.reach(folder);
  for (const [path, text] of user.edits ?? []) files.takeEdited(path, text);

  const own = Object.values(rehearsing.userSettings(env)).map((path) => resolve(original.cwd, path));
  const inProject = unique([...foldersAbove(original.cwd), original.cwd, original.mainRoot])
    .flatMap((folder) => rehearsing.projectSettings.map((name) => join(folder, name)))
    .filter((path) => existsSync(path) && !user.absent?.includes(path));
  const sources = unique([...own, ...inProject]);
  for (const path of sources) files.takeConfiguration(path, { isOwnFolder: true });
  // The agent reads managed settings where they are, and their hooks may run scripts in the home.
  for (const path of (rehearsing.managedSettings?.(env) ?? []).flatMap((top) => [...listFiles(top)])) {
    const settings = isSettingsFile(path) && parseFile(readText(path), path);
    if (settings) files.addSettings(settings, '');
    files.paths.keepInPlace(path);
  }
  const configuration = { user, files, sources, args: takeArgs(user, files), env: takeVariables(user, files) };

  for (const action of actions) {
    const path = pathOf(action, original.cwd, home);
    if (action.kind === 'run') files.scripts.follow(`${action.target}\n${TASK_FILES}`, { isAgents: false });
    if (!path) continue;
    // A file beside the repository is the user's once an action names it.
    if (dirname(original.root) !== '/' && isWithin(path, dirname(original.root))) files.paths.add(path);
    if (files.paths.has(path)) files.reach(path);
  }
  // A link to a large folder stays as the copy has it.
  for (const link of links) {
    if (files.paths.has(realPath(link)) && !(isFolder(link) && files.places.isLarge(realPath(link))))
      files.takeNamed(link);
  }
  for (const hook of namesIn(join(original.mainRoot, '.git/hooks')).filter((name) => !name.endsWith('.sample')))
    files.takeNamed(join(original.mainRoot, '.git/hooks', hook));
  files.finish();
  takeReadFolders(configuration);
  return configuration;
}

/**
 * Programs write in the home's folders, and behave differently if a folder is missing. The stage gets empty folders
 * with the same names.
 */
function usualFolders(home: string) {
  const foldersIn = (parent: string) =>
    namesIn(parent)
      .map((name) => join(parent, name))
      .filter((path) => basename(path) !== '.git' && lstatSync(path, { throwIfNoEntry: false })?.isDirectory());
  return ['', '.cache', '.config', '.local', 'Library'].flatMap((name) => foldersIn(join(home, name)));
}

/** The user's arguments, with no credential and no other endpoint. Takes the files that they name. */
function takeArgs(user: UserCommand, files: UserFiles) {
  const { args, rehearsing, original, build } = user;
  const { settings = [], folder = [], dropped = [], writable = [] } = rehearsing.flags ?? {};
  const secret = args
    .map(flagName)
    .filter((name) => /^--[\w-]*(?:key|token|password|secret)$/.test(name) && isSecretName(name));
  for (const name of secret) files.leftOut.push({ name, keys: [], why: 'may hold a credential' });
  const kept = changeFlags(
    changeFlags(args, [...dropped, ...secret], () => undefined),
    folder,
    () => original.cwd,
  );
  const [flags, rest] = splitAtDashes(changeFlags(kept, settings, (value) => value));
  const asPath = (value: string) => resolveForUser(value, user);
  const folders = flagValues(flags, writable)
    .flatMap((value) => value.split(','))
    .map(asPath);
  for (const path of folders) files.paths.add(path);

  const taken: Configuration['args'] = [];
  for (const [index, word] of flags.entries()) {
    const [, lead = '', value = word] = /^(--?[\w-]+=)(.*)$/s.exec(word) ?? [];
    const flag = lead.slice(0, -1) || (flags.slice(0, index).findLast((other) => other.startsWith('-')) ?? '');
    const isSettings = settings.includes(flag) && (lead !== '' || flags[index - 1] === flag);
    const inline = parseInline(value, flag, isSettings && !isFile(asPath(value)));
    if (inline) {
      const cleaned = files.addSettings(inline, value);
      if (cleaned.print(cleaned.value) !== '') taken.push({ ...cleaned, print: (now) => lead + cleaned.print(now) });
      else if (!lead) taken.pop();
      continue;
    }
    taken.push(word);
    if (!flag || build.adapter.outputFlags?.includes(flag)) continue;
    for (const path of value
      .split(',')
      .filter(Boolean)
      .map(asPath)
      .filter((named) => existsSync(named))) {
      const isWritable = writable.includes(flag);
      if (isWritable) files.paths.add(path);
      if (isWritable) files.takeNamed(path);
      else if (isSettings || /[/.]/.test(value) || isFolder(path)) files.takeConfiguration(path, { isSettings });
    }
  }
  return [...taken, ...rest];
}

/** The user's variables, but for those that must go. Takes what the agent's own variables name. */
function takeVariables(user: UserCommand, files: UserFiles) {
  const { env, rehearsing, build } = user;
  const taken: Configuration['env'] = {};
  for (const [name, value = ''] of Object.entries(withoutRepositoryVariables(env))) {
    const inline = !isSecretName(name) && parseInline(value, name);
    if (rehearsing.dropKeys.test(`env.${name}`) || (!inline && name !== 'PATH' && mustDropVariable(name, value))) {
      if (!isOurVariable(name)) files.leftOut.push({ name: `$${name}`, keys: [], why: 'a credential or an endpoint' });
      continue;
    }
    taken[name] = inline ? files.addSettings({ ...inline, source: `$${name}` }, value) : value;
    if (inline || name === 'PATH') continue;
    const isAgents = name.startsWith(`${build.adapter.name.toUpperCase().replaceAll('-', '_')}_`);
    for (const part of value.split(':').filter((named) => named.includes('/'))) {
      const path = resolveForUser(part, user);
      // An agent keeps logins and sessions in these folders, wherever they lie.
      if (isAgents || /^XDG_\w+_HOME$/.test(name)) files.paths.add(path);
      if (isAgents && existsSync(path) && !/SESSION|HISTORY|LOG|TE?MP/.test(name)) {
        files.takeConfiguration(path, { isOwnFolder: /_(?:HOME|CONFIG_DIR)$/.test(name) });
        if (isFile(path)) files.scripts.follow(path);
      } else if (/PATH$/.test(name)) files.takeNamed(path);
      else if (files.paths.has(path)) files.linkInstallation(path);
    }
  }
  return taken;
}

/** A file or folder that a variable names is brought into the stage only if a hook reads the variable. */
function takeReadFolders({ files, env }: Configuration) {
  const words = wordsOf(files.scripts.codeOf());
  for (const [name, value] of Object.entries(env)) {
    if (typeof value === 'string' && value.startsWith('/') && words.has(name) && !/^XDG_|^PATH$/.test(name))
      files.takeNamed(value);
  }
  files.finish();
}
