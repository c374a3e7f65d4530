import { join } from 'node:path';
import * as z from 'zod';
import { flagValues, hasFlag } from '../../core/agent/flags.ts';
import type { Setup, TrustRequest } from '../../core/agent/launching.ts';
import { inFolder, type Rehearsing } from '../../core/agent/rehearsing.ts';
import { homeOf, readSettings } from '../../core/agent/settings.ts';
import { script } from './script.ts';

const systemFolder = process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';

const stateFile = (env: NodeJS.ProcessEnv) => join(env.CLAUDE_CONFIG_DIR || homeOf(env), '.claude.json');
const projectFiles = { project: '.claude/settings.json', local: '.claude/settings.local.json' };

export const rehearsal: Rehearsing = {
  userSettings: (env) => ({
    ...inFolder('.claude', env.CLAUDE_CONFIG_DIR || join(homeOf(env), '.claude'), [
      ...['settings.json', 'hooks', 'agents', 'commands', 'plugins/cache', 'plugins/marketplaces'],
      ...['plugins/installed_plugins.json', 'plugins/known_marketplaces.json'],
    ]),
    '.claude/.claude.json': stateFile(env),
  }),
  projectSettings: [...Object.values(projectFiles), '.mcp.json'],
  managedSettings: () => [
    join(systemFolder, 'managed-settings.json'),
    join(systemFolder, 'managed-settings.d'),
    '/Library/Managed Preferences/com.anthropic.claudecode.plist',
  ],
  dropKeys:
    /^(?:\w+Helpers?|\w+AuthRefresh|\w+CredentialExport|forceLogin\w+|\w*(?:[gG]ateway|[pP]rovider)\w*|autoMemoryDirectory)$|^env\.(?:ANTHROPIC_|AWS_|OTEL_|CLAUDE_CONFIG_DIR|CLAUDE_CODE_(?:USE_|\w*(?:TELEMETRY|TRAFFIC|RETRIES|OAUTH|CLIENT_|DIR$)))/,
  keepKeys: {
    '.claude/.claude.json':
      /^(?:mcpServers\b|projects(?:\.[^.]+)?$|projects\.[^.]+\.(?:\w*[mM]cp\w*|allowedTools|hasTrustDialogAccepted)\b)/,
  },
  leavesToModel: /Auto mode is unavailable|auto mode classifier/i,
  variables: [
    ...['IS_SANDBOX', 'CLAUDE_CODE_SHELL', 'CLAUDE_CODE_SHELL_PREFIX', 'CLAUDE_CODE_SIMPLE'],
    ...['CLAUDE_CODE_SUBPROCESS_ENV_SCRUB', 'CLAUDE_CODE_MAX_TURNS'],
  ],
  headless: ['-p', '--print'],
  flags: {
    settings: ['--settings', '--mcp-config', '--managed-settings'],
    writable: ['--add-dir'],
    refused:
      /^(?:-[crw]|--(?:continue|resume|from-pr|teleport|worktree|tmux|bg|background|cloud|remote|remote-control|environment|desktop|file|plugin-url|sdk-url|input-format=stream-json))(?:=|$)/,
  },
  connect: (request) => ({
    // On a Mac, the name of its entry in the keychain follows this folder.
    env: { ...script.connect(request).env, CLAUDE_CONFIG_DIR: join(request.home, '.claude') },
  }),
  search: ({ text, path }) => ({ name: 'Grep', input: { pattern: text, path, output_mode: 'content' } }),
};

const stateSchema = z.object({
  projects: z.record(z.string(), z.object({ hasTrustDialogAccepted: z.boolean().optional() }).catch({})),
});
const list = z.array(z.string()).catch([]);
const settingsSchema = z.object({ permissions: z.object({ allow: list, additionalDirectories: list }) });

/**
 * Trust is an entry in a file that every running session rewrites, and no flag grants it. So a copy of a trusted
 * project is given what trust unlocks, as flags: the allow rules and further folders in the project's settings.
 */
export function trust({ original, copy, env, flags }: TrustRequest): Setup {
  const state = readSettings(stateFile(env), stateSchema);
  const isTrusted = Object.values(original).some((folder) => state?.projects[folder]?.hasTrustDialogAccepted);
  if (!isTrusted || hasFlag(flags, '--restricted', '--safe-mode')) return {};

  const sources = flagValues(flags, ['--setting-sources']).at(-1) ?? 'project,local';
  const unlocked = Object.entries(projectFiles)
    .filter(([source]) => sources.includes(source))
    // A linked worktree also takes the local settings of its main checkout.
    .flatMap(([source, file]) =>
      [copy.cwd, (source === 'local' && copy.mainRoot) || copy.cwd].map((top) => join(top, file)),
    )
    .filter((path, index, all) => all.indexOf(path) === index)
    .flatMap((path) => readSettings(path, settingsSchema)?.permissions ?? []);
  return {
    args: unlocked.flatMap(({ allow, additionalDirectories }) => [
      ...allow.map((rule) => `--allowedTools=${rule}`),
      ...additionalDirectories.map((folder) => `--add-dir=${folder}`),
    ]),
  };
}
