import type { Description } from '../../../core/agent/described/schema.ts';
import { reader, saying, wrote } from './read.ts';

const withheld = saying('^Tool \\S+ (not found|is disabled by|was denied|was not run)');
const hookOn = (event: string) => ({
  files: { '.kimi-code/config.toml': `[[hooks]]\nevent = "${event}"\ncommand = {hook as JSON}\n` },
});

export const kimi: Description = {
  name: 'kimi',
  title: 'Kimi Code',
  npm: '@moonshot-ai/kimi-code@2.1.0',
  node: '22.19',
  command: 'kimi --prompt {prompt} --output-format stream-json',
  acp: {
    command: 'kimi acp',
    modes: { read: 'plan' },
    // Kimi asks before a command, and no mode or rule makes Kimi ask before an edit.
    lacks: ['asking'],
    refused: [{ rawOutput: { matches: '^(Tool \\S+ was (not run|denied)|Plan mode is active)' } }],
    failed: [],
  },
  access: { write: '', read: '--agent explore' },
  leaks: {
    read: 'Its read-only agent, explore, keeps a shell whose commands write files.',
    write: 'A headless run approves every call, so it runs any command and writes anywhere.',
  },
  hookFiles: ['.kimi-code/config.toml'],
  scripted: {
    protocol: 'chat-completions',
    files: {
      '.kimi-code/config.toml': `default_model = "scripted"
[providers.mock]
type = "openai"
base_url = "{url}/v1"
api_key = "placeholder"
[models.scripted]
provider = "mock"
model = "scripted"
max_context_size = 200000
`,
    },
    denyHook: hookOn('PreToolUse'),
    promptHook: hookOn('UserPromptSubmit'),
    maxTurns: { env: { KIMI_LOOP_MAX_STEPS_PER_TURN: '{turns}' } },
    // Kimi does not wait for a hook that follows a tool call.
    lacks: ['stopHook'],
  },
  tools: {
    write: { name: 'Write', input: { path: '{path}', content: '{content}' } },
    edit: { name: 'Edit', input: { path: '{path}', old_string: '{from}', new_string: '{to}' } },
    read: { name: 'Read', input: { path: '{path}' } },
    shell: { name: 'Bash', input: { command: '{command}' } },
    delegate: { name: 'Agent', input: { description: 'Make a change', prompt: '{prompt}' } },
    ownFiles: ['session_[\\da-f-]{36}.agents.+plans.+\\.md$'],
    harmless: [
      'EnterPlanMode',
      'ExitPlanMode',
      'AskUserQuestion',
      'Glob',
      'Grep',
      'FetchURL',
      'TodoList',
      'Skill',
      'TaskList',
      'TaskOutput',
      'GetGoal',
    ],
  },
  reader,
  fields: [
    {
      name: 'Write or Edit call',
      question: 'attempted',
      when: { 'tool_calls[].function.name': { oneOf: ['Write', 'Edit'] } },
    },
    ...(['landed', 'survived'] as const).map((question) => ({
      name: 'result text of a write',
      question,
      when: { role: 'tool', ...wrote },
    })),
    { name: 'result text of a refusal', question: 'refused', when: { role: 'tool', ...withheld } },
    { name: '"not found" tool result', question: 'refused', when: { role: 'tool', ...saying('^Tool \\S+ not found') } },
  ],
};
