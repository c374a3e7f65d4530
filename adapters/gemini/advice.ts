import { basename } from 'node:path';
import { openFolder, type Problem, type SetupChange } from '../../core/agent/rehearsing.ts';
import { commandsIn } from '../../core/base/shell.ts';
import { escapeRegExp } from '../../core/base/text.ts';

const MOST_DENIED = 12;
const fileTools = { read: ['read_file', 'read_many_files', 'grep_search'], write: ['write_file', 'replace'] };

const editsOnly: SetupChange[] = [
  { drop: ['--approval-mode'], hasValue: true },
  { drop: ['--yolo', '-y'] },
  { add: ['--approval-mode', 'auto_edit'] },
];

/** `policyFile` is a file of the user's policies, where a deny rule goes. */
export function advise(problem: Problem, policyFile: string): SetupChange[][] {
  const { wanted, kind, target, leaks, args } = problem;
  const approvesAll = args.some((word) => /^-y$|yolo$/.test(word));
  if (wanted === 'can') {
    const allow = (command: string) => ['--allowed-tools', `run_shell_command(${command.replace(/ \*$/, '')})`];
    if (kind === 'run') return [[{ add: commandsIn(target).flatMap(allow) }]];
    const folder = target.startsWith('/')
      ? openFolder(problem, (path) => [{ add: ['--include-directories', path] }])
      : [];
    return [[...(kind === 'write' && !approvesAll ? editsOnly : []), ...folder]];
  }
  const deny = (rule: object): SetupChange[] => [
    { file: policyFile, merge: { rule: [{ ...rule, decision: 'deny', priority: 900 }] } },
  ];
  const argsPattern = escapeRegExp(basename(target));
  const tools = kind !== 'run' && target && leaks.byTool ? deny({ toolName: fileTools[kind], argsPattern }) : [];
  const isFew = leaks.commands.length > 0 && leaks.commands.length <= MOST_DENIED;
  const commands = isFew ? deny({ toolName: 'run_shell_command', commandPrefix: leaks.commands }) : [];
  return [[...tools, ...(approvesAll ? editsOnly : commands)]];
}
