import { resolve } from 'node:path';
import { flagValues } from '../../agent/flags.ts';
import { startsAgent } from '../../agent/spec.ts';
import type { Adapter } from '../../agent/types.ts';
import { realPath } from '../../base/paths.ts';
import { shellLine } from '../../base/shell.ts';
import { findScripts } from '../../system/scripts.ts';
import { findNamedWrites } from './named-writes.ts';

/** What the command line says of the run, read before the run can change the scripts in it. */
export interface Wrapper {
  /** The agents that the command, or a script in it, names. */
  agents: Adapter[];
  /** The real paths that an agent is told by a flag to write its own output to. */
  outputs: string[];
  /** The real paths that a script around an agent writes by name, as with `>`, `tee` or `cp`. */
  redirections: string[];
  /** The command line, and each of its scripts that is shell. */
  shellTexts: string[];
  /** The command line and the text of its scripts. */
  text: string;
}

export function readWrapper(
  command: readonly string[],
  cwd: string,
  env: NodeJS.ProcessEnv,
  adapters: readonly Adapter[],
): Wrapper {
  const agentsAmong = (words: readonly string[]) =>
    adapters.filter((adapter) => words.some((word) => startsAgent(word, adapter)));
  const outputs = agentsAmong(command).flatMap(({ outputFlags = [] }) => flagValues(command, outputFlags));

  const line = shellLine(command);
  const scripts = findScripts(line, cwd, { isLeftOut: (path) => agentsAmong([path]).length > 0 });

  // The agent's own arguments hold its prompt, which may name any other agent.
  const isAgentAlone = scripts.length === 0 && agentsAmong(command).length > 0;
  const text = [...command, ...scripts.map((script) => script.text)].join('\n');
  return {
    agents: agentsAmong(isAgentAlone ? command : tokensIn(text)),
    outputs: outputs.map((path) => realPath(resolve(cwd, path))),
    redirections: findNamedWrites(line, scripts, cwd, env),
    shellTexts: [line, ...scripts.flatMap((script) => (script.isProgram ? [] : script.text))],
    text: isAgentAlone ? '' : text,
  };
}

/** The names and paths in text of any language. */
const tokensIn = (text: string) => text.split(/[\s'"`;&|()<>,=[\]]+/);
