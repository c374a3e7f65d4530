import { expect, test } from 'vitest';
import { inspectLog } from '../../index.ts';
import { jsonl } from '../support/index.ts';

const call = (tool_name, parameters, fields = {}) => [
  { type: 'tool_use', tool_id: 't', tool_name, parameters },
  { type: 'tool_result', tool_id: 't', status: 'success', ...fields },
];
const writing = call('write_file', { file_path: 'a.txt' });
const says = { type: 'message', role: 'assistant', content: 'Done.' };
const warning = (message) => ({ type: 'error', severity: 'warning', message });
const read = (events, stats) =>
  inspectLog(
    jsonl({ type: 'init', session_id: 's', model: 'm' }, ...events, { type: 'result', status: 'success', stats }),
  );

test.each([
  [[...writing, says], 'changed'],
  [[...writing, warning('The model is slow'), says], 'changed'],
  [[...writing, says, warning('Loop detected, stopping execution')], 'broke'],
  [[says, ...writing], 'broke'],
])('a success after %j is %s', async (events, verdict) => {
  expect((await read(events)).verdict).toBe(verdict);
});

test('in json, only a warning tells that the run was stopped', async () => {
  const summary = { response: 'On it.', stats: { models: {}, tools: { byName: {} } } };
  const run = await inspectLog(jsonl({ ...summary, warnings: ['Agent execution stopped: by a hook'] }));
  expect([run.verdict, run.ending.reason]).toEqual(['broke', 'Agent execution stopped: by a hook']);
});

test.each([
  ['Command exited with code: 7', { outcome: 'failed', exitCode: 7 }],
  ['ls: no such file', { outcome: 'unknown', exitCode: null }],
])('a command whose output is "%s" did not simply run', async (output, command) => {
  expect((await read([...call('run_shell_command', { command: 'x' }, { output }), says])).commands).toMatchObject([
    command,
  ]);
});

test('thinking counts as output', async () => {
  const { usage } = await read([says], { total_tokens: 160, input_tokens: 100, output_tokens: 10 });
  expect(usage).toMatchObject({ inputTokens: 100, outputTokens: 60 });
});

test('in json, a write at which a hook stopped the run may have landed', async () => {
  const stats = { models: {}, tools: { byName: { write_file: { success: 0, fail: 1 } } } };
  const stderr = 'Error executing tool write_file: Agent execution stopped by hook: enough\n';
  const run = await inspectLog(jsonl({ response: 'On it.', stats }), { stderr });
  expect([run.verdict, run.signals.landed.answer]).toEqual(['broke', 'unknown']);
});
