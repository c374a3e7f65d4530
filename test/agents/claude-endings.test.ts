import { expect, test } from 'vitest';
import { inspectLog } from '../../index.ts';
import { ids, jsonl } from '../support/index.ts';
import { init, result, toolResult, toolUse } from '../support/logs.ts';

const work = [init, toolUse('w', 'Write', { file_path: '/repo/a.txt' }), toolResult('w', {}, { type: 'create' })];
const system = (subtype, fields = {}) => ({ type: 'system', subtype, ...fields });
const read = (...events) => inspectLog(jsonl(...events));

test.each([
  [{ terminal_reason: 'hook_stopped' }, /hook stopped/],
  [{ terminal_reason: 'tool_deferred' }, /deferred/],
  [{ terminal_reason: 'a_reason_of_tomorrow' }, /a_reason_of_tomorrow/],
  [{ stop_reason: 'tool_use', result: '' }, /ended on a tool call/],
  [{ stop_reason: 'max_tokens' }, /output tokens/],
  [{ result: '' }, /ended on a tool call/],
])('a success with %j has not completed', async (fields, reason) => {
  expect(await read(...work, result(fields))).toMatchObject({
    verdict: 'broke',
    retryable: false,
    ending: { reason: expect.stringMatching(reason) },
  });
});

test.each([
  ['structured output, which is handed in by a call', [result({ stop_reason: 'tool_use', structured_output: {} })]],
  ['a model that ends its turn in silence', [result({ stop_reason: 'end_turn', result: '' })]],
  [
    'an error result that took no turn',
    [result(), result({ subtype: 'error_during_execution', is_error: true, num_turns: 0 })],
  ],
  ['a commit', [system('vcs_state_changed'), result()]],
])('%s loses nothing', async (_name, events) => {
  const run = await read(...work, ...events);
  expect([run.verdict, ids(run)]).toEqual(['changed', []]);
});

const started = (task_type) => [
  toolUse('a', 'Agent'),
  system('task_started', { task_id: 'k', tool_use_id: 'a', task_type }),
  toolResult('a', {}, { isAsync: true }),
];
const ended = (status) => system('task_notification', { task_id: 'k', status });

test.each([
  ['is left running', [...started('local_agent'), result()], 'broke'],
  ['is stopped by the exit', [...started('local_agent'), result(), ended('stopped')], 'broke'],
  ['is given up within the turn', [...started('local_agent'), ended('stopped'), result()], 'changed'],
  ['finishes after the result', [...started('local_agent'), result(), ended('completed')], 'changed'],
  ['is only a server in the background', [...started('local_bash'), result()], 'changed'],
])('a task that %s', async (_name, events, verdict) => {
  expect((await read(...work, ...events)).verdict).toBe(verdict);
});

test.each([
  [0, 'cut-off'],
  [1, 'completed'],
])('in json, with %i of 1 subagents completed, the run is %s', async (completed, state) => {
  const subagent_stats = { spawned: 1, completed, failed: 0, killed: { parent: 0, user: 0, system: 0 } };
  expect((await read(result({ subagent_stats }))).ending.state).toBe(state);
});

test('tokens include subagents, and a running total counts once', async () => {
  const spent = (inputTokens) =>
    result({
      usage: { input_tokens: 1 },
      modelUsage: { large: { inputTokens }, small: { inputTokens: 5, cacheReadInputTokens: 2 } },
    });
  expect((await read(init, spent(10), init, spent(30))).usage).toMatchObject({ inputTokens: 37, cachedInputTokens: 2 });
});

test('the stream of an early build is named as that', async () => {
  const early = system('init', { session_id: 's', tools: ['Bash'], mcp_servers: [] });
  await expect(read(early, { role: 'system', cost_usd: 1 })).rejects.toThrow(/early Claude Code/);
});
