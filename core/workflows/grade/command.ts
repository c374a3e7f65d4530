import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { InputError, orUndefined } from '../../base/errors.ts';
import { inlineScript, parseShell, shellWord } from '../../base/shell.ts';
import { escapeRegExp } from '../../base/text.ts';

/** The command will run in a scenario's repository, so each path in it is made absolute, from where it was typed. */
export function resolveCommand(command: readonly string[], cwd: string): string[] {
  const [program = ''] = command;
  if (program.includes('/') && !existsSync(resolve(cwd, program)))
    throw new InputError(`${resolve(cwd, program)} does not exist. Check the program's path.`);

  // `.` stands for the repository, and a plain word such as `test` is seldom a path, unless it is the script to run.
  const pathOf = (word: string, isScript = false) => {
    const stats = /^[./]*$|^\//.test(word) ? undefined : orUndefined(() => statSync(resolve(cwd, word)));
    const isPath = word.includes('/') || (stats?.isFile() && (isScript || word.includes('.')));
    return stats && isPath ? resolve(cwd, word) : undefined;
  };
  const script = inlineScript(command);
  return command.map((word, index) => {
    if (word === script) return resolveInScript(script, pathOf);
    if (index === 0) return word.includes('/') ? resolve(cwd, word) : word;
    const [, flag = '', value = word] = /^(--?[\w-]+=)(.*)/s.exec(word) ?? [];
    return flag + (pathOf(value, index === 1) ?? value);
  });
}

/** In a shell line, only the paths of the programs and of the scripts that they run are made absolute. */
function resolveInScript(script: string, pathOf: (word: string) => string | undefined) {
  const isRun = /^(?:(?:ba|z)?sh|node|python3?|ruby|\.|source)$/;
  return parseShell(script).commands.reduce((result, { words: [program, first] }) => {
    const word = (isRun.test(program?.value ?? '') ? first : program)?.value ?? '';
    const path = pathOf(word);
    const whole = new RegExp(`(?<=^|[\\s;&|(])(["']?)${escapeRegExp(word)}\\1(?=$|[\\s;&|)])`, 'g');
    return path ? result.replace(whole, () => shellWord(path)) : result;
  }, script);
}

/** Reads each `NAME`, whose value is ours, or `NAME=value`. */
export function readVariables(given: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    given.map((text) => {
      const [, name = '', value = process.env[name]] = /^([A-Za-z_]\w*)(?:=(.*))?$/s.exec(text) ?? [];
      if (!name) throw new InputError(`--env takes NAME or NAME=VALUE, not "${text}".`);
      if (value === undefined)
        throw new InputError(`--env ${name} is not set here. Set it, or give --env ${name}=VALUE.`);
      return [name, value];
    }),
  );
}
