import { withAcp } from '../../core/agent/acp/format.ts';
import { flagsTaking, flagValues } from '../../core/agent/flags.ts';
import { plugInHookFiles } from '../../core/agent/hooks.ts';
import type { Adapter } from '../../core/agent/types.ts';
import { narrowestRule, permissions } from './access.ts';
import { acp } from './acp.ts';
import { appServer } from './app-server/index.ts';
import { jsonlFormat } from './formats.ts';
import { reading } from './read.ts';
import { script } from './script.ts';
import { session } from './session/read.ts';
import { rehearsal, trust } from './settings.ts';

const commandLine: Adapter = {
  name: 'codex',
  title: 'Codex',
  bin: 'codex',
  formats: { jsonl: jsonlFormat, session, 'app-server': appServer },
  // Codex's Linux sandbox mounts over these paths, and may leave an empty file where there was none.
  housekeeping: ['.codex', '.codex/**', '.agents', '.aws'],
  hookFiles: ['.codex/hooks.json', '.codex/config.toml', ...plugInHookFiles('.codex/plugins/cache/*/*/*')],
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
  permissions,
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
  rehearsal,
  script,
  reading,
};

export const codex = withAcp(commandLine, acp);
