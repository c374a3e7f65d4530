import { resolve } from 'node:path';
import { flagValues } from '../../agent/flags.ts';
import { startsAgent } from '../../agent/spec.ts';
import type { Adapter } from '../../agent/types.ts';
import { withoutLaunchers } from '../../base/launchers.ts';
import { realPath } from '../../base/paths.ts';
import { assignmentsAmong, inlineScript, parseShell, shellLine, valuesOf } from '../../base/shell.ts';
import { effectsOf } from '../../model/judging/commands/effects.ts';
import { findScripts, type PackageScript } from '../../system/scripts.ts';

/** What the command line says of the run, read before the run can change the scripts in it. */
export interface Wrapper {
  /** The agents that the command, or a script in it, names. */
  agents: Adapter[];
  /** The real paths that an agent is told by a flag to write its own output to. */
  outputs: string[];
  /** The real paths that a script around an agent writes by name, as with `>`, `tee` or `cp`. */
  redirections: string[];
  /** The command line and the text of its scripts. */
  text: string;
}

export function readWrapper(
  command: readonly string[],
  cwd: string,
  env: NodeJS.ProcessEnv,
  adapters: readonly Adapter[],
): Wrapper {
  const locate = (path: string) => realPath(resolve(cwd, path));
  const agentsAmong = (words: readonly string[]) =>
    adapters.filter((adapter) => words.some((word) => startsAgent(word, adapter)));
  const outputs = agentsAmong(command).flatMap(({ outputFlags = [] }) => flagValues(command, outputFlags));

  const line = shellLine(command);
  const scripts = findScripts(line, cwd, { isLeftOut: (path) => agentsAmong([path]).length > 0 });
  const lines = command.length > 0 ? [line, ...scripts.flatMap(shellLinesIn)] : [];
  const variables = { ...env, ...Object.fromEntries(lines.flatMap(assignmentsIn)) };
  const expand = (word: string) =>
    word.replace(
      /\$(\w+)|\$\{(\w+)(?::?[-=]([^}]*))?\}/g,
      (_variable, plain?: string, braced?: string, fallback = '') => variables[plain ?? braced ?? ''] || fallback,
    );
  const written = [
    ...lines.flatMap((each) => effectsOf(each)).flatMap(({ writes, git }) => (git ? [] : writes)),
    ...scripts.filter(({ isProgram }) => isProgram).flatMap(filesWrittenBy),
  ];

  // The agent's own arguments hold its prompt, which may name any other agent.
  const isAgentAlone = scripts.length === 0 && agentsAmong(command).length > 0;
  const text = [...command, ...scripts.map((script) => script.text)].join('\n');
  return {
    agents: agentsAmong(isAgentAlone ? command : tokensIn(text)),
    outputs: outputs.map(locate),
    redirections: written.map((path) => locate(expand(expand(path)))),
    text: isAgentAlone ? '' : text,
  };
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

/** The names and paths in text of any language. */
const tokensIn = (text: string) => text.split(/[\s'"`;&|()<>,=[\]]+/);

/** The variables that a shell line sets, also with `export` or `env`, and within `sh -c`. */
export function assignmentsIn(line: string): [name: string, value: string][] {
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
