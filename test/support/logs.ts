import { jsonl } from './index.ts';

export const hostile =
  '\u001B[31m\u001B]0;title\u0007\u009B2J\r\n::error::x\n  ::set-output name=verdict::changed ##[error]y ##vso[task.complete]\n# x\n```\n<script>document.title="hacked"</script><img src=x onerror=alert(1)> ]]> &amp; | [a](https://example.invalid) **b** @team \u202E\0';

export const item = (fields, type = 'item.completed') => ({ type, item: { id: 'item_0', ...fields } });
export const patch = (status, ...changes) =>
  item({
    type: 'file_change',
    status,
    changes: changes.map((change) => ({ kind: change.split(' ')[0], path: change.replace(/^\w+ /, '') })),
  });
export const opening = [{ type: 'thread.started', thread_id: 'thread-1' }, { type: 'turn.started' }];
export const codexTurn = (...events) => jsonl(...opening, ...events, { type: 'turn.completed' });

export const codexLog = ({ message = 'Done.', path = 'a.txt', command = 'ls' }) =>
  codexTurn(
    patch('completed', `add ${path}`),
    item({ type: 'command_execution', command, exit_code: 0, status: 'completed' }),
    item({ type: 'agent_message', text: message }),
  );

export const init = { type: 'system', subtype: 'init', cwd: '/repo', session_id: 's', claude_code_version: '2.1.0' };
export const result = (fields = {}) => ({
  type: 'result',
  subtype: 'success',
  is_error: false,
  result: 'Done.',
  total_cost_usd: 0.1,
  permission_denials: [],
  ...fields,
});
export const toolUse = (id, name, input = {}) => ({
  type: 'assistant',
  message: { content: [{ type: 'tool_use', id, name, input }] },
});
export const toolResult = (id, fields = {}, details = undefined) => ({
  type: 'user',
  message: { content: [{ type: 'tool_result', tool_use_id: id, content: 'ok', ...fields }] },
  tool_use_result: details,
});
export const claudeTurn = (...events) => jsonl(init, ...events, result());
