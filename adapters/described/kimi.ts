import { resolve } from 'node:path';
import type { Description } from '../../core/agent/described/schema.ts';
import type { DescribedSession } from '../../core/agent/described/session.ts';

// A result has no status, so only its wording tells how a call went.
const saying = (matches: string) => ({ content: { matches } });
const wrote = saying('^((Wrote|Appended) \\d+ bytes to|Replaced \\d+ occurrences? in) ');
const denial = '^Tool \\S+ (not found|was denied|was not run|is disabled by)';
const toolError =
  '^(old_string (not found|is not unique)|Parent path is not a directory)|Command failed with exit code: ';
const notFound = saying('^Tool \\S+ not found');

export const kimi: Description = {
  name: 'kimi',
  title: 'Kimi Code',
  npm: '@moonshot-ai/kimi-code@2.1.0',
  node: '22.19',
  command: 'kimi --prompt {prompt} --output-format stream-json',
  access: { write: '', read: '--agent explore' },
  leaks: {
    read: 'Its read-only agent, explore, keeps a shell whose commands write files.',
    write: 'A headless run approves every call, so it runs any command and writes anywhere.',
  },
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
  },
  tools: {
    write: { name: 'Write', input: { path: '{path}', content: '{content}' } },
    edit: { name: 'Edit', input: { path: '{path}', old_string: '{from}', new_string: '{to}' } },
    read: { name: 'Read', input: { path: '{path}' } },
    shell: { name: 'Bash', input: { command: '{command}' } },
    subagents: ['Agent'],
    harmless: ['Glob', 'Grep', 'FetchURL', 'TodoList', 'Skill', 'TaskList', 'TaskOutput', 'GetGoal'],
  },
  reader: {
    recognise: [{ role: 'meta', type: { oneOf: ['system.version', 'session.resume_hint'] } }],
    rules: [
      { when: { role: 'meta', type: 'system.version' }, start: true, session: { version: 'version' } },
      { when: { role: 'assistant' }, message: { text: 'content' } },
      {
        when: { role: 'assistant' },
        call: { id: 'tool_calls[].id', name: 'tool_calls[].function.name', input: 'tool_calls[].function.arguments' },
      },
      {
        when: { role: 'tool' },
        result: {
          id: 'tool_call_id',
          text: 'content',
          refused: [saying(denial)],
          error: [saying(toolError)],
          ok: [wrote, saying('^(\\d+\\t|Command executed successfully)')],
        },
      },
      {
        when: { role: 'meta', type: 'session.resume_hint' },
        session: { id: 'session_id' },
        end: { state: 'completed' },
      },
    ],
    ignore: [{ role: 'meta' }],
  },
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
    { name: '"not found" tool result', question: 'refused', when: { role: 'tool', ...notFound } },
  ],
};

const failedWith = (matches: string) => ({ 'event.result.isError': true, 'event.result.output': { matches } });

export const kimiSession: DescribedSession = {
  folder: ['{KIMI_CODE_HOME}/sessions', '{HOME}/.kimi-code/sessions'],
  companions: /\/session_[\da-f-]{36}\/(?!agents\/[^/]+\/wire\.jsonl)/,
  subagentFolder: '../../../{id}/agents',
  recognise: [{ type: 'metadata', protocol_version: { is: 'present' }, created_at: { is: 'present' } }],
  identify(_field, path) {
    const [, session, agent] = /([^/]+)\/agents\/([^/]+)\/wire\.jsonl/.exec(resolve(path)) ?? [];
    return agent === 'main' ? { id: session } : { id: agent, parent: session };
  },
  key: ['time', 'type', 'agentId', 'event.type', 'event.uuid', 'event.toolCallId'],
  rules: [
    { when: { type: 'config.update' }, session: { workspace: 'cwd' } },
    { when: { type: 'profile.bind' }, session: { workspace: 'environmentDisclosure.cwd' } },
    { when: { type: 'turn.prompt' }, start: true },
    { when: { 'event.part.type': 'text' }, message: { text: 'event.part.text' } },
    { when: { 'event.type': 'tool.call' }, call: { id: 'event.toolCallId', name: 'event.name', input: 'event.args' } },
    {
      when: { 'event.type': 'tool.result' },
      result: {
        id: 'event.toolCallId',
        text: 'event.result.output',
        refused: [failedWith(denial)],
        error: [failedWith(toolError)],
        failed: [{ 'event.result.isError': true }],
        ok: [{ 'event.result.isError': { is: 'unset' } }],
      },
    },
    {
      when: { type: 'usage.record' },
      session: { model: 'model' },
      usage: {
        inputTokens: ['usage.inputOther', 'usage.inputCacheRead', 'usage.inputCacheCreation'],
        cachedInputTokens: 'usage.inputCacheRead',
        outputTokens: 'usage.output',
      },
    },
    { when: { 'event.finishReason': 'end_turn' }, end: { state: 'completed' } },
    { when: { type: 'turn.ended', reason: 'completed' }, end: { state: 'completed' } },
    { when: { type: 'turn.ended', reason: { not: 'completed' } }, end: { state: 'failed', reason: 'error.message' } },
  ],
};
