import { jsonl } from '../support/index.ts';

let clock = 0;
const time = () => new Date(Date.UTC(2026, 5, 1) + ++clock * 2000).toISOString();
export const uuid = () => `0a000000-0000-4000-8000-${String(++clock).padStart(12, '0')}`;

const row = (body, more) => ({ parentUuid: null, ...body, uuid: uuid(), timestamp: time(), cwd: '/repo', ...more });
const usage = { input_tokens: 10, output_tokens: 1 };
const reply = (block, id = uuid()) =>
  row({ type: 'assistant', message: { id, model: 'claude', stop_reason: null, content: [block], usage } });

export const claude = {
  file: (sessionId, ...rows) => jsonl(...rows.flat().map((each) => ({ ...each, sessionId }))),
  ask: (content = 'Do it.', more = {}) => row({ type: 'user', message: { role: 'user', content } }, more),
  say: (text, id) => reply({ type: 'text', text }, id),
  use(name, input, content = 'ok', { isError = false, details = {} } = {}) {
    const id = uuid();
    const result = { tool_use_id: id, type: 'tool_result', content, is_error: isError };
    return [
      reply({ type: 'tool_use', id, name, input }),
      row({ type: 'user', message: { role: 'user', content: [result] } }, { toolUseResult: details }),
    ];
  },
  write: (path) => claude.use('Write', { file_path: `/repo/${path}` }, 'ok', { details: { type: 'create' } }),
  denied: (name, input) => claude.use(name, input, `Claude requested permissions to use ${name}.`, { isError: true }),
  apiError: (text) =>
    row(
      { type: 'assistant', message: { model: '<synthetic>', content: [{ type: 'text', text }] } },
      { isApiErrorMessage: true },
    ),
};

const wrap = (type, payload) => ({ timestamp: time(), type, payload });
const message = (role, text) =>
  wrap('response_item', { type: 'message', role, content: [{ type: 'input_text', text }] });

export const codex = {
  file: (...rows) => jsonl(...rows.flat()),
  meta: (id, more = {}) => wrap('session_meta', { id, cwd: '/repo', cli_version: '0.150.0', ...more }),
  event: (type, more = {}) => wrap('event_msg', { type, ...more }),
  context: (type, more = {}) => wrap('turn_context', { model: 'gpt', sandbox_policy: { type, ...more } }),
  ask: (text = 'Do it.') => message('user', text),
  say: (text) => message('assistant', text),
  use(name, input, output) {
    const call_id = uuid();
    const [type, given] =
      typeof input === 'string'
        ? ['custom_tool_call', { input }]
        : ['function_call', { arguments: JSON.stringify(input) }];
    return [
      wrap('response_item', { type, name, call_id, ...given }),
      wrap('response_item', { type: `${type}_output`, call_id, output }),
    ];
  },
  script: (code, ...printed) =>
    codex.use(
      'exec',
      code,
      ['Script completed\nOutput:\n', ...printed].map((text) => ({ type: 'input_text', text })),
    ),
  patch: (path) => `*** Begin Patch\n*** Add File: ${path}\n+x\n*** End Patch`,
  write: (path) => codex.use('apply_patch', codex.patch(path), 'Exit code: 0\nOutput:\nSuccess.'),
  tokens: (total, last) =>
    codex.event('token_count', {
      info: { total_token_usage: { input_tokens: total }, last_token_usage: { input_tokens: last } },
    }),
};
