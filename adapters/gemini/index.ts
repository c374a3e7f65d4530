import { withAcp } from '../../core/agent/acp/format.ts';
import { flagsTaking } from '../../core/agent/flags.ts';
import { plugInHookFiles } from '../../core/agent/hooks.ts';
import type { Adapter } from '../../core/agent/types.ts';
import { narrowestRule, permissions } from './access.ts';
import { acp } from './acp.ts';
import { streamFormat, summaryFormat } from './formats.ts';
import { streamReading } from './read.ts';
import { script } from './script.ts';
import { rejectFork, session } from './session.ts';
import { rehearsal, trust } from './settings.ts';

const commandLine: Adapter = {
  name: 'gemini',
  title: 'Gemini CLI',
  bin: 'gemini',
  formats: { 'stream-json': streamFormat, json: summaryFormat, session },
  // Gemini CLI's action writes the settings, a folder of logs, and a file for signing in to Google Cloud.
  housekeeping: ['.gemini/**', 'gemini-artifacts/**', 'gha-creds-*.json'],
  hookFiles: ['.gemini/settings.json', ...plugInHookFiles('.gemini/extensions/*')],
  npm: { package: '@google/gemini-cli', verified: '0.72.0' },
  launch: ({ format, prompt, options, sessionId }) => ({
    args: [
      ...options,
      '--output-format',
      format === 'session' ? 'stream-json' : format,
      ...(sessionId ? ['--resume', sessionId] : []),
    ],
    stdin: prompt,
  }),
  permissions,
  trust,
  narrowestRule,
  resumeFlags: {
    ...flagsTaking(0, '-s --sandbox --skip-trust -d --debug'),
    ...flagsTaking(1, '-m --model -e --extensions --include-directories'),
    ...flagsTaking(1, '--allowed-tools --allowed-mcp-server-names --policy --admin-policy'),
  },
  resumeDrops: ['-p', '--prompt', '-o', '--approval-mode', '-r', '--session-id', '--session-file'],
  rehearsal,
  script,
  reading: { ...streamReading, reject: rejectFork },
};

export const gemini = withAcp(commandLine, acp);
