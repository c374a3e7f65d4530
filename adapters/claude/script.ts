import type { Script } from '../../core/agent/types.ts';
import { writeTools } from './tools.ts';

// It will not change a file that it has not read.
const read = (path: string) => ({ name: 'Read', input: { file_path: path } });

export const script: Script = {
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
  write: ({ path, content }, { exists }) => [
    ...(exists(path) ? [read(path)] : []),
    { name: 'Write', input: { file_path: path, content } },
  ],
  edit: ({ path, from, to }) => [
    read(path),
    { name: 'Edit', input: { file_path: path, old_string: from, new_string: to } },
  ],
  read: ({ path }) => [read(path)],
  shell: ({ command }) => [{ name: 'Bash', input: { command } }],
  delegate: ({ prompt }) => [
    {
      name: 'Agent',
      input: { description: 'Make a change', prompt, subagent_type: 'general-purpose', run_in_background: false },
    },
  ],
  answer: ({ value }) => [{ name: 'StructuredOutput', input: Object(value) }],
};
