import { withoutLaunchers } from '../../base/launchers.ts';
import { assignmentsAmong, inlineScript, parseShell, valuesOf } from '../../base/shell.ts';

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
