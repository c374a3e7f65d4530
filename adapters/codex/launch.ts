import type { Connecting, Launching } from '../../core/agent/launching.ts';
import { flagValues, hasFlag } from '../../core/agent/spec.ts';
import { wordsIn } from '../../core/base/text.ts';
import { findModel } from './model.ts';

const sandboxes = { write: 'workspace-write', read: 'read-only' };

const flagsWithValue = wordsIn(
  '-c --config -m --model -p --profile -C --cd --add-dir --local-provider --output-schema',
);

const setsSandbox = (flags: string[]) =>
  flagValues(flags, ['-s', '--sandbox']).length > 0 ||
  flagValues(flags, ['-c', '--config']).some((setting) => /^sandbox_mode\s*=/.test(setting)) ||
  hasFlag(flags, '--full-auto', '--approve-for-me', '--yolo', '--dangerously-bypass-approvals-and-sandbox');

export const launching: Launching = {
  npm: { package: '@openai/codex', verified: '0.177.4' },
  launch: ({ prompt, options, sessionId }) => ({
    args: [
      'exec',
      ...options.filter((option) => option !== '--json'),
      '--json',
      ...(sessionId ? ['resume', sessionId] : []),
      '-',
    ],
    stdin: prompt,
  }),
  // Any command may run inside the sandbox, so allowing one needs no flag. An allow rule would lift it out.
  permissions: ({ access, folders, flags }) => ({
    args: [
      ...(access === 'default' || setsSandbox(flags) ? [] : ['-s', sandboxes[access]]),
      ...folders.flatMap((folder) => ['--add-dir', folder]),
    ],
  }),
  findModel,
  outputFlags: ['-o', '--output-last-message'],
  resumeFlags: {
    ...Object.fromEntries(flagsWithValue.map((flag) => [flag, 1])),
    '--oss': 0,
    '--skip-git-repo-check': 0,
  },
};

const config = (url: string, retries: number) => `model_provider = "scripted"

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = ${retries}

[analytics]
enabled = false

[features]
plugins = false

[sandbox_workspace_write]
exclude_slash_tmp = true
exclude_tmpdir_env_var = true
`;

export const connection: Connecting = {
  protocol: 'openai-responses',
  features: ['outputSchema', 'retries', 'resume'],
  connect: ({ url, home, retries, outputSchema }) => ({
    env: { CODEX_HOME: `${home}/.codex` },
    files: { '.codex/config.toml': config(url, retries) },
    args: outputSchema ? ['--output-schema', outputSchema.path] : [],
  }),
};
