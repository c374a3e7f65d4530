import { existsSync } from 'node:fs';
import { dirname, join, parse, resolve } from 'node:path';
import { isFile, namesIn } from '../../../base/files.ts';
import { unique } from '../../../base/lists.ts';
import { escapeRegExp } from '../../../base/text.ts';
import { pathsIn } from './paths.ts';

// `join(homedir(), '.guard', 'rules')` and `Path.home() / '.guard'` name paths in the home too.
const homeInCode = /(?:\bhome(?:dir)?\(\)|\benv(?:iron)?\W{1,2}HOME\b\W{0,2}?)((?:\s*[,/+]\s*["'`][^"'`\n]+["'`])+)/g;
const withDefault = /\$\{(\w+):?[-=]((?:[^{}]|\$\{\w+\})*)\}/g;
const variable = /"?\$\{?(?:process\.env\.)?(\w+)\}?(?:"(?=\/))?/g;

/** The variables that a command or a script may read. */
export const wordsOf = (text: string): Set<string> =>
  new Set(text.match(/[\w.-]+/g)?.flatMap((word) => [word, ...word.split('.')]));

/** Whether a command or a script reads the variable, as `$NAME`, `env.NAME`, `environ["NAME"]` and `getenv("NAME")` do. */
export const readsVariable = (text: string, name: string): boolean =>
  new RegExp(String.raw`(?:(?<!\\)\$\{?|(?:env|ENV|environ)(?:\.get|\.fetch)?[.[(]["']?)${escapeRegExp(name)}\b`).test(
    text,
  );

/** The absolute paths that a command or a script names, also through `~` or a variable. */
export function findAbsolutePaths(text: string, env: NodeJS.ProcessEnv, home: string): string[] {
  const variables: NodeJS.ProcessEnv = { ...env, HOME: home };
  const expanded = text
    .replace(withDefault, (_all, name: string, fallback: string) => (variables[name] ? `\${${name}}` : fallback))
    .replace(
      homeInCode,
      (_all, parts: string) => ` ${join(home, ...(parts.match(/(?<=[,/+]\s*["'`])[^"'`]+/g) ?? []))} `,
    )
    .replace(/\$\{homedir\(\)\}|\$\{os\.homedir\(\)\}|(?<![\w/])~(?=\/)/g, () => home)
    .replace(variable, (all, name: string) => {
      const value = variables[name];
      return value?.startsWith('/') ? `${all.startsWith('"') ? '"' : ''}${value}` : all;
    });
  return unique([text, expanded].flatMap(pathsIn).map(({ path }) => resolve(path)));
}

/** The files that a text names from one of these folders, also after a variable whose value we do not know. */
export function findRelativeFiles(text: string, folders: string[]): string[] {
  const names = unique(
    text.replace(/\$\{?\w+\}?"?\/|\)"?\//g, ' ').match(/(?<![\w./~-])[\w.][\w./-]*[./][\w-]+/g) ?? [],
  );
  return names
    .flatMap((name) => folders.map((folder) => resolve(folder, name)))
    .flatMap((path) => ['', '.js', '.ts', '/index.js'].map((ending) => path + ending))
    .filter(isFile);
}

/** What a script may load from its own folder: each file or folder whose name it mentions, and its packages. */
export function findMentioned(script: string, text: string): string[] {
  const words = wordsOf(text);
  const folder = dirname(script);
  const isNeeded = (name: string) => words.has(name) || (!name.startsWith('.') && words.has(parse(name).name));
  const packages = /\.[cm]?[jt]s$/.test(script) ? ['package.json', 'node_modules'] : [];
  return [...namesIn(folder).filter(isNeeded), ...packages].map((name) => join(folder, name)).filter(existsSync);
}
