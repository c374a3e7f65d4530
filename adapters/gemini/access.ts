import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringify } from 'smol-toml';
import { hasFlag } from '../../core/agent/flags.ts';
import type { PermissionRequest, Refused, Setup } from '../../core/agent/launching.ts';
import { InputError } from '../../core/base/errors.ts';
import { commandsIn, shellLine } from '../../core/base/shell.ts';
import type { Access } from '../../core/model/names.ts';
import { readGlobalSettings, systemFolder } from './settings.ts';

const modeFlags = ['--approval-mode', '--yolo', '-y'];
const ruleFlags = ['--allowed-tools', '--policy', '--admin-policy'];

export function permissions({ access: asked, commands, folders, flags, scripted, run }: PermissionRequest): Setup {
  const access = hasFlag(flags, ...modeFlags, ...(scripted ? ruleFlags : [])) ? 'default' : asked;
  // `yolo` approves every tool, which is fit only for our own scripts.
  const modes = { write: scripted ? 'yolo' : 'auto_edit', read: 'plan' };
  const { args = [], files = {} } =
    run && !scripted
      ? policy(access, commands, run)
      : { args: commands.map((command) => `--allowed-tools=run_shell_command(${command})`) };
  return {
    args: [
      ...(access === 'default' ? [] : ['--approval-mode', modes[access]]),
      ...args,
      ...folders.map((folder) => `--include-directories=${folder}`),
    ],
    files,
  };
}

// Headless, Gemini CLI approves its own way out of plan mode, and from then on approves everything.
const modeSwitches = ['enter_plan_mode', 'exit_plan_mode'];
const denied = { default: [], write: modeSwitches, read: [...modeSwitches, 'write_file', 'replace'] };

/** Any command may take further arguments, but it may redirect or substitute only as it was written. */
function allowRules(command: string) {
  const rule = { toolName: 'run_shell_command', decision: 'allow' };
  // The pattern is matched against the arguments as JSON, so the closing quote ends it.
  const commandRegex = JSON.stringify(command)
    .slice(1)
    .replace(/[^\w\s]/g, '\\$&');
  return [
    { ...rule, priority: 0, commandPrefix: command },
    { ...rule, priority: 1, commandRegex, allowRedirection: true, allowCommandSubstitution: true },
  ];
}

/** A policy that outranks the user's and the project's, to hold an access level and to allow commands. */
function policy(access: Access, commands: string[], run: { env: NodeJS.ProcessEnv; folder: string }): Setup {
  const rule = [
    ...denied[access].map((toolName) => ({ toolName, decision: 'deny', priority: 999 })),
    ...commands.flatMap(allowRules),
  ];
  if (rule.length === 0) return {};
  const central = join(systemFolder, 'policies');
  if (existsSync(central) && readdirSync(central).some((name) => name.endsWith('.toml'))) {
    throw new InputError(
      `Gemini CLI ignores our policy while ${central} has one, so its access cannot be set. Pass --access default, with no checks.`,
    );
  }
  // The flag takes the place of the paths in the settings.
  const paths = readGlobalSettings(run.env).flatMap(({ adminPolicyPaths }) => adminPolicyPaths);
  return {
    args: [...paths, join(run.folder, 'access.toml')].map((path) => `--admin-policy=${path}`),
    files: { 'access.toml': stringify({ rule }) },
  };
}

export function narrowestRule({ kind, target, reason = '' }: Refused): string | undefined {
  if (/\bhook\b|ignore patterns/i.test(reason)) return undefined;
  if (kind === 'run')
    return shellLine(
      commandsIn(target).flatMap((command) => ['--allowed-tools', `run_shell_command(${command.replace(/ \*$/, '')})`]),
    );
  const flags = [
    ...(kind === 'write' ? ['--approval-mode', 'auto_edit'] : []),
    ...(target.startsWith('/') ? ['--include-directories', dirname(target)] : []),
  ];
  return shellLine(flags) || undefined;
}
