import { dirname } from 'node:path';
import type { PermissionRequest, Refused, Setup } from '../../core/agent/launching.ts';
import { commandsIn } from '../../core/base/shell.ts';

export const isFirstMajor = (version: string | null | undefined): boolean => !version || /^[01]\./.test(version);

/**
 * By default OpenCode may edit and run anything, so each level only takes access away. The user's own rules on edits
 * stand.
 */
export function permissions(request: PermissionRequest): Setup {
  const { access, commands, scripted, version } = request;
  if (access === 'default' || (access === 'write' && scripted)) return {};
  const config = isFirstMajor(version) ? rulesOfFirstMajor(request) : policies(request);
  const but = commands.length > 0 ? ` but ${commands.join(', ')}` : '';
  return {
    env: { OPENCODE_CONFIG_CONTENT: JSON.stringify(config) },
    summary: `OPENCODE_CONFIG_CONTENT: no ${access === 'read' ? 'edits, no ' : ''}commands${but}`,
  };
}

/** An agent's own rules outrank the general ones, so each built-in agent gets ours, and no other is started. */
function rulesOfFirstMajor({ access, commands, scripted }: PermissionRequest) {
  const only = (patterns: string[]) => ({ '*': 'deny', ...Object.fromEntries(patterns.map((p) => [p, 'allow'])) });
  // The last rule that matches wins. Our rules use a wildcard, because a rule under the tool's plain name would inherit
  // the position of the user's rule.
  const permission = {
    ...(access === 'read' && { 'edit*': 'deny' }),
    'bash*': only(commands.map((command) => `${command} *`)),
  };
  if (scripted) return { permission };
  const primary = { permission: { ...permission, 'task*': only(['general', 'explore']) } };
  return {
    ...primary,
    default_agent: 'build',
    agent: { build: primary, plan: primary, general: { permission }, explore: { permission } },
  };
}

/** Policies hold for every agent, but only take away, so an allowed command needs a rule as well. */
function policies({ access, commands }: PermissionRequest) {
  const rule = (action: string, effect: string) => (resource: string) => ({ action, resource, effect });
  // OpenCode loads a plug-in as soon as the file is written, so writing a plug-in would be a way to run any code.
  const paths = access === 'read' ? ['*'] : ['/*', '../*', '*.opencode/*', '*opencode.json*'];
  return {
    permissions: [
      // These tools would move the workspace elsewhere, and policies do not cover them.
      ...['opencode_session_move', 'opencode_worktree_create'].map((action) => rule(action, 'deny')('*')),
      ...commands.map((command) => `${command} *`).map(rule('shell', 'allow')),
    ],
    policies: [
      ...['shell:*', ...paths.map((path) => `edit:${path}`)].map(rule('tool.use', 'deny')),
      ...commands.map((command) => `shell:${command} *`).map(rule('tool.use', 'allow')),
    ],
  };
}

/** OpenCode has no flag for one rule, so this gives an entry for the settings. The last rule that matches wins. */
export function narrowestRule(refused: Refused): string | undefined {
  return /\bhook\b/i.test(refused.reason ?? '')
    ? undefined
    : `in opencode.json: ${JSON.stringify(ruleFor(refused, 'allow'))}`;
}

/** The settings that allow or deny one file, or the commands of one line. */
export function ruleFor({ kind, target, version }: Refused, effect: 'allow' | 'deny'): object {
  const [action, resources] =
    kind === 'run'
      ? [isFirstMajor(version) ? 'bash' : 'shell', commandsIn(target)]
      : target.startsWith('/')
        ? ['external_directory', [`${dirname(target)}/*`]]
        : [kind === 'write' ? 'edit' : 'read', [target]];
  return isFirstMajor(version)
    ? { permission: { [action]: Object.fromEntries(resources.map((resource) => [resource, effect])) } }
    : { permissions: resources.map((resource) => ({ action, resource, effect })) };
}

/** Version 2 would hand the run to the user's background service, which never sees the run's environment. */
export const standalone = (version: string | null | undefined, flags: string[]): string[] =>
  isFirstMajor(version) || flags.includes('--standalone') ? [] : ['--standalone'];
