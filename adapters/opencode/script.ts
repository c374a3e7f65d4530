import type { Script } from '../../core/agent/types.ts';

const read = (path: string) => ({ name: 'read', input: { filePath: path } });
const switches = ['AUTOUPDATE', 'MODELS_FETCH', 'LSP_DOWNLOAD', 'DEFAULT_PLUGINS', 'PROJECT_CONFIG', 'CLAUDE_CODE'];

export const script: Script = {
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
  write: ({ path, content }, { exists }) => [
    ...(exists(path) ? [read(path)] : []),
    { name: 'write', input: { filePath: path, content } },
  ],
  edit: ({ path, from, to }) => [
    read(path),
    { name: 'edit', input: { filePath: path, oldString: from, newString: to } },
  ],
  read: ({ path }) => [read(path)],
  shell: ({ command }) => [{ name: 'bash', input: { command, description: 'Run the command' } }],
  delegate: ({ prompt }) => [
    { name: 'task', input: { description: 'Make a change', prompt, subagent_type: 'general' } },
  ],
};
