import semver from 'semver';
import { hasFlag } from '../../core/agent/flags.ts';
import type { PermissionRequest, Refused, Setup } from '../../core/agent/launching.ts';
import { commandsIn, shellLine } from '../../core/base/shell.ts';

// A deny rule, a hook or the sandbox outranks every allow rule, and so does the guard on Claude Code's and git's own
// files.
const outranksAllowRules =
  /denied by your permission settings|has been denied\.|deny rule|\bhook\b|sensitive file|No such tool|Read-only file system|Operation not permitted/i;

export const literal = (text: string) => text.replace(/[\\()]/g, '\\$&');

export function narrowestRule({ kind, target, reason = '' }: Refused): string | undefined {
  if (outranksAllowRules.test(reason)) return undefined;
  return shellLine(allowFlagsFor(rulesFor(kind, target)));
}

/** The rules that cover one file, or the commands of one line. */
export function rulesFor(kind: Refused['kind'], target: string): string[] {
  const path = literal(target.startsWith('/') ? `/${target}` : `./${target}`);
  const rules = {
    read: [`Read(${path})`],
    write: [`Edit(${path})`],
    run: commandsIn(target).map((command) => `Bash(${literal(command)})`),
  };
  return rules[kind];
}

/** `--allowedTools` cuts a rule at any space or comma after its first `)`, so such a rule has to go in the settings. */
export function allowFlagsFor(rules: string[]): string[] {
  if (rules.some((rule) => /\).*[ ,]/s.test(rule)))
    return ['--settings', JSON.stringify({ permissions: { allow: rules } })];
  return rules.length > 0 ? ['--allowedTools', ...rules] : [];
}

export const isBefore = (release: string, version?: string | null) => semver.satisfies(version ?? '', `<${release}`);
// Builds without `dontAsk` refuse in their default mode, since a headless run has no one to ask.
const modesOf = (version?: string | null) => ({
  write: 'acceptEdits',
  read: isBefore('2.0.44', version) ? 'default' : 'dontAsk',
});
const modeFlags = ['--permission-mode', '--dangerously-skip-permissions'];
const allowFlags = ['--allowedTools', '--allowed-tools', '--permission-prompt-tool'];
const limitFlags = ['--disallowedTools', '--disallowed-tools', '--tools', '--settings'];

// `dontAsk` alone lets Claude Code make a worktree, and edit wherever an allow rule in the settings says so.
const deniedInRead = ['Edit(//**)', 'EnterWorktree', 'Agent(isolation:worktree)'];

/** A command as it stands, and with further arguments. */
const allowRules = (command: string) => [`Bash(${literal(command)})`, `Bash(${literal(command)}:*)`];

export function permissions({ access, commands, folders, flags, scripted, version }: PermissionRequest): Setup {
  const isTheirs = access === 'default' || hasFlag(flags, ...modeFlags, ...(scripted ? allowFlags : []));
  // Bare `Bash` is a shell with no sandbox, fit only for our own scripts.
  const opensShell = scripted && access === 'write' && !isTheirs && !hasFlag(flags, ...limitFlags);
  const rules = opensShell ? ['Bash'] : commands.flatMap(allowRules);
  return {
    args: [
      ...(isTheirs ? [] : ['--permission-mode', modesOf(version)[access]]),
      ...(access === 'read' && !isTheirs && !scripted ? ['--disallowedTools', ...deniedInRead] : []),
      // Only the last `--settings` counts.
      ...(hasFlag(flags, '--settings') && rules.length > 0 ? ['--allowedTools', ...rules] : allowFlagsFor(rules)),
      ...folders.map((folder) => `--add-dir=${folder}`),
    ],
  };
}
