import { join } from 'node:path';
import { inFolder, type Rehearsing } from '../../core/agent/rehearsing.ts';
import { homeOf } from '../../core/agent/settings.ts';
import { connection } from './launch.ts';

const systemFolder = process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';

export const rehearsal: Rehearsing = {
  userSettings: (env) => ({
    ...inFolder('.claude', env.CLAUDE_CONFIG_DIR || join(homeOf(env), '.claude'), [
      ...['settings.json', 'hooks', 'agents', 'commands', 'plugins/cache', 'plugins/marketplaces'],
      ...['plugins/installed_plugins.json', 'plugins/known_marketplaces.json'],
    ]),
    '.claude/.claude.json': join(env.CLAUDE_CONFIG_DIR || homeOf(env), '.claude.json'),
  }),
  projectSettings: ['.claude/settings.json', '.claude/settings.local.json', '.mcp.json'],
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
    env: { ...connection.connect(request).env, CLAUDE_CONFIG_DIR: join(request.home, '.claude') },
  }),
  search: ({ text, path }) => ({ name: 'Grep', input: { pattern: text, path, output_mode: 'content' } }),
};
