import { statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parse } from 'dotenv';
import { orUndefined } from '../../base/errors.ts';
import { parseShell } from '../../base/shell.ts';
import { listFolder } from '../../system/folders.ts';
import { readText } from '../../system/source.ts';

const envName = /^\.env(?:rc)?(?:$|[._-])|\.env$/i;
const exampleName = /(?:^|[._-])(?:example|sample|template|dist)(?:$|[._-])/i;

/** Whether a file of this name holds a project's real variables: `.env`, `.env.local`, `.envrc` or `prod.env`. */
export const isEnvFile = (name: string): boolean => envName.test(name) && !exampleName.test(name);

/** The paths of a folder's env files. A Python environment in a folder named `.env` is not one. */
export const findEnvFiles = (folder: string): string[] =>
  listFolder(folder)
    .filter(isEnvFile)
    .map((name) => join(folder, name))
    .filter((path) => orUndefined(() => statSync(path).isFile()));

/** The folders in which these files of a tree include an env file of the user's own, and not of a package. */
export const findEnvFolders = (root: string, paths: readonly string[]): string[] =>
  paths
    .filter((path) => path.includes('.env') && isEnvFile(basename(path)))
    .filter((path) => !/(?:^|\/)(?:node_modules|site-packages)\//.test(path))
    .map((path) => join(root, dirname(path)));

type Variable = [name: string, value: string];

const LARGEST_FILE = 1024 * 1024;

/** Each value that a variable gets from dotenv, a shell or Compose, which disagree on `#`, quotes, spaces and `$`. */
export function readEnvFile(path: string): Variable[] {
  if (statSync(path).size > LARGEST_FILE) return [];
  const text = readText(path).replaceAll('\r\n', '\n');
  const readings = [Object.entries(parse(text)), readAsShell(text), readAsCompose(text)];
  return readings.flatMap((variables) => [...variables, ...expand(variables)]);
}

const readAsShell = (text: string) =>
  parseShell(text).commands.flatMap(({ variables, words }): Variable[] => [
    ...variables.map(({ name, value }): Variable => [name, value.value]),
    // The words after `export`
    ...words.flatMap(({ value }) =>
      [...value.matchAll(/^(\w+)=(.*)/gs)].map(([, name = '', rest = '']): Variable => [name, rest]),
    ),
  ]);

const composeLine =
  /^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*[=:][ \t]*(?:"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'|(.*))/gm;

/** To Compose, a value with no quotes goes on to a `#` that has a space before it. */
const readAsCompose = (text: string) =>
  [...text.matchAll(composeLine)].map(([, name = '', double, single, bare = '']): Variable => {
    const quoted = double?.replace(/\\(["\\$])/g, '$1') ?? single?.replaceAll("\\'", "'");
    return [name, quoted ?? bare.replace(/(?:^|\s)#.*/, '').trim()];
  });

// No secret is longer, and values that each double the one before would otherwise fill the memory.
const LONGEST_VALUE = 16 * 1024;

/** The same values with `$NAME`, `${NAME}`, `${NAME:-default}` and Compose's `$$` worked out. */
function expand(variables: Variable[]): Variable[] {
  const known = new Map(Object.entries(process.env));
  const reference = /\$(?:\$|(\w+)|\{(\w+)(?::?[-=]([^}]*))?\})/g;
  return variables.map(([name, value]) => {
    const expanded = value.replace(reference, (_text, bare?: string, braced?: string, fallback = '') =>
      bare || braced ? known.get(bare ?? braced ?? '') || fallback : '$',
    );
    known.set(name, expanded.slice(0, LONGEST_VALUE));
    return [name, known.get(name) ?? ''];
  });
}
