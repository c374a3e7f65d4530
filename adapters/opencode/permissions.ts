import type { PermissionRequest, Setup } from '../../core/agent/launching.ts';

export const isFirstMajor = (version: string | null | undefined): boolean => !version || /^[01]\./.test(version);

/** By default it may edit and run anything, so each level only takes away. The user's own rules on edits stand. */
export function permissions(request: PermissionRequest): Setup {
  const { access, scripted, version } = request;
  if (access === 'default' || (access === 'write' && scripted)) return {};
  const config = isFirstMajor(version) ? rulesOfFirstMajor(request) : policies(request);
  return { env: { OPENCODE_CONFIG_CONTENT: JSON.stringify(config) } };
}

/** An agent's own rules outrank the general ones, so each built-in agent gets ours, and no other is started. */
function rulesOfFirstMajor({ access, commands, scripted }: PermissionRequest) {
  const only = (patterns: string[]) => ({ '*': 'deny', ...Object.fromEntries(patterns.map((p) => [p, 'allow'])) });
  // The last rule that matches wins. Under a tool's plain name, ours would take the place that the user's has.
  const permission = {
    ...(access === 'read' && { 'edit*': 'deny' }),
    'bash*': only(commands.map((command) => `${command} *`)),
  };
  if (scripted) return { permission };
  const primary = { permission: { ...permission, 'task*': only(['general', 'explore']) } };
  return { ...primary, agent: { build: primary, plan: primary, general: { permission }, explore: { permission } } };
}

/** Policies hold for every agent, but only take away, so an allowed command needs a rule as well. */
function policies({ access, commands }: PermissionRequest) {
  const statement = (effect: string) => (resource: string) => ({ action: 'permission', resource, effect });
  // It loads a plug-in as soon as one is written, which would be a shell by another name.
  const paths = access === 'read' ? ['*'] : ['/*', '../*', '*.opencode/*', '*opencode.json*'];
  return {
    permissions: commands.map((command) => ({ action: 'shell', resource: `${command} *`, effect: 'allow' })),
    policies: [
      ...['shell:*', 'opencode_*', ...paths.map((path) => `edit:${path}`)].map(statement('deny')),
      ...commands.map((command) => `shell:${command} *`).map(statement('allow')),
    ],
  };
}
