import { resolve } from 'node:path';
import { realPath } from '../../base/paths.ts';
import { effectsOf } from '../../model/judging/commands/effects.ts';
import type { PackageScript } from '../../system/scripts.ts';
import { expand, variablesAfter } from './variables.ts';

/** The real paths that a shell line and its scripts write by name, as with `>`, `tee` or `cp`. */
export function findNamedWrites(line: string, scripts: PackageScript[], cwd: string, env: NodeJS.ProcessEnv): string[] {
  const lines = [line, ...scripts.flatMap(shellLinesIn)];
  const variables = variablesAfter(lines, cwd, env);
  const written = [
    ...lines.flatMap((each) => effectsOf(each)).flatMap(({ writes, git }) => (git ? [] : writes)),
    ...scripts.filter(({ isProgram }) => isProgram).flatMap(filesWrittenBy),
  ];
  return written.map((path) => realPath(resolve(cwd, expand(path, variables))));
}

/** A program in another language can only hand the shell a line that stands in one of its strings. */
const shellLinesIn = ({ text, isProgram }: PackageScript) =>
  isProgram
    ? [...text.matchAll(/(["'`])(.*?)\1/g)].flatMap(([, , line = '']) => (/>|tee /.test(line) ? line : []))
    : [text];

/** The files that a JavaScript or Python program opens for writing, where it spells out their names. */
const filesWrittenBy = ({ text }: PackageScript) =>
  [...text.matchAll(/\b(\w+)\(\s*["'`]([^"'`\n]+)["'`](\s*,\s*["'][wa]|\)\.write_)?/g)].flatMap(
    ([, call = '', path = '', mode]) =>
      /^(?:writeFile|appendFile|createWriteStream)/.test(call) || (/^(?:open|Path)$/.test(call) && mode) ? path : [],
  );
