import { statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import * as z from 'zod';
import { orUndefined } from '../base/errors.ts';
import { isFolder } from '../base/files.ts';
import { parseJson } from '../base/json.ts';
import { withoutLaunchers } from '../base/launchers.ts';
import { unique } from '../base/lists.ts';
import { inlineScript, parseShell, valuesOf, withoutFlagName } from '../base/shell.ts';
import { decodeText, readPart } from './source.ts';

/** Text that a command line runs: a whole file, or one named script within a package.json or Makefile. */
export interface PackageScript {
  path: string;
  name?: string;
  text: string;
  /** The words that call it, without launchers. */
  calledBy?: string;
  /** The file is given to `node`, `python` or the like, and so may be the product rather than a script. */
  isProgram?: boolean;
}

const LONGEST_SCRIPT = 256 * 1024;
const manifestSchema = z.object({ scripts: z.record(z.string(), z.string()) });

const makefiles = ['GNUmakefile', 'Makefile', 'makefile'];
const justfiles = ['justfile', 'Justfile'];
const scriptFilesOf = (runner: string) =>
  /^(?:npm|pnpm|yarn|bun|turbo|lerna|run-[sp]|npm-run-all)$/.test(runner)
    ? ['package.json']
    : runner === 'make'
      ? makefiles
      : runner === 'just'
        ? justfiles
        : [];

export const holdsNamedScripts = (path: string): boolean =>
  /(?:^|\/)(?:package\.json|(?:GNUm|[Mm])akefile|[Jj]ustfile)$/.test(path);

/** The scripts of a package.json, or the rules of a Makefile or justfile, by name. */
export function readNamedScripts(path: string): Record<string, string> {
  const text = readScript(path) ?? '';
  if (basename(path) === 'package.json') return manifestSchema.safeParse(parseJson(text)).data?.scripts ?? {};
  const rules = [...text.matchAll(/^(\w[\w./-]*)[^\n:=]*:(?!=)(.*)((?:\r?\n[\t ].*)*)/gm)];
  const variables = new Map([...text.matchAll(/^(\w+) *[:?]?= *(.*)/gm)].map(([, name, value]) => [name, value]));
  const expand = (part: string) => part.replace(/\$[({](\w+)[)}]/g, (whole, name) => variables.get(name) ?? whole);
  variables.set('MAKE', 'make');
  return Object.fromEntries(
    rules.map(([, name, needs = '', recipe]) => [name, expand(`${needs.trim() && `make ${needs}`}${recipe}`)]),
  );
}

const shell = /^(?:(?:ba|z|da|k)?sh|source|\.)$/;
const interpreter = /^(?:node|tsx|deno|bun|python[\d.]*|ruby|perl|php)$/;
const acrossPackages =
  /\b(?:turbo|lerna)\s|\b(?:p?npm|yarn|bun)\b.*\s(?:(?:--)?workspaces?|--recursive|--filter|-[rwF]|-ws)\b/;

interface Search {
  isLeftOut?(path: string): boolean;
  /** The folders of a monorepo's packages. */
  packages?: readonly string[];
}

/** The scripts that a shell line runs, and those that they run in turn, as far as their names are written out. */
export function findScripts(
  line: string,
  cwd: string,
  search: Search = {},
  found = new Map<string, PackageScript>(),
): PackageScript[] {
  const commands = commandsOf(line);
  // Any folder that the line names may be where it runs, as after `cd` or `--prefix`.
  const named = commands.flat().map((word) => resolve(cwd, withoutFlagName(word)));
  const folders = unique([cwd, ...named, ...((acrossPackages.test(line) && search.packages) || [])]).filter(isFolder);
  for (const command of commands) {
    const words = withoutLaunchers(command).filter((word) => !/^[-+]|^\w+=/.test(word));
    for (const folder of folders) {
      for (const script of [...findFile(words, folder), ...findNamed(words, folder)]) {
        const key = `${script.path} ${script.name}`;
        if (found.has(key) || search.isLeftOut?.(script.path)) continue;
        found.set(key, { ...script, calledBy: withoutLaunchers(command).join(' ') });
        if (!script.isProgram) findScripts(script.text, folder, search, found);
      }
    }
  }
  return [...found.values()];
}

/** A recipe's line may start with `@` or `-`, which the shell never sees. */
export const withoutRecipeMarks = (text: string): string => text.replace(/(?<!\\\n)^[\t ]*[@-]+/gm, '');

/** The words of each command in a line, also within `sh -c`. */
export function commandsOf(line: string): string[][] {
  return parseShell(withoutRecipeMarks(line)).commands.flatMap(({ words }) => {
    const values = valuesOf(words);
    const script = inlineScript(withoutLaunchers(values));
    return script === undefined ? [values] : commandsOf(script);
  });
}

/** The file that a command starts, by its path or by giving it to a shell or an interpreter. */
function findFile([program = '', ...args]: string[], folder: string): PackageScript[] {
  const isProgram = interpreter.test(basename(program));
  const candidates = isProgram || shell.test(basename(program)) ? args : program.includes('/') ? [program] : [];
  for (const path of candidates.map((word) => resolve(folder, word))) {
    const text = readScript(path);
    if (text !== undefined) return [{ path, text, isProgram: isProgram || text.includes('\0') }];
  }
  return [];
}

/** The scripts that a command asks npm, make or the like for. A script that is not there has no text. */
function findNamed([program = '', ...args]: string[], folder: string): PackageScript[] {
  return scriptFilesOf(basename(program)).flatMap((file) => {
    const path = join(folder, file);
    const scripts = new Map(Object.entries(readNamedScripts(path)));
    const asked =
      args.length > 0 ? args.map((word) => (word === 't' ? 'test' : word)) : [...scripts.keys()].slice(0, 1);
    return asked
      .flatMap((name) => [name, `pre${name}`, `post${name}`])
      .map((name) => ({ path, name, text: scripts.get(name) ?? '' }));
  });
}

export const readScript = (path: string) =>
  orUndefined(() => (statSync(path).isFile() ? decodeText(readPart(path, 0, LONGEST_SCRIPT)) : undefined));
