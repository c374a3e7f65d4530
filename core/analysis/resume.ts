import { dirname } from 'node:path';
import { startsAgent } from '../agent/spec.ts';
import type { Adapter } from '../agent/types.ts';
import { unique } from '../base/lists.ts';
import { shellLine, shellWord } from '../base/shell.ts';
import type { Case } from '../model/case.ts';
import { pathsOf } from '../model/signals.ts';

const PROMPT = 'You now have the access that was refused. Finish the task.';

// Commands and ids come from the agent. Only plain ones go into a line that the user may paste.
const isPlainCommand = (command: string) => /^\w[\w @%+=:./-]{0,200}$/.test(command);
const isPlainId = (id: string) => /^\w[\w.-]*$/.test(id);

/** The shell line that resumes a refused run with the access that it lacked, and no more. */
export function resumeCommand(
  adapter: Adapter,
  { facts, writes, workspace, tree }: Case,
  command: readonly string[],
): string | null {
  const { sessionId, format, refusals } = facts;
  if (refusals.length === 0 || !sessionId || !isPlainId(sessionId) || !format) return null;
  if (!adapter.script.features?.includes('resume')) return null;

  const start = command.findIndex((word) => startsAgent(word, adapter));
  const flags = keepFlags(start === -1 ? [] : command.slice(start + 1), adapter.resumeFlags ?? {});
  const outside = pathsOf(writes.filter(({ outside, outcome }) => outside && outcome === 'refused'));
  const refused = facts.commands.filter(({ outcome }) => outcome === 'refused');
  const { args = [], env = {} } = adapter.permissions({
    access: 'write',
    commands: unique(refused.map((entry) => entry.command).filter(isPlainCommand)),
    folders: unique(outside.map((path) => dirname(path)).filter((folder) => folder.startsWith('/'))),
    flags: [],
    scripted: false,
  });
  // It had all that we know how to name, so resuming would only be refused again.
  if (args.length > 0 && args.every((arg) => command.includes(arg))) return null;
  const launch = adapter.launch({ format, prompt: PROMPT, options: [...args, ...flags], sessionId });
  return [
    ...(tree && workspace ? [`cd ${shellWord(workspace.cwd)} &&`] : []),
    ...(launch.stdin ? [`echo ${shellWord(launch.stdin)} |`] : []),
    ...Object.entries(env).map(([name, value]) => `${name}=${shellWord(value)}`),
    shellLine([...(start === -1 ? [adapter.bin] : command.slice(0, start + 1)), ...launch.args]),
  ].join(' ');
}

function keepFlags(args: readonly string[], kept: Record<string, number>) {
  return args.flatMap((arg, index) => {
    const [name = '', value] = arg.split('=');
    if (!Object.hasOwn(kept, name)) return [];
    const values = value === undefined ? args.slice(index + 1, index + 1 + (kept[name] ?? 0)) : [];
    const nextFlag = values.findIndex((word) => word.startsWith('-'));
    return [arg, ...(nextFlag === -1 ? values : values.slice(0, nextFlag))];
  });
}
