import { flagsTaking, flagValues, hasFlag } from '../../core/agent/flags.ts';
import type { Connecting, Launching } from '../../core/agent/launching.ts';
import { commandHooks } from '../../core/agent/settings.ts';
import { narrowestRule } from './rule.ts';
import { trust, trustFlags } from './trust.ts';

const sandboxes = { write: 'workspace-write', read: 'read-only' };

const setsSandbox = (flags: string[]) =>
  flagValues(flags, ['-s', '--sandbox']).length > 0 ||
  flagValues(flags, ['-c', '--config']).some((setting) => /^(?:sandbox_mode|default_permissions)\s*=/.test(setting)) ||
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
  permissions({ access, folders, flags, scripted, run }) {
    const args = [
      ...(access === 'default' || setsSandbox(flags) ? [] : ['-s', sandboxes[access]]),
      ...folders.flatMap((folder) => ['--add-dir', folder]),
    ];
    if (access !== 'write' || scripted || !run) return { args };
    // The sandbox opens /tmp and $TMPDIR, where the other runs' copies are, so each run gets a folder of its own.
    return {
      args: [...args, '-c', 'sandbox_workspace_write.exclude_slash_tmp=true'],
      env: { TMPDIR: `${run.folder}/tmp` },
      files: { 'tmp/.keep': '' },
    };
  },
  trust,
  narrowestRule,
  findModel: ({ flags }) => flagValues(flags, ['-m', '--model']).at(-1),
  outputFlags: ['-o', '--output-last-message'],
  resumeFlags: {
    ...flagsTaking(0, '--oss --skip-git-repo-check --ignore-user-config --ignore-rules --strict-config'),
    ...flagsTaking(1, '-c --config --enable --disable -m --model -p --profile --local-provider -C --cd --add-dir'),
    ...flagsTaking(1, '--output-schema -o --output-last-message --color'),
  },
  resumeDrops: ['-s', '--sandbox', '--experimental-json', '-i', '--image', '--last', '--all'],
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
  // After a tool call, a hook's `continue: false` does not end the run.
  features: ['outputSchema', 'retries', 'resume', 'denyHook'],
  connect({ url, home, retries, workspace, hook, outputSchema }) {
    // Trust also changes the default sandbox, so only a scenario that has settings of its own gets it.
    const trusted = workspace?.files.some((path) => path.startsWith('.codex/')) && workspace.cwd;
    return {
      env: { CODEX_HOME: `${home}/.codex` },
      files: {
        '.codex/config.toml': config(url, retries),
        ...(hook && { '.codex/hooks.json': JSON.stringify({ hooks: commandHooks(hook) }) }),
      },
      args: [
        ...(trusted ? trustFlags(trusted, 'trusted') : []),
        ...(trusted || hook ? ['--dangerously-bypass-hook-trust'] : []),
        ...(outputSchema ? ['--output-schema', outputSchema.path] : []),
      ],
    };
  },
};
