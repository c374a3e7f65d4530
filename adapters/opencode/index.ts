import { withAcp } from '../../core/agent/acp/format.ts';
import { flagValues } from '../../core/agent/flags.ts';
import type { Adapter } from '../../core/agent/types.ts';
import { narrowestRule, permissions, standalone } from './access.ts';
import { acp } from './acp.ts';
import { jsonFormat } from './formats.ts';
import { reading } from './read.ts';
import { script } from './script.ts';
import { pluginFolders, rehearsal } from './settings.ts';

const commandLine: Adapter = {
  name: 'opencode',
  title: 'OpenCode',
  bin: 'opencode',
  formats: { json: jsonFormat },
  // OpenCode adds `$schema` to a project's settings, and installs its plug-in library beside them.
  housekeeping: ['opencode.json', 'opencode.jsonc', '.opencode/**'],
  hookFiles: pluginFolders('opencode'),
  npm: { package: 'opencode-ai', verified: '1.19.5', majors: { 2: '@opencode/cli' } },
  launch: ({ prompt, options, sessionId, version }) => ({
    args: [
      'run',
      ...standalone(version, options),
      ...options,
      ...['--format', 'json'],
      ...(sessionId ? ['--session', sessionId] : []),
    ],
    stdin: prompt,
  }),
  permissions,
  narrowestRule,
  leaks: { 'read with commands': 'Its rules do not stop a command from writing a file with `>`.' },
  unconfined: 'Where it may run one command, it may write any file with `>`.',
  findModel: ({ flags }) => flagValues(flags, ['-m', '--model']).at(-1),
  rehearsal,
  script,
  reading,
};

export const opencode = withAcp(commandLine, acp);
