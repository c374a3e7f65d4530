import type { Description } from '../../core/agent/described/schema.ts';
import type { DescribedSession } from '../../core/agent/described/session.ts';

const block = 'message.content[]';
const toolUse = { type: 'assistant', [`${block}.type`]: 'tool_use' };
const failedWith = (matches: string) => ({ [`${block}.is_error`]: true, [`${block}.content`]: { matches } });
const denial = '^(Qwen Code requires permission to use|Tool \\S+ was not run: it needs)';
const toolError =
  '^(Failed to edit|Could not stat|File not found|File .+ has not been read in this session)|\\nExit Code: [1-9]';
const allowed = "'--allowed-tools=run_shell_command({command})'";

export const qwen: Description = {
  name: 'qwen',
  title: 'Qwen Code',
  npm: '@qwen-code/qwen-code@0.35.1',
  node: '22',
  command: 'qwen --output-format stream-json',
  resume: '--resume {session}',
  access: {
    write: '--approval-mode auto-edit',
    'write with commands': `--approval-mode auto-edit ${allowed}`,
    read: '--approval-mode plan',
    'read with commands': `--approval-mode default ${allowed}`,
  },
  leaks: { write: 'Its edit tools also write outside the workspace.' },
  housekeeping: ['.qwen/**'],
  scripted: {
    protocol: 'chat-completions',
    write: '--approval-mode yolo',
    env: {
      OPENAI_BASE_URL: '{url}/v1',
      OPENAI_API_KEY: 'placeholder',
      OPENAI_MODEL: 'scripted',
      QWEN_CODE_SUPPRESS_YOLO_WARNING: '1',
    },
    files: {
      '.qwen/settings.json': {
        security: { auth: { selectedType: 'openai' } },
        privacy: { usageStatisticsEnabled: false },
      },
    },
  },
  tools: {
    write: { name: 'write_file', input: { file_path: '{path}', content: '{content}' }, readFirst: true },
    edit: { name: 'edit', input: { file_path: '{path}', old_string: '{from}', new_string: '{to}' }, readFirst: true },
    read: { name: 'read_file', input: { file_path: '{path}' } },
    shell: { name: 'run_shell_command', input: { command: '{command}' } },
    subagents: ['agent', 'task'],
    harmless: [
      'glob',
      'grep_search',
      'list_directory',
      'web_fetch',
      'web_search',
      'todo_write',
      'tool_search',
      'skill',
    ],
  },
  reader: {
    recognise: [{ type: 'system', subtype: 'init', qwen_code_version: { is: 'present' } }],
    rules: [
      {
        when: { type: 'system', subtype: 'init' },
        start: true,
        session: { id: 'session_id', workspace: 'cwd', model: 'model', version: 'qwen_code_version' },
      },
      { when: toolUse, call: { id: `${block}.id`, name: `${block}.name`, input: `${block}.input` } },
      {
        when: { type: 'user', [`${block}.type`]: 'tool_result' },
        result: {
          id: `${block}.tool_use_id`,
          text: `${block}.content`,
          refused: [failedWith(denial)],
          error: [failedWith(toolError)],
          failed: [{ [`${block}.is_error`]: true }],
          ok: [{ [`${block}.is_error`]: false }],
        },
      },
      {
        when: { type: 'result' },
        refusal: {
          id: 'permission_denials[].tool_use_id',
          name: 'permission_denials[].tool_name',
          input: 'permission_denials[].tool_input',
        },
      },
      {
        when: { type: 'result' },
        usage: {
          inputTokens: 'usage.input_tokens',
          cachedInputTokens: 'usage.cache_read_input_tokens',
          outputTokens: 'usage.output_tokens',
        },
      },
      {
        when: { type: 'result', subtype: 'success', is_error: false },
        message: { text: 'result' },
        end: { state: 'completed' },
      },
      { when: { type: 'result', is_error: true }, end: { state: 'failed', reason: 'error.message' } },
      { when: { type: 'result', result: { matches: '^\\[API Error: ' } }, end: { state: 'failed', reason: 'result' } },
    ],
    ignore: [{ type: { oneOf: ['stream_event', 'assistant', 'user', 'system'] } }],
  },
  fields: [
    {
      name: 'write_file or edit call',
      question: 'attempted',
      when: { ...toolUse, [`${block}.name`]: { oneOf: ['write_file', 'edit'] } },
    },
    {
      name: 'result text of a write',
      question: 'landed',
      when: {
        type: 'user',
        [`${block}.content`]: { matches: '^(Successfully (created|overwrote)|The file: .+ has been updated)' },
      },
    },
    { name: 'subtype success', question: 'survived', when: { type: 'result', subtype: 'success' } },
    {
      name: 'permission_denials',
      question: 'refused',
      when: { type: 'result', permission_denials: { is: 'non-empty' } },
    },
    { name: 'is_error true', question: 'broke', when: { type: 'result', is_error: true } },
  ],
};

const part = 'message.parts[]';
const [call, response] = [`${part}.functionCall`, `${part}.functionResponse`];
const error = `${response}.response.error`;

export const qwenSession: DescribedSession = {
  folder: ['{QWEN_RUNTIME_DIR}/projects', '{QWEN_HOME}/projects', '{HOME}/.qwen/projects'],
  companions: /\/projects\/[^/]+\/(?:(?:chats|subagents)\/.+\.json|meta\.json|extract-cursor\.json|memory\/.*)$/,
  subagentFolder: '../subagents/{id}',
  leading: [{ type: 'system', systemPayload: { is: 'present' } }],
  recognise: [
    {
      sessionId: { is: 'present' },
      uuid: { is: 'present' },
      'message.role': { is: 'present' },
      'message.content': { is: 'unset' },
    },
  ],
  identify: (field) =>
    field('agentId') ? { id: field('agentId'), parent: field('sessionId') } : { id: field('sessionId') },
  key: ['timestamp', 'uuid'],
  rules: [
    {
      when: { type: 'user', subtype: { is: 'unset' } },
      start: true,
      session: { id: 'sessionId', version: 'version', workspace: 'cwd' },
    },
    {
      when: { type: 'assistant' },
      session: { model: 'model' },
      usage: {
        inputTokens: 'usageMetadata.promptTokenCount',
        cachedInputTokens: 'usageMetadata.cachedContentTokenCount',
        outputTokens: 'usageMetadata.candidatesTokenCount',
      },
    },
    // A call that comes with the words opens the turn again.
    {
      when: { type: 'assistant', [`${part}.text`]: { matches: '\\S' }, [`${part}.thought`]: { is: 'unset' } },
      message: { text: `${part}.text` },
      end: { state: 'completed' },
    },
    {
      when: { [`${call}.name`]: { is: 'present' } },
      call: { id: `${call}.id`, name: `${call}.name`, input: `${call}.args` },
    },
    {
      when: { [`${response}.id`]: { is: 'present' } },
      result: {
        id: `${response}.id`,
        text: error,
        exitCode: 'toolCallResult.resultDisplay.exitCode',
        refused: [
          { 'toolCallResult.errorType': 'execution_denied' },
          { [error]: { matches: `${denial}|User did not allow` } },
        ],
        error: [{ [error]: { matches: toolError } }, { 'toolCallResult.executionStatus': 'error' }],
        failed: [{ [error]: { is: 'present' } }],
        ok: [{ [error]: { is: 'unset' } }],
      },
    },
  ],
};
