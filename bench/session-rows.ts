import { commandAt } from './inputs.ts';

/** One agent's session file, with the kinds of row, their order of fields and about their shares in real files. */
export interface Layout {
  path: string;
  start: object[];
  prompt(): object[];
  step(call: number, output: string): object[];
  answer(): object[];
  /** For a file that is not one row a line. */
  save?(rows: object[]): string;
}

interface Makers {
  id(): string;
  time(): string;
  text(meanLength: number): string;
  instructions: string;
}

/** Of every five calls, two read a file, two run a command and one edits. */
export function claude({ id, time, text, instructions }: Makers): Layout {
  const sessionId = id();
  const row = (body: object, more?: object) => ({
    ...{ parentUuid: id(), isSidechain: false, ...body, uuid: id(), timestamp: time(), ...more },
    ...{ userType: 'external', entrypoint: 'cli', cwd: '/repo', sessionId, version: '2.1.358', gitBranch: 'main' },
  });
  const usage = { input_tokens: 9, cache_creation_input_tokens: 90, cache_read_input_tokens: 900, output_tokens: 9 };
  const reply = (block: object, stop_reason: string) =>
    row({
      message: {
        id: id(),
        type: 'message',
        role: 'assistant',
        model: 'claude-opus-4-5',
        content: [block],
        stop_reason,
        usage,
      },
      requestId: id(),
      type: 'assistant',
    });
  const user = (content: unknown, more?: object) => row({ type: 'user', message: { role: 'user', content } }, more);
  const use = (name: string, input: object, content: string, toolUseResult: object) => {
    const call = `toolu_${id()}`;
    return [
      reply({ type: 'text', text: text(150) }, 'tool_use'),
      reply({ type: 'tool_use', id: call, name, input }, 'tool_use'),
      user([{ tool_use_id: call, type: 'tool_result', content }], { toolUseResult }),
      row({ attachment: { type: 'todo_reminder', content: text(800) }, type: 'attachment' }),
    ];
  };
  return {
    path: `.claude/projects/-repo/${sessionId}.jsonl`,
    start: [
      row({ attachment: { type: 'prompt_snapshot', systemPrompt: [instructions] }, type: 'attachment' }),
      { type: 'api-request-shape', sessionId, shape: { system: instructions, tools: [instructions] } },
    ],
    prompt: () => [user(`Please ${text(200)}`)],
    step(call: number, output: string) {
      const filePath = `/repo/src/file-${call % 30}.ts`;
      if (call % 5 > 2) return use('Read', { file_path: filePath }, output, { file: { filePath, content: output } });
      if (call % 5) return use('Bash', { command: commandAt(call) }, output, { stdout: output, stderr: '' });
      const edit = { filePath, oldString: 'const', newString: 'let', originalFile: output, structuredPatch: [] };
      return use('Edit', { file_path: filePath, old_string: 'const', new_string: 'let' }, 'Updated.', edit);
    },
    answer: () => [reply({ type: 'text', text: 'Done. I mended the build.' }, 'end_turn')],
  };
}

/** Of every five calls, four run a command and one edits. Each comes with reasoning, a remark, settings and counts. */
export function codex({ id, time, text, instructions }: Makers): Layout {
  const thread = id();
  const row = (type: string, payload: object) => ({ timestamp: time(), type, payload });
  const message = (role: string, words: string) => [
    row('response_item', { type: 'message', role, content: [{ type: 'input_text', text: words }] }),
    row('event_msg', { type: role === 'user' ? 'user_message' : 'agent_message', message: words }),
  ];
  const context = () =>
    row('turn_context', {
      cwd: '/repo',
      sandbox_policy: { type: 'workspace-write' },
      model: 'gpt-5',
      user_instructions: instructions,
    });
  const tokens = (times: number) => ({ input_tokens: 900 * times, cached_input_tokens: 0, output_tokens: 9 * times });
  const limit = { used_percent: 12, window_minutes: 300, resets_at: 1_800_000_000 };
  const counts = (call: number) =>
    row('event_msg', {
      type: 'token_count',
      info: { total_token_usage: tokens(call), last_token_usage: tokens(1), model_context_window: 258_400 },
      rate_limits: { primary: limit, secondary: limit, credits: { has_credits: false, unlimited: false } },
    });
  const use = (call: number, output: string) => {
    const call_id = `call_${id()}`;
    if (call % 5) {
      const printed = `Chunk ID: 1a\nWall time: 0.1 seconds\nProcess exited with code ${call % 12 ? 0 : 1}\nOutput:\n${output}`;
      return [
        { type: 'function_call', name: 'exec_command', arguments: JSON.stringify({ cmd: commandAt(call) }), call_id },
        { type: 'function_call_output', call_id, output: printed },
      ];
    }
    const input = `*** Begin Patch\n*** Update File: src/file-${call % 30}.ts\n@@\n+${output}\n*** End Patch`;
    return [
      { type: 'custom_tool_call', call_id, name: 'apply_patch', input },
      { type: 'custom_tool_call_output', call_id, output: '{"output":"Success.","metadata":{"exit_code":0}}' },
    ];
  };
  return {
    path: `.codex/sessions/2027/01/01/rollout-2027-01-01T00-00-00-${thread}.jsonl`,
    start: [
      row('session_meta', {
        id: thread,
        cwd: '/repo',
        cli_version: '0.177.4',
        base_instructions: { text: instructions.repeat(3) },
      }),
    ],
    prompt: () => [
      row('event_msg', { type: 'task_started', turn_id: id() }),
      ...message('user', `Please ${text(2000)}`),
    ],
    step: (call, output) => [
      context(),
      row('event_msg', { type: 'agent_reasoning', text: text(300) }),
      row('response_item', { type: 'reasoning', summary: [], encrypted_content: 'gAAAAB'.repeat(250) }),
      ...(call % 2 ? message('assistant', `Next: ${text(300)}`) : []),
      ...use(call, output).map((payload) => row('response_item', payload)),
      counts(call),
      counts(call),
    ],
    answer: () => [...message('assistant', 'Done. I mended the build.'), row('event_msg', { type: 'task_complete' })],
  };
}

const editOrRun = (call: number, edit: string) =>
  call % 4
    ? { name: 'run_shell_command', args: { command: commandAt(call) } }
    : { name: edit, args: { file_path: `/repo/src/file-${call % 30}.ts`, old_string: 'const', new_string: 'let' } };

/** The one indented value that older builds keep. */
export function gemini({ id, time, text }: Makers): Layout {
  const header = { sessionId: id(), projectHash: 'ab'.repeat(32), startTime: time() };
  const message = (type: string, content: string, more?: object) => ({
    id: id(),
    timestamp: time(),
    type,
    content,
    ...more,
  });
  const tokens = { input: 900, output: 9, cached: 0, thoughts: 9 };
  return {
    path: `.gemini/tmp/repo/chats/session-${header.sessionId}.json`,
    start: [],
    prompt: () => [message('user', `Please ${text(200)}`)],
    step(call, output) {
      const result = [{ functionResponse: { response: { output } } }];
      const toolCalls = [{ id: id(), ...editOrRun(call, 'replace'), result, status: 'success', resultDisplay: output }];
      return [message('gemini', text(150), { thoughts: [{ description: text(600) }], tokens, toolCalls })];
    },
    answer: () => [message('gemini', 'Done. I mended the build.', { tokens })],
    save: (messages) => JSON.stringify({ ...header, messages }, null, 2),
  };
}

/** It is read by rules, as every described agent is. Half of its rows are telemetry. */
export function qwen({ id, time, text }: Makers): Layout {
  const sessionId = id();
  const row = (type: string, more: object) => ({
    uuid: id(),
    parentUuid: id(),
    sessionId,
    timestamp: time(),
    type,
    cwd: '/repo',
    ...more,
  });
  const telemetry = (uiEvent: object) => row('system', { subtype: 'ui_telemetry', systemPayload: { uiEvent } });
  const reply = (...parts: object[]) =>
    row('assistant', { message: { role: 'model', parts }, usageMetadata: { promptTokenCount: 900 } });
  return {
    path: `.qwen/projects/-repo/chats/${sessionId}.jsonl`,
    start: [],
    prompt: () => [row('user', { message: { role: 'user', parts: [{ text: `Please ${text(200)}` }] } })],
    step(call, output) {
      const functionCall = { id: id(), ...editOrRun(call, 'edit') };
      const parts = [{ functionResponse: { id: functionCall.id, response: { output } } }];
      return [
        telemetry({ 'event.name': 'qwen-code.api_response', response_text: text(300) }),
        reply({ text: text(600), thought: true }, { functionCall }),
        telemetry({
          'event.name': 'qwen-code.tool_call',
          function_name: functionCall.name,
          function_args: functionCall.args,
        }),
        row('tool_result', { message: { role: 'user', parts }, toolCallResult: { resultDisplay: output } }),
      ];
    },
    answer: () => [reply({ text: 'Done. I mended the build.' })],
  };
}
