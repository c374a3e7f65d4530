import { existsSync, mkdirSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { changeFlags, flagName } from '../../../agent/flags.ts';
import { isWithin } from '../../../base/paths.ts';
import { isSecretName } from '../../../store/secrets/names.ts';
import type { Copy } from '../../../system/copy/copies.ts';
import { withoutRepositoryVariables } from '../../../system/git/git.ts';
import { readText } from '../../../system/source.ts';
import { type Cleaning, cleanAssignment, cleanText, isDropped } from './clean-settings.ts';
import { replaceLinksWithCopies } from './copy-settings.ts';
import { replaceFile } from './files.ts';
import type { UserCommand } from './stage.ts';

/** The user's arguments, with no credential, no other endpoint, and no path that leads out of the stage. */
export function cleanArgs(subject: UserCommand, copy: Copy, cleaning: Cleaning, cwd: string, temp: string) {
  const { settings = [], folder = [], dropped = [], writable = [] } = subject.rehearsing.flags ?? {};
  const secret = subject.args
    .map(flagName)
    .filter((name) => /^--[\w-]*(?:key|token|password|secret)$/.test(name) && isSecretName(name));
  let count = 0;
  const cleanSettings = (value: string) => {
    const file = resolve(subject.original.cwd, value);
    if (value.trimStart().startsWith('{')) return cleanText(value, '.json', cleaning);
    if (!existsSync(file) || !statSync(file).isFile())
      return value.includes('=') ? cleanAssignment(value, cleaning) : value;
    const place = isWithin(file, copy.original) ? copy.relocate(file) : join(temp, `settings-${count++}.json`);
    if (isWithin(place, copy.root)) replaceLinksWithCopies(place, copy.root);
    replaceFile(place, cleanText(readText(file), file, cleaning));
    return place;
  };
  const openFolder = (value: string) => {
    const moved = resolve(cwd, cleaning.relocate(value));
    if ([copy.root, temp].some((own) => isWithin(moved, dirname(own)))) mkdirSync(moved, { recursive: true });
    return moved;
  };
  const changes: [string[], (value: string) => string | undefined][] = [
    [[...dropped, ...secret], () => undefined],
    [folder, () => cwd],
    [subject.build.adapter.outputFlags ?? [], () => join(temp, 'output')],
    [settings, cleanSettings],
    [writable, openFolder],
  ];
  const args = changes.reduce((words, [names, change]) => changeFlags(words, names, change), [...subject.args]);
  // What another flag names in the home, such as a plug-in or a policy, is read where it is.
  const isThere = (word: string) => [word, word.replace(/^[^=]*=/, '')].some((path) => existsSync(path));
  return args.map((word) => (isThere(word) || word.includes('{') ? copy.relocate(word) : cleaning.relocate(word)));
}

// Only variables that are known to be needed are passed on, since a credential may go by any name.
const plainVariables =
  /^(?:USER|LOGNAME|SHELL|TERM|TZ|LANG|LC_\w+|CI|GITHUB_ACTIONS|NODE_ENV|NODE_PATH|PYTHONPATH|VIRTUAL_ENV|JAVA_HOME|GOROOT)$/;

/** The user's variables that reach the agent. `commands` are those of the hooks, which get the ones that they name. */
export function cleanVariables({ env, rehearsing }: UserCommand, commands: string[], cleaning: Cleaning) {
  const named = [...commands.join('\n').matchAll(/\$\{?(\w+)/g)].map(([, name]) => name);
  const isPassed = (name: string) =>
    plainVariables.test(name) || [...named, ...(rehearsing.variables ?? [])].includes(name);
  const entries = Object.entries(withoutRepositoryVariables(env)).filter(([name]) => isPassed(name));
  return Object.fromEntries(
    entries.flatMap(([name, value = '']) => {
      if (value.trimStart().startsWith('{')) return [[name, cleanText(value, '.json', cleaning)]];
      return isDropped(['env', name], value, { dropKeys: cleaning.dropKeys }) ? [] : [[name, cleaning.relocate(value)]];
    }),
  );
}
