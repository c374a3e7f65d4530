import { resolve } from 'node:path';
import { flagValues } from '../../agent/flags.ts';
import { startsAgent } from '../../agent/spec.ts';
import type { Adapter } from '../../agent/types.ts';
import { realPath } from '../../base/paths.ts';
import { shellLine } from '../../base/shell.ts';
import { findScripts, wordsOf } from '../../system/scripts.ts';

/** What the command line says of the run, read before the run can change the scripts in it. */
export interface Wrapper {
  /** The agents that the command, or a script in it, starts. */
  agents: Adapter[];
  /** The real paths that an agent is told by a flag to write its own output to. */
  outputs: string[];
  /** The real paths that a script around an agent writes to with `>` or `tee`. */
  redirections: string[];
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
  const direct = agentsAmong(command);
  const outputs = direct.flatMap(({ outputFlags = [] }) => flagValues(command, outputFlags)).map(locate);
  if (direct.length > 0) return { agents: direct, outputs, redirections: [] };

  const scripts = findScripts(shellLine(command), cwd, { isLeftOut: (path) => agentsAmong([path]).length > 0 });
  const text = [...command, ...scripts.map((script) => script.text)].join('\n');
  const variables = {
    ...env,
    ...Object.fromEntries([...text.matchAll(/\b(\w+)=["']?([^\s"';]+)/g)].map(([, name, value]) => [name, value])),
  };
  const expand = (word: string) => word.replace(/\$\{?(\w+)\}?/g, (_variable, name: string) => variables[name] ?? '');
  const targets = [...text.matchAll(/(?:(?<![-=])>|\btee\s(?:\s*-\w+)*)\s*([^\s;&|()<>]+)/g)];
  const redirections = targets.map(([, word = '']) => locate(expand(expand(word.replace(/["']/g, '')))));
  return { agents: agentsAmong(wordsOf(text)), outputs, redirections };
}
