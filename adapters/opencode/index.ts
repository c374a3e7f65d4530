import { flagValues } from '../../core/agent/spec.ts';
import type { Adapter } from '../../core/agent/types.ts';
import { type Field, firstDiffersFromLast, jqLine, someEvent } from '../../core/model/fields.ts';
import { reading } from './read.ts';
import { script } from './script.ts';

const writeCall = { type: 'tool_use', 'part.tool': { oneOf: ['write', 'edit', 'apply_patch'] } };
const completedWrite = someEvent({ ...writeCall, 'part.state.status': 'completed' });

const fields: Field[] = [
  { name: 'write or edit tool_use', question: 'attempted', ...someEvent(writeCall) },
  { name: 'write or edit completed', question: 'landed', ...completedWrite },
  { name: 'write or edit completed', question: 'survived', ...completedWrite },
  { name: 'first and last snapshot differ', question: 'survived', ...firstDiffersFromLast('part.snapshot') },
  { name: 'tool status error', question: 'refused', ...someEvent({ type: 'tool_use', 'part.state.status': 'error' }) },
  { name: 'call of the invalid tool', question: 'refused', ...someEvent({ type: 'tool_use', 'part.tool': 'invalid' }) },
  { name: 'error event', question: 'broke', ...someEvent({ type: 'error' }) },
];

export const opencode: Adapter = {
  name: 'opencode',
  title: 'OpenCode',
  bin: 'opencode',
  npm: { package: 'opencode-ai', verified: '1.19.5' },
  formats: {
    json: {
      signals: {
        attempted: 'tool_use',
        landed: 'tool_use status',
        survived: 'part.snapshot',
        refused: 'tool_use error',
        prose: 'text',
      },
      fields,
      messageLine: jqLine('[.[] | select(.type == "text") | .part.text] | last | strings', '-rs'),
    },
  },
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
  script,
  reading,
};
