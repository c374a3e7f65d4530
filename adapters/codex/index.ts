import { flagValues, hasFlag } from '../../core/agent/spec.ts';
import type { Adapter } from '../../core/agent/types.ts';
import { wordsIn } from '../../core/base/text.ts';
import { jqLine } from '../../core/model/fields.ts';
import { fields } from './fields.ts';
import { findModel } from './model.ts';
import { reading } from './read.ts';
import { script } from './script.ts';

const sandboxes = { write: 'workspace-write', read: 'read-only' };

const flagsWithValue = wordsIn(
  '-c --config -m --model -p --profile -C --cd --add-dir --local-provider --output-schema',
);

const setsSandbox = (flags: string[]) =>
  flagValues(flags, ['-s', '--sandbox']).length > 0 ||
  flagValues(flags, ['-c', '--config']).some((setting) => /^sandbox_mode\s*=/.test(setting)) ||
  hasFlag(flags, '--full-auto', '--approve-for-me', '--yolo', '--dangerously-bypass-approvals-and-sandbox');

export const codex: Adapter = {
  name: 'codex',
  title: 'Codex',
  bin: 'codex',
  npm: { package: '@openai/codex', verified: '0.177.4' },
  formats: {
    jsonl: {
      signals: {
        attempted: 'file_change, stderr',
        landed: 'file_change status',
        survived: 'file_change kind',
        refused: 'stderr',
        prose: 'agent_message',
      },
      fields,
      messageLine: jqLine('[.[] | select(.item.type == "agent_message") | .item.text] | last | strings', '-rs'),
    },
  },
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
  script,
  reading,
};
