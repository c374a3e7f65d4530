import { dirname } from 'node:path';
import { flagName, splitAtDashes } from '../agent/flags.ts';
import { isAgentCommand, startsAgent } from '../agent/spec.ts';
import type { Adapter } from '../agent/types.ts';
import { unique } from '../base/lists.ts';
import { holdsMask } from '../base/masks.ts';
import { inlineScript, parseShell, shellLine, shellWord, valuesOf } from '../base/shell.ts';
import type { Assessment } from '../model/judging/assess.ts';
import { pathsOf } from '../model/judging/signals.ts';

const PROMPT = 'You now have the access that was refused. Finish the task.';

// Commands and ids come from the agent. Only plain ones go into a line that the user may paste.
const isPlainCommand = (command: string) => /^\w[\w @%+=:./-]{0,200}$/.test(command);
const isPlainId = (id: string) => /^\w[\w.-]*$/.test(id);
const isFlag = (word: string) => /^--?[a-z]/i.test(word);

/**
 * The shell line that resumes a refused run with the access that the run lacked, and no more. Null unless we know that
 * the line keeps every limit of the first run.
 */
export function resumeCommand(
  adapter: Adapter,
  { facts, writes, workspace, tree }: Assessment,
  command: readonly string[],
): string | null {
  const { sessionId, format, refusals, version } = facts;
  if (refusals.length === 0 || !sessionId || !isPlainId(sessionId) || !format) return null;
  if (!adapter.script.features?.includes('resume')) return null;
  const launch = (options: string[]) => adapter.launch({ format, prompt: PROMPT, options, sessionId, version });

  const words = withoutShell(command);
  const start = words.findIndex((word) => startsAgent(word, adapter));
  if (!isAgentCommand(words, adapter)) return null;
  // As in `npx -p PACKAGE PROGRAM` and `npm exec PACKAGE --`.
  const first = words.findIndex((word, index) => index > start && word !== '--' && !startsAgent(word, adapter));
  const [program, given] = first === -1 ? [words, []] : [words.slice(0, first), words.slice(first)];
  const setByLaunch = launch([]).args.map((arg) => arg.replace(/=.*/s, ''));
  const flags = keepFlags(given, adapter, [...setByLaunch, ...(adapter.resumeDrops ?? [])]);
  if (!flags) return null;

  const outside = pathsOf(writes.filter(({ outside, outcome }) => outside && outcome === 'refused'));
  const refused = facts.commands.filter(({ outcome }) => outcome === 'refused');
  const { args = [], env = {} } = adapter.permissions({
    access: 'write',
    commands: unique(refused.map((entry) => entry.command).filter(isPlainCommand)),
    folders: unique(outside.map((path) => dirname(path)).filter((folder) => folder.startsWith('/'))),
    ...{ flags, scripted: false, version },
  });
  // A variable would replace the one that the run had, which is not on record and may have held its limits.
  if (Object.keys(env).length > 0) return null;
  // The run already had every flag that we would add, so it would be refused again.
  const had = given.flatMap((word) => [word, ...word.split('=')]);
  if (args.every((arg) => had.includes(arg))) return null;

  const resumed = launch([...args, ...flags]);
  const line = shellLine([...program, ...resumed.args]);
  if (holdsMask(line)) return null;
  return [
    ...(tree && workspace ? [`cd ${shellWord(workspace.cwd)} &&`] : []),
    ...(resumed.stdin ? [`echo ${shellWord(resumed.stdin)} |`] : []),
    line,
  ].join(' ');
}

/**
 * A command with its `sh -c` taken away. The result is empty if the script does more than pipe text through the agent.
 */
function withoutShell(command: readonly string[]): string[] {
  const scripts = command.map((_word, index) => inlineScript(command.slice(index)));
  const shell = scripts.findIndex((script) => script !== undefined);
  if (shell === -1) return [...command];
  const { commands, isValid } = parseShell(scripts[shell] ?? '');
  const [agent, ...others] = commands.filter(({ words }) => !/^(?:echo|printf|cat|tee)$/.test(words[0]?.value ?? ''));
  if (!agent || others.length > 0 || !isValid) return [];
  // What the shell would expand is not on record.
  if (![...agent.words, ...agent.variables.map(({ value }) => value)].every(({ isLiteral }) => isLiteral)) return [];

  const variables = agent.variables.map(({ name, value }) => `${name}=${value.value}`);
  const words = valuesOf(agent.words).slice(agent.words[0]?.value === 'exec' ? 1 : 0);
  return [...command.slice(0, shell), ...(variables.length > 0 ? ['env', ...variables] : []), ...withoutShell(words)];
}

/** The flags with their values, and no prompt. Undefined where the two cannot be told apart. */
function keepFlags(args: readonly string[], adapter: Adapter, dropped: string[]): string[] | undefined {
  const known = new Map(Object.entries(adapter.resumeFlags ?? {}));
  const [words] = splitAtDashes(args);
  const kept: string[] = [];
  for (const [index, word] of words.entries()) {
    if (!isFlag(word)) continue;
    const name = flagName(word);
    const isJoined = name !== word;
    const rest = words.slice(index + 1);
    const following = rest.some(isFlag) ? rest.slice(0, rest.findIndex(isFlag)) : rest;
    const most = known.get(name);

    if (dropped.includes(name)) continue;
    // An unknown flag may be followed by its value or by the prompt, or may hold the prompt itself.
    if (most === undefined && (isJoined ? /^-[^-]|\s/.test(word) : following.length > 0)) return undefined;
    if (most && !isJoined && following.length === 0) return undefined;
    kept.push(word, ...following.slice(0, isJoined ? 0 : most));
  }
  return kept;
}
