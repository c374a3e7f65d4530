import type { Connecting, Launching } from '../../core/agent/launching.ts';
import { flagValues } from '../../core/agent/spec.ts';

export const launching: Launching = {
  npm: { package: 'opencode-ai', verified: '1.19.5' },
  launch: ({ prompt, options, sessionId }) => ({
    args: ['run', ...options, '--format', 'json', ...(sessionId ? ['--session', sessionId] : [])],
    stdin: prompt,
  }),
  // By default it may edit and run anything, so each level only takes away. The user's own rules on edits stand.
  permissions({ access, commands, folders, scripted }) {
    if (access === 'default' || (access === 'write' && scripted)) return {};
    const allow = (patterns: string[]) => Object.fromEntries(patterns.map((pattern) => [pattern, 'allow']));
    const permission = {
      ...(access === 'read' && { edit: 'deny' }),
      bash: commands.length > 0 ? { '*': 'deny', ...allow(commands.map((command) => `${command} *`)) } : 'deny',
      ...(folders.length > 0 && { external_directory: allow(folders.map((folder) => `${folder}/*`)) }),
    };
    return { env: { OPENCODE_PERMISSION: JSON.stringify(permission) } };
  },
  findModel: ({ flags }) => flagValues(flags, ['-m', '--model']).at(-1),
  resumeFlags: { '-m': 1, '--model': 1, '--variant': 1, '--dir': 1, '--pure': 0 },
};

const switches = ['AUTOUPDATE', 'MODELS_FETCH', 'LSP_DOWNLOAD', 'DEFAULT_PLUGINS', 'PROJECT_CONFIG', 'CLAUDE_CODE'];

export const connection: Connecting = {
  protocol: 'chat-completions',
  features: ['withholdTools', 'retries', 'resume'],
  fatalStatuses: [400, 401, 403],
  connect({ url, withholdTools }) {
    const provider = {
      npm: '@ai-sdk/openai-compatible',
      options: { baseURL: `${url}/v1`, apiKey: 'placeholder' },
      models: { model: {} },
    };
    const config = {
      provider: { scripted: provider },
      model: 'scripted/model',
      permission: withholdTools ? { edit: 'deny', bash: 'deny' } : {},
    };
    return {
      args: ['--pure'],
      env: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
        npm_config_offline: 'true',
        ...Object.fromEntries(switches.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
      },
    };
  },
};
