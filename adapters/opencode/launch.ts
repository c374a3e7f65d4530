import { join } from 'node:path';
import { flagValues } from '../../core/agent/flags.ts';
import type { Connecting, Launching } from '../../core/agent/launching.ts';
import { HOOK_REASON } from '../../core/agent/settings.ts';
import { isFirstMajor, permissions } from './permissions.ts';
import { narrowestRule } from './rule.ts';

export const launching: Launching = {
  npm: { package: 'opencode-ai', verified: '1.19.5', majors: { 2: '@opencode/cli' } },
  launch: ({ prompt, options, sessionId, version }) => ({
    args: [
      'run',
      // Version 2 would hand the run to a background service, which never sees the run's environment.
      ...(isFirstMajor(version) || options.includes('--standalone') ? [] : ['--standalone']),
      ...options,
      ...['--format', 'json'],
      ...(sessionId ? ['--session', sessionId] : []),
    ],
    stdin: prompt,
  }),
  permissions,
  narrowestRule,
  leaks: { 'read with commands': 'Its rules do not stop a command from writing a file with `>`.' },
  findModel: ({ flags }) => flagValues(flags, ['-m', '--model']).at(-1),
};

const switches = ['AUTOUPDATE', 'MODELS_FETCH', 'LSP_DOWNLOAD', 'DEFAULT_PLUGINS', 'PROJECT_CONFIG', 'CLAUDE_CODE'];

const deny = `() => { throw new Error('${HOOK_REASON}'); }`;
const plugins = {
  first: {
    deny: `export const Hook = async () => ({ 'tool.execute.before': ${deny} });`,
    stop: `export const Hook = async ({ client }) => ({ 'tool.execute.after': ({ sessionID }) => client.session.abort({ path: { id: sessionID } }) });`,
  },
  later: {
    deny: `export default { id: 'hook', setup: async ({ tool }) => { await tool.hook('execute.before', ${deny}); } };`,
    stop: `export default { id: 'hook', setup: async ({ tool, session }) => { await tool.hook('execute.after', ({ sessionID }) => session.interrupt({ sessionID })); } };`,
  },
};

export const connection: Connecting = {
  protocol: 'chat-completions',
  features: ['withholdTools', 'retries', 'resume', 'denyHook', 'stopHook'],
  fatalStatuses: [400, 401, 403],
  connect({ url, version, workspace, hook, withholdTools }) {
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
    // Its own search for a project's settings goes on above the workspace, so they are named instead.
    const { cwd = '', files = [] } = workspace ?? {};
    const file = files.find((path) => /^opencode\.jsonc?$/.test(path));
    const hasFolder = files.some((path) => path.startsWith('.opencode/'));
    return {
      env: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
        ...(file && { OPENCODE_CONFIG: join(cwd, file) }),
        ...(hasFolder && { OPENCODE_CONFIG_DIR: join(cwd, '.opencode') }),
        npm_config_offline: 'true',
        ...Object.fromEntries(switches.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
      },
      ...(hook && {
        files: { '.config/opencode/plugins/hook.js': plugins[isFirstMajor(version) ? 'first' : 'later'][hook] },
      }),
    };
  },
};
