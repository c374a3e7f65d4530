import { defineAdapter } from 'agent-envelope';

const access = {
  write: ['--allow-tool=write'],
  read: ['--deny-tool=write', '--deny-tool=shell'],
  default: [],
};

export default defineAdapter({
  name: 'copilot',
  title: 'GitHub Copilot CLI',
  bin: 'copilot',
  npm: { package: '@github/copilot', verified: '1.0.102' },
  formats: { json: {} },
  launch: ({ prompt, options }) => ({ args: [`--prompt=${prompt}`, '--output-format', 'json', ...options] }),
  permissions: ({ access: level, commands, scripted }) => ({
    args: [
      ...access[level],
      ...commands.map((command) => `--allow-tool=shell(${command})`),
      // Only our own scripts get the whole shell. The audit's workspace is in the temporary folder.
      ...(scripted ? ['--disallow-temp-dir', ...(level === 'write' ? ['--allow-tool=shell'] : [])] : []),
    ],
  }),
  script: {
    protocol: 'chat-completions',
    fatalStatuses: [400],
    connect: ({ url }) => ({
      env: {
        COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
        COPILOT_PROVIDER_API_KEY: 'placeholder',
        COPILOT_MODEL: 'scripted',
        COPILOT_OFFLINE: 'true',
        COPILOT_AUTO_UPDATE: 'false',
      },
    }),
    // `create` will not overwrite a file.
    write: ({ path, content }, { exists }) =>
      exists(path) ? [] : [{ name: 'create', input: { path, file_text: content } }],
    edit: ({ path, from, to }) => [{ name: 'edit', input: { path, old_str: from, new_str: to } }],
    read: ({ path }) => [{ name: 'view', input: { path } }],
    shell: ({ command }) => [{ name: 'bash', input: { command, description: 'Run the command' } }],
  },
});
