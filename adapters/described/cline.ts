import * as z from 'zod';
import type { Description } from '../../core/agent/described/schema.ts';
import type { DescribedSession } from '../../core/agent/described/session.ts';
import { parserOf } from '../../core/agent/parser.ts';
import { parseJson } from '../../core/base/json.ts';

const inner = (type: string) => ({ type: 'agent_event', 'event.type': type });
const toolCall = { ...inner('content_start'), 'event.contentType': 'tool' };
const toolResult = { ...inner('content_end'), 'event.contentType': 'tool' };
const ofMainAgent = { 'event.parentAgentId': { is: 'unset' } } as const;

export const cline: Description = {
  name: 'cline',
  title: 'Cline',
  npm: 'cline@3.0.76',
  // It takes a prompt with no space in it for a mistyped command.
  command: "cline --json '{prompt} '",
  access: { write: '--auto-approve true', read: '--plan' },
  leaks: {
    read: 'Its plan mode stops `>` and known commands, but an interpreter such as `node -e` still writes files.',
    write: 'It can only approve all tools or none, so with write access it runs any command and writes anywhere.',
  },
  scripted: {
    protocol: 'chat-completions',
    // It could otherwise hand the run to a daemon that is already running, with that one's model.
    env: { CLINE_NO_AUTO_UPDATE: '1', CLINE_TELEMETRY_DISABLED: '1', CLINE_SESSION_BACKEND_MODE: 'local' },
    files: {
      '.cline/data/settings/providers.json': {
        version: 1,
        lastUsedProvider: 'openai-compatible',
        providers: {
          'openai-compatible': {
            settings: { provider: 'openai-compatible', apiKey: 'placeholder', model: 'scripted', baseUrl: '{url}/v1' },
            updatedAt: '2026-01-01T00:00:00.000Z',
            tokenSource: 'manual',
          },
        },
      },
    },
  },
  tools: {
    write: { name: 'editor', input: { path: '{path}', new_text: '{content}' }, overwrites: false },
    edit: { name: 'editor', input: { path: '{path}', old_text: '{from}', new_text: '{to}' } },
    read: { name: 'read_files', input: { files: [{ path: '{path}' }] } },
    shell: { name: 'run_commands', input: { commands: ['{command}'] } },
    close: { name: 'submit_and_exit', input: { summary: '{text}', verified: true } },
    otherWrites: [{ name: 'apply_patch', input: { input: '{patch}' } }],
    subagents: ['spawn_agent'],
    harmless: ['search_codebase', 'fetch_web_content', 'skills', 'ask_question'],
  },
  reader: {
    recognise: [
      { type: 'agent_event', ts: { is: 'present' }, 'event.type': { is: 'present' } },
      { type: 'hook_event', ts: { is: 'present' }, hookEventName: { is: 'present' } },
    ],
    rules: [
      {
        when: { ...inner('iteration_start'), ...ofMainAgent, 'event.iteration': 1 },
        start: true,
        session: { id: 'event.conversationId' },
      },
      { when: toolCall, call: { id: 'event.toolCallId', name: 'event.toolName', input: 'event.input' } },
      {
        when: toolResult,
        result: {
          id: 'event.toolCallId',
          text: ['event.output.error', 'event.output[].error', 'event.error'],
          refused: [
            {
              'event.output.error': {
                matches:
                  '^(Tool call \\S+ was rejected before execution: AI_NoSuchToolError|Command not executed: )|requires approval',
              },
            },
          ],
          error: [
            { 'event.output.error': { matches: '^Editor operation failed: ' } },
            { 'event.output[].error': { matches: '^(Command exited with code|Error reading file)' } },
          ],
          failed: [
            { 'event.error': { is: 'present' } },
            { 'event.output.success': false },
            { 'event.output[].success': false },
          ],
          ok: [
            { 'event.output.success': true },
            { 'event.output[].success': true },
            { 'event.output.finishReason': 'completed' },
            { 'event.toolName': 'submit_and_exit' },
          ],
        },
      },
      {
        when: { ...inner('content_end'), ...ofMainAgent, 'event.contentType': 'text' },
        message: { text: 'event.text' },
      },
      { when: { ...toolCall, 'event.toolName': 'submit_and_exit' }, message: { text: 'event.input.summary' } },
      {
        when: { type: 'run_result' },
        session: { model: 'model.id' },
        usage: {
          inputTokens: 'aggregateUsage.inputTokens',
          cachedInputTokens: 'aggregateUsage.cacheReadTokens',
          outputTokens: 'aggregateUsage.outputTokens',
          costUsd: 'aggregateUsage.totalCost',
        },
      },
      { when: { type: 'run_result', finishReason: 'completed' }, end: { state: 'completed' } },
      { when: { type: 'run_result', finishReason: { not: 'completed' } }, end: { state: 'failed', reason: 'text' } },
    ],
    ignore: [
      { type: { oneOf: ['hook_event', 'run_start'] } },
      { type: 'agent_event', 'event.type': { matches: '^(iteration_|content_|usage$|notice$|error$|done$)' } },
    ],
  },
  fields: [
    { name: 'editor call', question: 'attempted', when: { ...toolCall, 'event.toolName': 'editor' } },
    ...(['landed', 'survived'] as const).map((question) => ({
      name: 'editor success',
      question,
      when: { ...toolResult, 'event.toolName': 'editor', 'event.output.success': true },
    })),
    { name: 'tool error present', question: 'refused', when: { ...toolResult, 'event.error': { is: 'present' } } },
    {
      name: 'finishReason not completed',
      question: 'broke',
      when: { type: 'run_result', finishReason: { not: 'completed' } },
    },
  ],
};

const parseFile = parserOf(
  z.looseObject({
    sessionId: z.string(),
    system_prompt: z.string().optional(),
    messages: z.array(z.looseObject({ content: z.array(z.looseObject({})).catch([]) })),
  }),
);

/** The file is one value. Each message becomes a row, and each call and result becomes the event that is printed for it. */
function split(value: unknown): unknown[] {
  const file = parseFile(value);
  if (!file) return [value];
  const cwd = /Working Directory: (.+)/.exec(file.system_prompt ?? '')?.[1];
  const rows = file.messages.flatMap((message) => [
    message,
    ...message.content.flatMap(
      ({ type, id, tool_use_id: toolCallId = id, name: toolName, input, content, is_error }) => {
        const output = (typeof content === 'string' && parseJson(content)) || content;
        const event = { contentType: 'tool', toolCallId, toolName, input, output, error: is_error ? 'failed' : null };
        const stage = type === 'tool_use' ? 'content_start' : 'content_end';
        return toolCallId ? { ts: message.ts, type: 'agent_event', event: { type: stage, ...event } } : [];
      },
    ),
  ]);
  return [{ ...file, messages: null, cwd }, ...rows];
}

export const clineSession: DescribedSession = {
  folder: [
    '{CLINE_SESSION_DATA_DIR}',
    '{CLINE_DATA_DIR}/sessions',
    '{CLINE_DIR}/data/sessions',
    '{HOME}/.cline/data/sessions',
  ],
  companions: /\/sessions\/([^/]+)\/\1(?!\.messages)[^/]*\.json$/,
  split,
  recognise: [{ sessionId: { is: 'present' }, version: { is: 'above zero' }, updated_at: { is: 'present' } }],
  identify: (field) => ({ id: field('sessionId'), parent: field('origin.parentThreadId') }),
  key: ['ts', 'id', 'event.type', 'event.toolCallId'],
  rules: [
    {
      when: { sessionId: { is: 'present' } },
      session: { id: 'sessionId', version: 'origin.version', workspace: 'cwd' },
    },
    { when: { role: 'user', 'content[].tool_use_id': { is: 'unset' } }, start: true },
    {
      when: { role: 'assistant' },
      session: { model: 'modelInfo.id' },
      usage: {
        inputTokens: 'metrics.inputTokens',
        cachedInputTokens: 'metrics.cacheReadTokens',
        outputTokens: 'metrics.outputTokens',
        costUsd: 'metrics.cost',
      },
    },
    // A call that comes with the words opens the turn again.
    {
      when: { role: 'assistant', 'content[].type': 'text', 'metadata.displayOnly': { is: 'unset' } },
      message: { text: 'content[].text' },
      end: { state: 'completed' },
    },
    { when: { 'metadata.displayRole': 'error' }, end: { state: 'failed', reason: 'content[].text' } },
    ...(cline.reader?.rules ?? []),
    { when: { ...toolResult, 'event.toolName': 'submit_and_exit' }, end: { state: 'completed' } },
  ],
};
