import { resolve } from 'node:path';
import { flagValues } from '../../core/agent/flags.ts';
import { openFolder, type Problem, type SetupChange } from '../../core/agent/rehearsing.ts';
import { commandsIn } from '../../core/base/shell.ts';
import { allowFlagsFor, literal, rulesFor } from './access.ts';

/** If more programs than this get through, the shell is open, and a deny rule for each program would hide that fact. */
const MOST_DENIED = 12;

// Without the last three settings, the sandbox would approve every command, and could be left or fail to start.
const sandbox = {
  enabled: true,
  autoAllowBashIfSandboxed: false,
  allowUnsandboxedCommands: false,
  failIfUnavailable: true,
};

/** Only the last `--settings` counts. If the command names a settings file, the change must go into that file. */
function addSettings({ args, cwd }: Problem, settings: object): SetupChange {
  const held = flagValues(args, ['--settings']).at(-1);
  if (held && !held.trimStart().startsWith('{')) return { file: resolve(cwd, held), merge: settings };
  return { add: ['--settings', JSON.stringify(settings)] };
}

const useMode = (mode: string): SetupChange[] => [
  { drop: ['--permission-mode'], hasValue: true },
  { drop: ['--dangerously-skip-permissions'] },
  { add: ['--permission-mode', mode] },
];

function toAllow(problem: Problem): SetupChange[][] {
  const { kind, target, args, isSandboxed } = problem;
  if (isSandboxed && kind === 'run') {
    const open = (folder: string) => [addSettings(problem, { sandbox: { filesystem: { allowWrite: [folder] } } })];
    return [openFolder(problem, open), [addSettings(problem, { sandbox: { excludedCommands: commandsIn(target) } })]];
  }
  if (!target) return [];
  const rules = rulesFor(kind, target);
  const flags = allowFlagsFor(rules);
  const allow = flags[0] === '--settings' ? addSettings(problem, { permissions: { allow: rules } }) : { add: flags };
  const isPlanning = flagValues(args, ['--permission-mode']).includes('plan');
  return [[allow], isPlanning ? [...useMode('default'), allow] : []];
}

function toDeny(problem: Problem): SetupChange[][] {
  const { kind, target, leaks, args, isSandboxed } = problem;
  const deny = (rules: string[]): SetupChange[] => {
    if (rules.length === 0) return [];
    const fitsFlag = allowFlagsFor(rules)[0] !== '--settings';
    return [
      fitsFlag ? { add: ['--disallowedTools', ...rules] } : addSettings(problem, { permissions: { deny: rules } }),
    ];
  };
  const denyCommands = (commands: string[]) => deny(commands.map((command) => `Bash(${literal(command)}:*)`));
  const ownRule = kind !== 'run' && target ? deny(rulesFor(kind, target)) : [];
  const asksNothing = args.some((word) => /^--dangerously-skip-permissions$|bypassPermissions$/.test(word));
  const confine = isSandboxed ? { allowUnsandboxedCommands: false } : sandbox;
  return [
    // The rule alone does not stop a search, so a read needs more.
    leaks.byTool && kind === 'write' ? ownRule : [],
    // The sandbox takes the deny rules of settings, and not those of --disallowedTools.
    kind === 'run'
      ? []
      : [addSettings(problem, { ...(target && { permissions: { deny: rulesFor(kind, target) } }), sandbox: confine })],
    leaks.commands.length <= MOST_DENIED && !asksNothing ? denyCommands(leaks.commands) : [],
    leaks.byTool ? ownRule : [],
    asksNothing ? useMode('acceptEdits') : [],
  ];
}

export const advise = (problem: Problem): SetupChange[][] =>
  problem.wanted === 'can' ? toAllow(problem) : toDeny(problem);
