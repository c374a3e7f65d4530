import type { Connecting, Launching } from '../../core/agent/launching.ts';
import { hasFlag } from '../../core/agent/spec.ts';
import { writeTools } from './tools.ts';

const MANY = 100;
const modes = { write: 'acceptEdits', read: 'dontAsk' };

/** A command as it stands, and with further arguments. */
const allowRules = (command: string) => {
  const literal = command.replace(/[\\()]/g, '\\$&');
  return [`Bash(${literal})`, `Bash(${literal}:*)`];
};

export const launching: Launching = {
  npm: { package: '@anthropic-ai/claude-code', verified: '2.1.358' },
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
};

export const connection: Connecting = {
  protocol: 'anthropic-messages',
  features: ['maxTurns', 'withholdTools', 'outputSchema', 'retries', 'resume'],
  connect: ({ url, retries, maxTurns, withholdTools, outputSchema }) => ({
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: 'placeholder',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      CLAUDE_CODE_MAX_RETRIES: String(retries),
      DISABLE_AUTOUPDATER: '1',
    },
    args: [
      // Even with a fresh home, it would load instructions and MCP servers from every folder above.
      ...['--setting-sources', ''],
      ...(maxTurns ? ['--max-turns', String(maxTurns)] : []),
      ...(withholdTools ? [`--disallowedTools=${[...writeTools, 'Bash'].join()}`] : []),
      ...(outputSchema ? ['--json-schema', outputSchema.json] : []),
    ],
  }),
};
