import { statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import * as z from 'zod';
import { parseJson } from '../base/json.ts';
import { decodeText, readPart } from './source.ts';

/** Text that a command line runs: a whole file, or one named script within a package.json or Makefile. */
export interface Script {
  path: string;
  name?: string;
  text: string;
  /** It is given to `node`, `python` or the like, and so may be the product rather than a script. */
  isProgram?: boolean;
}

const LONGEST_SCRIPT = 256 * 1024;
const manifestSchema = z.object({ scripts: z.record(z.string(), z.string()) });

const makefiles = ['GNUmakefile', 'Makefile', 'makefile'];
const justfiles = ['justfile', 'Justfile'];
const scriptFilesOf = (runner: string) =>
  /^(?:npm|pnpm|yarn|bun|turbo|run-[sp]|npm-run-all)$/.test(runner)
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
  return Object.fromEntries(rules.map(([, name, needs, recipe]) => [name, `make ${needs}${recipe}`]));
}

const prelude =
  /^(?:\w+=.*|[-+].*|\d\w*|!|\{|env|exec|time|timeout|nice|sudo|command|if|then|else|do|uv|poetry|run|npx)$/;
const shell = /^(?:(?:ba|z|da|k)?sh|source|\.)$/;
const interpreter = /^(?:node|tsx|deno|bun|python[\d.]*|ruby|perl|php)$/;

/** The scripts that a shell line runs, and those that they run in turn, as far as their names are written out. */
export function findScripts(line: string, cwd: string, found = new Map<string, Script>()): Script[] {
  const folders = [
    cwd,
    ...wordsOf(line)
      .map((word) => resolve(cwd, word))
      .filter(isFolder),
  ];
  const follow = (script: Script, folder: string) => {
    const key = `${script.path} ${script.name}`;
    if (found.has(key)) return;
    found.set(key, script);
    if (!script.isProgram) findScripts(script.text, folder, found);
  };

  for (const command of line.split(/[;&|()`\n]|\s-\w*c\s/)) {
    const words = wordsOf(command.replace(/^\s*[@-]/, '')).filter((word) => !prelude.test(word));
    const [first = '', second = ''] = words;
    const runner = basename(first);
    const isProgram = interpreter.test(runner);
    const names = words
      .map((word) => (word === 't' ? 'test' : word))
      .flatMap((name) => [name, `pre${name}`, `post${name}`]);
    for (const folder of new Set(folders)) {
      const path = resolve(folder, isProgram || shell.test(runner) ? second : first.includes('/') ? first : '.');
      const text = readScript(path);
      if (text !== undefined) follow({ path, text, isProgram: isProgram || text.includes('\0') }, folder);
      for (const path of scriptFilesOf(runner).map((name) => join(folder, name))) {
        const scripts = readNamedScripts(path);
        const wanted =
          runner === 'make' && words.length === 1 && found.size === 0 ? Object.keys(scripts).slice(0, 1) : names;
        for (const name of wanted)
          follow({ path, name, text: (Object.hasOwn(scripts, name) && scripts[name]) || '' }, folder);
      }
    }
  }
  return [...found.values()];
}

export const wordsOf = (text: string): string[] => text.split(/[\s'"`;&|()<>,[\]]+/).filter(Boolean);

function isFolder(path: string) {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function readScript(path: string) {
  try {
    return statSync(path).isFile() ? decodeText(readPart(path, 0, LONGEST_SCRIPT)) : undefined;
  } catch {
    return undefined;
  }
}
