import { userInfo } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { flagValues, hasFlag } from '../../core/agent/flags.ts';
import type { Setup, TrustRequest } from '../../core/agent/launching.ts';
import type { Rehearsing } from '../../core/agent/rehearsing.ts';
import { homeOf, readSettings } from '../../core/agent/settings.ts';
import { orUndefined } from '../../core/base/errors.ts';
import { action } from './action.ts';
import { advise } from './advice.ts';
import { script } from './script.ts';

const systemFolder = process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';

const stateFile = (env: NodeJS.ProcessEnv) => join(env.CLAUDE_CONFIG_DIR || homeOf(env), '.claude.json');
const projectFiles = { project: '.claude/settings.json', local: '.claude/settings.local.json' };

const droppedKeys = [
  // Helpers that fetch a key, and the choice of a provider
  String.raw`\w+Helpers?|\w+AuthRefresh|\w+CredentialExport|forceLogin\w+|\w*(?:[gG]ateway|[pP]rovider)\w*`,
  String.raw`env\.(?:(?:ANTHROPIC|AWS|OTEL)_\w*|CLAUDE_CODE_(?:USE_|REMOTE|\w*(?:TELEMETRY|TRAFFIC|RETRIES|OAUTH|CLIENT_|PORT$|TMPDIR))\w*)`,
  // The account, the history and the caches in its state file
  String.raw`oauthAccount|userID|customApiKey\w+|githubRepoPaths|cached\w+|\w+Cache|projects\.[^.]+\.(?:history|last\w+|exampleFiles)`,
];

export const rehearsal: Rehearsing = {
  userSettings: (env) => ({
    '.claude': env.CLAUDE_CONFIG_DIR || join(homeOf(env), '.claude'),
    '.claude/.claude.json': stateFile(env),
  }),
  projectSettings: ['.claude', '.mcp.json'],
  managedSettings: () => [
    join(systemFolder, 'managed-settings.json'),
    join(systemFolder, 'managed-settings.d'),
    ...['', orUndefined(() => userInfo().username) ?? ''].map((user) =>
      join('/Library/Managed Preferences', user, 'com.anthropic.claudecode.plist'),
    ),
  ],
  dropKeys: new RegExp(`^(?:${droppedKeys.join('|')})$`),
  relativeRules: /^(?:Read|Edit|Write)\(\/(?!\/)/,
  leavesToModel: /Auto mode is unavailable|auto mode classifier/i,
  headless: ['-p', '--print'],
  flags: {
    settings: ['--settings', '--mcp-config', '--managed-settings'],
    writable: ['--add-dir'],
    refused:
      /^(?:-[crw]|--(?:continue|resume|from-pr|teleport|worktree|tmux|bg|background|cloud|remote|remote-control|environment|desktop|file|plugin-url|sdk-url|input-format=stream-json))(?:=|$)/,
  },
  connect: (request) => ({
    // On a Mac, the name of Claude Code's entry in the keychain follows this folder.
    env: {
      ...script.connect(request).env,
      CLAUDE_CONFIG_DIR: request.env.CLAUDE_CONFIG_DIR || join(request.home, '.claude'),
    },
  }),
  search: ({ text, path }) => ({ name: 'Grep', input: { pattern: text, path, output_mode: 'content' } }),
  shell: ({ command, isUnsandboxed }) =>
    isUnsandboxed ? { name: 'Bash', input: { command, dangerouslyDisableSandbox: true } } : undefined,
  advise,
  action,
  // Claude Code refuses to skip permissions for root, and a runner's user is not root.
  runnerVariables: (args): Record<string, string> =>
    process.getuid?.() === 0 && args.some((word) => /dangerously-skip|bypassPermissions/.test(word))
      ? { IS_SANDBOX: '1' }
      : {},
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
