import { hasFlag } from '../../core/agent/spec.ts';
import type { Adapter } from '../../core/agent/types.ts';
import { messageLine, resultFields, streamFields } from './fields.ts';
import { reading } from './read.ts';
import { script } from './script.ts';

const MANY = 100;
const modes = { write: 'acceptEdits', read: 'dontAsk' };

/** A command as it stands, and with further arguments. */
const allowRules = (command: string) => {
  const literal = command.replace(/[\\()]/g, '\\$&');
  return [`Bash(${literal})`, `Bash(${literal}:*)`];
};

export const claude: Adapter = {
  name: 'claude',
  title: 'Claude Code',
  bin: 'claude',
  npm: { package: '@anthropic-ai/claude-code', verified: '2.1.358' },
  formats: {
    'stream-json': {
      signals: {
        attempted: 'tool_use',
        landed: 'tool_result',
        survived: 'tool_use_result',
        refused: 'permission_denials',
        prose: 'result',
      },
      fields: streamFields,
      messageLine,
    },
    json: {
      signals: { attempted: null, landed: null, survived: null, refused: 'permission_denials', prose: 'result' },
      fields: resultFields,
      messageLine,
      lastEventOf: {
        format: 'stream-json',
        matches: (event) => event instanceof Object && 'type' in event && event.type === 'result',
      },
    },
  },
  launch: ({ format, prompt, options, sessionId }) => ({
    args: [
      '-p',
      ...options,
      ...['--output-format', format],
      ...(format === 'stream-json' ? ['--verbose'] : []),
      ...(sessionId ? ['--resume', sessionId] : []),
    ],
    stdin: prompt,
  }),
  permissions({ access, commands, folders, flags, scripted }) {
    const isSet = hasFlag(flags, '--permission-mode', '--dangerously-skip-permissions');
    // Bare `Bash` is a shell with no sandbox, fit only for our own scripts.
    const rules = scripted && access === 'write' ? ['Bash'] : commands.flatMap(allowRules);
    return {
      args: [
        ...(access === 'default' || isSet ? [] : ['--permission-mode', modes[access]]),
        ...(rules.length > 0 ? ['--allowedTools', ...rules] : []),
        ...folders.map((folder) => `--add-dir=${folder}`),
      ],
    };
  },
  outputFlags: ['--debug-file'],
  resumeFlags: {
    '--model': 1,
    '--settings': 1,
    '--setting-sources': 1,
    '--json-schema': 1,
    '--mcp-config': MANY,
    '--add-dir': MANY,
    '--allowedTools': MANY,
    '--allowed-tools': MANY,
  },
  script,
  reading,
};
