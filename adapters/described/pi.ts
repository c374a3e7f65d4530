import { outcomesBy } from '../../core/agent/described/outcomes.ts';
import type { Description } from '../../core/agent/described/schema.ts';
import type { DescribedSession } from '../../core/agent/described/session.ts';

const outcomes = outcomesBy({
  refused: '^(Tool (write|edit|bash) not found|Not permitted: )',
  error: '^(Could not find|Found \\d+ occurrences|No changes made|E[A-Z]+: )|Command exited with code',
});
const usage = {
  inputTokens: ['message.usage.input', 'message.usage.cacheRead', 'message.usage.cacheWrite'],
  cachedInputTokens: 'message.usage.cacheRead',
  outputTokens: 'message.usage.output',
  costUsd: 'message.usage.cost.total',
};
const turnEnd = (...oneOf: string[]) => ({ type: 'turn_end', 'message.stopReason': { oneOf } });

/** It has no permissions of its own, so an extension keeps edits in the workspace and the shell to the allowed commands. */
const guard = `import { existsSync, realpathSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
const commands = JSON.parse(process.env.ALLOWED_COMMANDS);
const real = (path) => (existsSync(path) ? realpathSync(path) : real(dirname(path)));
const isInside = (path) => !/^[~@]|^file:/.test(path) && (real(resolve(path)) + '/').startsWith(real('.') + '/');
const isAllowed = (line) =>
  commands.some((command) => line === command || (line.startsWith(command + ' ') && !/[;&|<>$\`\\n]/.test(line.slice(command.length))));
export default (pi) =>
  pi.on('tool_call', ({ toolName, input }) => {
    if (toolName === 'bash' && !isAllowed(input.command.trim())) return { block: true, reason: 'Not permitted: only these commands may run: ' + commands.join(', ') };
    if (['write', 'edit'].includes(toolName) && !isInside(input.path)) return { block: true, reason: 'Not permitted: the path is outside the workspace' };
  });
`;
const guarded = (tools: string) => ({
  args: `--tools read,grep,find,ls,${tools} --extension {folder}/guard.js`,
  env: { ALLOWED_COMMANDS: '{commands}' },
  files: { 'guard.js': guard },
});

export const pi: Description = {
  name: 'pi',
  title: 'pi',
  npm: '@earendil-works/pi-coding-agent@1.12.0',
  node: '22.19',
  command: 'pi --mode json -p',
  resume: '--session {session}',
  access: {
    write: guarded('edit,write'),
    'write with commands': guarded('edit,write,bash'),
    read: '--tools read,grep,find,ls',
    'read with commands': guarded('bash'),
  },
  scripted: {
    protocol: 'chat-completions',
    write: '',
    // It prints its system prompt three times, and a script has no use for one.
    args: '--model mock/scripted --system-prompt Work.',
    env: { PI_OFFLINE: '1' },
    files: {
      '.pi/agent/models.json': {
        providers: {
          mock: { baseUrl: '{url}/v1', api: 'openai-completions', apiKey: 'placeholder', models: [{ id: 'scripted' }] },
        },
      },
    },
  },
  tools: {
    write: { name: 'write', input: { path: '{path}', content: '{content}' } },
    edit: { name: 'edit', input: { path: '{path}', edits: [{ oldText: '{from}', newText: '{to}' }] } },
    read: { name: 'read', input: { path: '{path}' } },
    shell: { name: 'bash', input: { command: '{command}' } },
    harmless: ['grep', 'find', 'ls'],
  },
  reader: {
    recognise: [
      { type: 'session', version: { is: 'above zero' }, id: { is: 'present' }, cwd: { is: 'present' } },
      { type: 'tool_execution_start', toolCallId: { is: 'present' }, args: { is: 'present' } },
    ],
    rules: [
      { when: { type: 'session' }, start: true, session: { id: 'id', workspace: 'cwd' } },
      { when: { type: 'tool_execution_start' }, call: { id: 'toolCallId', name: 'toolName', input: 'args' } },
      {
        when: { type: 'tool_execution_end' },
        result: {
          id: 'toolCallId',
          exitCode: 'result.structuredContent.exit_code',
          ...outcomes('isError', 'result.content[].text'),
        },
      },
      {
        when: { type: 'message_end', 'message.role': 'assistant', 'message.content[].type': 'text' },
        message: { text: 'message.content[].text' },
      },
      { when: { type: 'turn_end' }, session: { model: 'message.model' }, usage },
      { when: turnEnd('stop'), end: { state: 'completed' } },
      { when: turnEnd('error', 'aborted'), end: { state: 'failed', reason: 'message.errorMessage' } },
    ],
    ignore: [
      {
        type: {
          matches: '^((agent|turn|message|compaction|auto_retry|auto_compaction|queue)_|tool_execution_update$)',
        },
      },
    ],
  },
  fields: [
    {
      name: 'write or edit call',
      question: 'attempted',
      when: { type: 'tool_execution_start', toolName: { oneOf: ['write', 'edit'] } },
    },
    ...(['landed', 'survived'] as const).map((question) => ({
      name: 'write or edit with no error',
      question,
      when: { type: 'tool_execution_end', toolName: { oneOf: ['write', 'edit'] }, isError: false },
    })),
    { name: 'tool isError', question: 'refused', when: { type: 'tool_execution_end', isError: true } },
    { name: 'stopReason error', question: 'broke', when: { type: 'turn_end', 'message.stopReason': 'error' } },
  ],
};

const block = 'message.content[]';
const reply = { 'message.role': 'assistant' };

export const piSession: DescribedSession = {
  folder: ['{PI_CODING_AGENT_DIR}/sessions', '{HOME}/.pi/agent/sessions'],
  // Its output begins with the same row.
  leading: [{ type: 'session' }],
  recognise: [
    { type: 'model_change', modelId: { is: 'present' } },
    { type: 'message', 'message.timestamp': { is: 'above zero' } },
  ],
  identify: (_field, path) => ({ id: /([^_/]+)\.jsonl/.exec(path)?.[1] }),
  key: ['timestamp', 'id', 'type'],
  rules: [
    { when: { type: 'session' }, session: { id: 'id', workspace: 'cwd' } },
    { when: { 'message.role': 'user' }, start: true },
    { when: reply, session: { model: 'message.model' }, usage },
    { when: { ...reply, [`${block}.type`]: 'text' }, message: { text: `${block}.text` } },
    {
      when: { ...reply, [`${block}.type`]: 'toolCall' },
      call: { id: `${block}.id`, name: `${block}.name`, input: `${block}.arguments` },
    },
    {
      when: { 'message.role': 'toolResult' },
      result: { id: 'message.toolCallId', ...outcomes('message.isError', `${block}.text`) },
    },
    { when: { 'message.stopReason': 'stop' }, end: { state: 'completed' } },
    {
      when: { 'message.stopReason': { oneOf: ['error', 'aborted'] } },
      end: { state: 'failed', reason: 'message.errorMessage' },
    },
  ],
};
