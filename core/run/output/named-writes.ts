import { resolve } from 'node:path';
import { withoutLaunchers } from '../../base/launchers.ts';
import { realPath } from '../../base/paths.ts';
import { assignmentsAmong, inlineScript, parseShell, valuesOf } from '../../base/shell.ts';
import { effectsOf } from '../../model/judging/commands/effects.ts';
import type { PackageScript } from '../../system/scripts.ts';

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

/** A word with the value of each variable in its place. */
export const expand = (word: string, variables: NodeJS.ProcessEnv): string =>
  word.replace(
    /\$(\w+)|\$\{(\w+)(?::?[-=]([^}]*))?\}/g,
    (_variable, plain?: string, braced?: string, fallback = '') =>
      variables[plain ?? braced ?? ''] || expand(fallback, variables),
  );

/** The environment once these shell lines have set their variables. */
export function variablesAfter(lines: string[], cwd: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const variables: NodeJS.ProcessEnv = { ...env, PWD: cwd };
  for (const [name, value] of lines.flatMap(assignmentsIn)) variables[name] = expand(value, variables);
  return variables;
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

/** The variables that a shell line sets, also with `export` or `env`, and within `sh -c`. */
function assignmentsIn(line: string): [name: string, value: string][] {
  return parseShell(line).commands.flatMap(({ variables, words }) => {
    const values = valuesOf(words);
    const command = withoutLaunchers(values);
    const declared = /^(?:export|local|readonly|declare)$/.test(command[0] ?? '')
      ? values
      : values.slice(0, -command.length);
    const own = assignmentsAmong([...variables.map(({ name, value }) => `${name}=${value.value}`), ...declared]);
    const script = inlineScript(command);
    return script === undefined ? own : [...own, ...assignmentsIn(script)];
  });
}
