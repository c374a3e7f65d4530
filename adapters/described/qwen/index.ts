import type { Description } from '../../../core/agent/described/schema.ts';
import { hookIn, plugInHookFiles } from '../../../core/agent/hooks.ts';
import { block, reader, toolUse } from './read.ts';

const settings = '.qwen/settings.json';
const allowed = "'--allowed-tools=run_shell_command({command})'";

export const qwen: Description = {
  name: 'qwen',
  title: 'Qwen Code',
  npm: '@qwen-code/qwen-code@0.35.1',
  node: '22',
  command: 'qwen --output-format stream-json',
  acp: {
    command: 'qwen --acp',
    asking: '--approval-mode default',
    refused: [
      {
        'content[].content.text': {
          matches: '^(Tool \\S+ was canceled by the user|Tool blocked by plan mode|Plan mode blocked)',
        },
      },
    ],
    notice: [{ 'content.text': { matches: '^✗ \\*\\*\\w+ blocked' } }],
    failed: [],
  },
  resume: '--resume {session}',
  access: {
    write: '--approval-mode auto-edit',
    'write with commands': `--approval-mode auto-edit ${allowed}`,
    read: '--approval-mode plan',
    'read with commands': `--approval-mode default ${allowed}`,
  },
  leaks: { write: 'Its edit tools also write outside the workspace.' },
  housekeeping: ['.qwen/**'],
  hookFiles: [settings, ...plugInHookFiles('.qwen/extensions/*')],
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
      [settings]: {
        security: { auth: { selectedType: 'openai' } },
        // Over ACP, Qwen Code would ask the model after each turn what the user might type next.
        ui: { enableFollowupSuggestions: false },
        privacy: { usageStatisticsEnabled: false },
      },
    },
    denyHook: hookIn(settings, 'deny'),
    stopHook: hookIn(settings, 'stop'),
    promptHook: hookIn(settings, 'prompt'),
    maxTurns: '--max-session-turns {turns}',
    subagent: { files: { [settings]: { tools: { visible: ['agent'] } } } },
  },
  tools: {
    write: { name: 'write_file', input: { file_path: '{path}', content: '{content}' }, readFirst: true },
    edit: { name: 'edit', input: { file_path: '{path}', old_string: '{from}', new_string: '{to}' }, readFirst: true },
    read: { name: 'read_file', input: { file_path: '{path}' } },
    shell: { name: 'run_shell_command', input: { command: '{command}' } },
    delegate: { name: 'agent', input: { description: 'Make a change', prompt: '{prompt}', run_in_background: false } },
    subagents: ['task'],
    ownFiles: ['\\.qwen.(plans|projects.+memory).+\\.md$'],
    harmless: [
      'enter_plan_mode',
      'exit_plan_mode',
      'ask_user_question',
      'read_many_files',
      'search_file_content',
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
  reader,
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
