import { outcomesBy } from '../../core/agent/described/outcomes.ts';
import type { Description } from '../../core/agent/described/schema.ts';
import type { DescribedSession } from '../../core/agent/described/session.ts';

const outcomes = outcomesBy({
  refused: '^Error: Tool \\S+ is not permitted',
  error: '^Error: Error(: The text to replace| (writing|reading) file)|\\[Process exited with code',
});
const writes = { toolId: { oneOf: ['Create', 'Edit', 'ApplyPatch'] } };

export const droid: Description = {
  name: 'droid',
  title: 'Droid',
  npm: 'droid@0.215.0',
  command: 'droid exec --output-format stream-json',
  access: { write: '--auto low --remove-tools Execute', 'write with commands': '--auto medium', read: '' },
  leaks: {
    read: 'In its read-only mode, a shell command writes files if the model rates its risk as low.',
    write:
      'Its tools write outside the workspace, and where it may run one command it may run any that the model rates as of medium risk.',
  },
  scripted: {
    protocol: 'chat-completions',
    write: '--auto high',
    args: '--model custom:scripted-0',
    files: {
      '.factory/settings.json': {
        customModels: [
          {
            model: 'scripted',
            displayName: 'scripted',
            baseUrl: '{url}/v1',
            apiKey: 'placeholder',
            provider: 'generic-chat-completion-api',
          },
        ],
      },
    },
  },
  tools: {
    write: { name: 'Create', input: { file_path: '{path}', content: '{content}' } },
    edit: { name: 'Edit', input: { file_path: '{path}', old_str: '{from}', new_str: '{to}' } },
    read: { name: 'Read', input: { file_path: '{path}' } },
    // The model rates its own commands, and the lowest rating shows the most that a level lets through.
    shell: {
      name: 'Execute',
      input: {
        summary: 'Run the command',
        command: '{command}',
        riskLevelReason: 'It is part of the task',
        riskLevel: 'low',
      },
    },
    otherWrites: [{ name: 'ApplyPatch', input: { input: '{patch}' } }],
    subagents: ['Task'],
    harmless: ['LS', 'Grep', 'Glob', 'WebSearch', 'FetchUrl', 'TodoWrite', 'ToolSearch', 'Skill'],
  },
  reader: {
    recognise: [
      { type: 'system', subtype: 'init', reasoning_effort: { is: 'present' }, mcp_servers: { is: 'unset' } },
      { type: 'tool_call', messageId: { is: 'present' }, toolId: { is: 'present' } },
      { type: 'completion', finalText: { is: 'present' } },
    ],
    rules: [
      {
        when: { type: 'system', subtype: 'init' },
        start: true,
        session: { id: 'session_id', workspace: 'cwd', model: 'model' },
      },
      { when: { type: 'tool_call' }, call: { id: 'id', name: 'toolId', input: 'parameters' } },
      { when: { type: 'tool_result' }, result: { id: 'id', ...outcomes('isError', 'error.message') } },
      { when: { type: 'message', role: 'assistant' }, message: { text: 'text' } },
      {
        when: { type: 'completion' },
        usage: {
          inputTokens: ['usage.input_tokens', 'usage.cache_read_input_tokens', 'usage.cache_creation_input_tokens'],
          cachedInputTokens: 'usage.cache_read_input_tokens',
          outputTokens: 'usage.output_tokens',
          isTotal: true,
        },
        end: { state: 'completed' },
      },
      { when: { type: 'error', message: { matches: 'insufficient permission' } }, refusal: { reason: 'message' } },
      { when: { type: 'error' }, end: { state: 'failed', reason: 'message' } },
    ],
    ignore: [{ type: { oneOf: ['message', 'reasoning'] } }],
  },
  fields: [
    { name: 'Create or Edit call', question: 'attempted', when: { type: 'tool_call', ...writes } },
    ...(['landed', 'survived'] as const).map((question) => ({
      name: 'Create or Edit with no error',
      question,
      when: { type: 'tool_result', ...writes, isError: false },
    })),
    {
      name: '"not permitted" error',
      question: 'refused',
      when: { type: 'tool_result', 'error.message': { matches: 'is not permitted' } },
    },
    { name: 'error event', question: 'broke', when: { type: 'error' } },
  ],
};

const block = 'message.content[]';

export const droidSession: DescribedSession = {
  folder: ['{FACTORY_HOME_OVERRIDE}/.factory/sessions', '{HOME}/.factory/sessions'],
  companions: /\/[\da-f-]{36}\.settings\.json/,
  recognise: [{ type: 'session_start', owner: { is: 'present' } }],
  identify: (field) => ({ id: field('id'), parent: field('callingSessionId') }),
  key: ['timestamp', 'id'],
  rules: [
    { when: { type: 'session_start' }, session: { id: 'id', workspace: 'cwd' } },
    { when: { 'message.role': 'user', [`${block}.type`]: 'text', 'message.visibility': { is: 'unset' } }, start: true },
    // A call that comes with the words opens the turn again.
    {
      when: { 'message.role': 'assistant', [`${block}.type`]: 'text' },
      session: { model: 'message.modelId' },
      message: { text: `${block}.text` },
      end: { state: 'completed' },
    },
    {
      when: { [`${block}.type`]: 'tool_use' },
      call: { id: `${block}.id`, name: `${block}.name`, input: `${block}.input` },
    },
    {
      when: { [`${block}.type`]: 'tool_result' },
      result: { id: `${block}.tool_use_id`, ...outcomes(`${block}.is_error`, `${block}.content`) },
    },
    { when: { type: 'agent_turn_outcome', reason: { not: 'completed' } }, end: { state: 'failed', reason: 'reason' } },
  ],
};
