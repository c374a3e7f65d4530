import type { Description } from '../../core/agent/described/schema.ts';
import type { DescribedSession } from '../../core/agent/described/session.ts';

const call = { id: 'data.toolCallId', name: 'data.toolName', input: 'data.arguments', parent: 'data.parentToolCallId' };
const failedWith = (matches: string) => ({ 'data.success': false, 'data.error.message': { matches } });
const finished = { type: 'tool.execution_complete' };
// Without this flag, it may write anywhere in the temporary folder.
const edits = '--allow-tool=write --disallow-temp-dir';
const allowed = "'--allow-tool=shell({program}:*)'";

export const copilot: Description = {
  name: 'copilot',
  title: 'GitHub Copilot CLI',
  npm: '@github/copilot@1.0.102',
  command: 'copilot --prompt={prompt} --output-format json',
  resume: '--resume={session}',
  access: {
    write: edits,
    'write with commands': `${edits} ${allowed}`,
    read: '--deny-tool=write --deny-tool=shell',
    'read with commands': `--deny-tool=write ${allowed}`,
  },
  leaks: {
    'read with commands': 'Its rules allow a program and not a line, so allowing `node test.js` allows `node -e` too.',
  },
  unconfined: 'Where it may run one command, it may run the same program with any arguments.',
  scripted: {
    protocol: 'chat-completions',
    write: `${edits} --allow-tool=shell`,
    env: {
      COPILOT_PROVIDER_BASE_URL: '{url}/v1',
      COPILOT_PROVIDER_API_KEY: 'placeholder',
      COPILOT_MODEL: 'scripted',
      COPILOT_OFFLINE: 'true',
      COPILOT_AUTO_UPDATE: 'false',
    },
  },
  tools: {
    write: { name: 'create', input: { path: '{path}', file_text: '{content}' }, overwrites: false },
    edit: { name: 'edit', input: { path: '{path}', old_str: '{from}', new_str: '{to}' } },
    read: { name: 'view', input: { path: '{path}' } },
    shell: { name: 'bash', input: { command: '{command}', description: 'Run the command' } },
    otherWrites: [{ name: 'apply_patch', input: '{patch}' }],
    subagents: ['task'],
    harmless: ['grep', 'rg', 'glob', 'web_fetch', 'report_intent', 'skill', 'read_bash', 'list_bash', 'sql'],
  },
  reader: {
    recognise: [
      {
        type: { matches: '^(session|user|assistant|tool)\\.\\w+$' },
        data: { is: 'present' },
        timestamp: { is: 'present' },
        parentId: { is: 'present' },
      },
    ],
    rules: [
      { when: { type: 'session.tools_updated' }, session: { model: 'data.model' } },
      { when: { type: 'user.message', agentId: { is: 'unset' } }, start: true },
      { when: { type: 'tool.execution_start' }, call },
      {
        when: finished,
        result: {
          id: 'data.toolCallId',
          text: 'data.error.message',
          exitCode: 'data.shellExecution.exitCode',
          refused: [{ 'data.error.code': { oneOf: ['denied', 'rejected'] } }],
          error: [
            failedWith(
              '^(No match found|Multiple matches|Path .*(not exist|already exists)|Unhandled error: Error: E[A-Z]+:)',
            ),
          ],
          failed: [{ 'data.success': false }],
          ok: [{ 'data.success': true }],
        },
      },
      { when: { type: 'assistant.message', agentId: { is: 'unset' } }, message: { text: 'data.content' } },
      { when: { type: 'session.error' }, end: { state: 'failed', reason: 'data.message' } },
      { when: { type: 'result' }, session: { id: 'sessionId' } },
      { when: { type: 'result', exitCode: 0 }, end: { state: 'completed' } },
    ],
    ignore: [
      { type: { matches: '^(session|user|assistant|model|subagent|skill|system)\\.' } },
      { type: { oneOf: ['tool.shell_output', 'tool.execution_partial_result', 'tool.execution_progress'] } },
    ],
  },
  fields: [
    {
      name: 'create or edit call',
      question: 'attempted',
      when: { type: 'tool.execution_start', 'data.toolName': { oneOf: ['create', 'edit', 'apply_patch'] } },
    },
    { name: 'fileEdits non-empty', question: 'landed', when: { ...finished, 'data.fileEdits': { is: 'non-empty' } } },
    {
      name: 'filesModified non-empty',
      question: 'survived',
      when: { type: 'result', 'usage.codeChanges.filesModified': { is: 'non-empty' } },
    },
    { name: 'error code denied', question: 'refused', when: { ...finished, 'data.error.code': 'denied' } },
    { name: 'session.error', question: 'broke', when: { type: 'session.error' } },
  ],
};

const ofMainAgent = { agentId: { is: 'unset' }, 'data.parentToolCallId': { is: 'unset' } } as const;

export const copilotSession: DescribedSession = {
  folder: ['{COPILOT_HOME}/session-state', '{HOME}/.copilot/session-state'],
  companions: /\/session-state\/[\da-f-]{36}\/(?!events\.jsonl)/,
  recognise: [{ type: 'session.start', 'data.producer': { is: 'present' } }],
  identify: (field) => ({ id: field('data.sessionId') }),
  key: ['timestamp', 'id'],
  rules: [
    ...(copilot.reader?.rules ?? []),
    {
      when: { type: 'session.start' },
      session: { id: 'data.sessionId', version: 'data.copilotVersion', workspace: 'data.context.cwd' },
    },
    {
      when: { type: 'session.usage_record' },
      session: { model: 'data.usage.model' },
      usage: {
        inputTokens: 'data.usage.inputTokens',
        cachedInputTokens: 'data.usage.cacheReadTokens',
        outputTokens: 'data.usage.outputTokens',
      },
    },
    {
      when: { type: 'assistant.message', ...ofMainAgent, 'data.toolRequests[].name': { is: 'unset' } },
      end: { state: 'completed' },
    },
    { when: { type: 'abort', ...ofMainAgent }, end: { state: 'cut-off', reason: 'data.reason' } },
  ],
};
