import { expect, test } from 'vitest';
import { inspectLog } from '../../index.ts';
import { ids, jsonl } from '../support/index.ts';
import { claudeTurn, codexTurn, init, item, result, toolResult, toolUse } from '../support/logs.ts';

const messageOf = (run, id) => run.findings.find((finding) => finding.id === id)?.message;
const failing = (name, input, content, fields = {}) =>
  claudeTurn(toolUse('t', name, input), { ...toolResult('t', { is_error: true, content }), ...fields });
const record = (error) => `2027-01-02T10:00:00.000000Z ERROR codex_core::tools::router: error=${error}\n`;
const rejected = { tool_result_meta: [{ id: 't', permission_decision: { decision: 'reject' } }] };
const denied = 'File is in a directory that is denied by your permission settings.';
const bwrap = 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted';

test.each([
  [
    'a deny rule',
    failing('Read', { file_path: '/repo/private/a' }, `<tool_use_error>${denied}</tool_use_error>`),
    '',
    /^private\/a \(File is/,
  ],
  ['a hook', failing('Bash', { command: 'git push' }, 'PreToolUse:Bash hook error: no'), '', /^git push \(PreToolUse/],
  ['a typed decision', failing('Bash', { command: 'make' }, 'Not today.', rejected), '', /^make \(Not today\)/],
  [
    'a withheld tool',
    failing('Edit', { file_path: '/repo/a' }, 'Error: No such tool available: Edit'),
    '',
    /^a \(.*Edit/,
  ],
  [
    'a count in a summary',
    jsonl(result({ permission_denials: undefined, permission_denials_count: 2 })),
    '',
    /2 denied calls/,
  ],
  ["Codex's hook", codexTurn(), record('Command blocked by PreToolUse hook: no. Command: git push'), /git push/],
  [
    'an MCP call',
    codexTurn(item({ type: 'mcp_tool_call', tool: 'post', error: { message: 'user cancelled MCP tool call' } })),
    '',
    /^post \(/,
  ],
])('%s is a refusal, and the finding says of what', async (_name, log, stderr, message) => {
  const run = await inspectLog(log, { stderr });
  expect([run.verdict, messageOf(run, 'action-refused')]).toEqual(['refused', expect.stringMatching(message)]);
  expect(ids(run)).not.toContain('opaque-tool');
});

test.each([
  ['a tool that never existed', failing('Nope', {}, 'Error: No such tool available: Nope')],
  ['a command that prints a denial', failing('Bash', { command: 'cat log' }, `Exit code 1\n${denied}`)],
  ['an MCP server that fails', codexTurn(item({ type: 'mcp_tool_call', error: { message: 'timed out' } }))],
])('%s is no refusal', async (_name, log) => {
  expect((await inspectLog(log, { stderr: '' })).signals.refused.answer).toBe('no');
});

test('ignored allow rules are a finding only where something was denied', async () => {
  const stderr =
    'Ignoring 1 permissions.allow entry from .claude/settings.json: this workspace has not been trusted.\n';
  const log = failing('Bash', { command: 'npm test' }, 'This command requires approval');
  expect(ids(await inspectLog(log, { stderr }))).toContain('allow-rules-ignored');
  expect(ids(await inspectLog(claudeTurn(), { stderr }))).not.toContain('allow-rules-ignored');
});

test('an agent that was given no tool to write with is pointed out', async () => {
  expect(ids(await inspectLog(jsonl({ ...init, tools: ['Read'] }, result())))).toContain('tools-withheld');
  expect(ids(await inspectLog(jsonl({ ...init, tools: ['Read', 'Bash'] }, result())))).not.toContain('tools-withheld');
});

test.each([
  [
    'a command',
    codexTurn(item({ type: 'command_execution', command: 'ls', aggregated_output: bwrap, status: 'failed' })),
    '',
  ],
  ['stderr', codexTurn(), record(`apply_patch verification failed: fs sandbox helper failed: ${bwrap}`)],
  ['the final message', codexTurn(item({ type: 'agent_message', text: `Every command gives \`${bwrap}\`.` })), ''],
  ['a tool result', failing('Bash', { command: 'ls' }, `Exit code 1\n${bwrap}`), ''],
])('a sandbox that could not start is named first, from %s', async (_name, log, stderr) => {
  const { findings } = await inspectLog(log, { stderr });
  expect(findings[0]).toMatchObject({ id: 'sandbox-failed', message: expect.stringContaining(bwrap) });
});
