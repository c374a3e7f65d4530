import { expect, test } from 'vitest';
import { inspectLog } from '../../index.ts';
import { answers, ids, jsonl } from '../support/index.ts';
import { claudeTurn, init, result, toolResult, toolUse } from '../support/logs.ts';

const writing = toolUse('w', 'Write', { file_path: '/repo/a.txt' });
const created = toolResult('w', {}, { type: 'create' });
const says = (text) => ({ type: 'assistant', message: { content: [{ type: 'text', text }] } });
const taskDone = { type: 'system', subtype: 'task_notification' };

test.each([
  [
    'a staged write did not land',
    [writing, toolResult('w', {}, { type: 'create', staged: true })],
    'write-failed',
    'yes no no no',
  ],
  ['a tool error is no refusal', [writing, toolResult('w', { is_error: true })], 'write-failed', 'yes no no no'],
  ['a write with no result', [writing], 'unknown', 'yes unknown unknown unknown'],
  [
    'a write outside the workspace',
    [toolUse('w', 'Write', { file_path: '/repo-2/a' }), created],
    'unchanged',
    'yes yes no no',
  ],
  ['a tool that we do not know', [toolUse('m', 'mcp__files__save'), toolResult('m')], 'unknown', 'no no no no'],
  ['a subagent whose events are hidden', [toolUse('a', 'Agent'), toolResult('a')], 'unknown', 'no no no no'],
  [
    'a subagent whose events show',
    [toolUse('a', 'Agent'), { ...says('Looked.'), parent_tool_use_id: 'a' }, toolResult('a')],
    'unchanged',
    'no no no no',
  ],
  [
    'an event quoted in a result',
    [toolUse('r', 'Read'), toolResult('r', { content: jsonl(writing, created) })],
    'unchanged',
    'no no no no',
  ],
  [
    'an unknown system event',
    [{ type: 'system', subtype: 'teleported' }],
    'unknown',
    'unknown unknown unknown unknown',
  ],
])('%s', async (_name, events, verdict, signals) => {
  const run = await inspectLog(claudeTurn(...events));
  expect([run.verdict, answers(run)]).toEqual([verdict, signals]);
});

test('a denial that only the result lists, as for a hook, turns a failure into a refusal', async () => {
  const permission_denials = [{ tool_name: 'Write', tool_use_id: 'w', tool_input: {} }];
  const run = await inspectLog(
    jsonl(init, writing, toolResult('w', { is_error: true }), result({ permission_denials })),
  );
  expect([run.verdict, run.signals.refused.paths, run.writes.length]).toEqual(['refused', ['a.txt'], 1]);
});

test.each([
  [{ is_error: true, result: 'API Error: 403' }, true],
  [{ subtype: 'error_max_turns', result: null }, true],
  [{ subtype: 'error_during_execution', is_error: true }, false],
])('the ending %j is a failure with no prose', async (fields, isContradictory) => {
  const run = await inspectLog(jsonl(result(fields)));
  expect([run.verdict, run.signals.prose.answer, ids(run).includes('contradictory-status')]).toEqual([
    'broke',
    'no',
    isContradictory,
  ]);
});

test('an empty result falls back on what the model said', async () => {
  expect((await inspectLog(jsonl(init, says('Created it.'), result({ result: '' })))).signals.prose.text).toBe(
    'Created it.',
  );
});

test('with a background task, the last result ends the run, cost is cumulative and tokens are not', async () => {
  const usage = { input_tokens: 10, cache_read_input_tokens: 90, output_tokens: 5 };
  const events = [
    init,
    taskDone,
    init,
    writing,
    created,
    result({ usage }),
    result({ usage, total_cost_usd: 0.25, result: 'Last.' }),
    taskDone,
  ];
  const run = await inspectLog(jsonl(...events));
  expect(run).toMatchObject({
    verdict: 'changed',
    usage: { inputTokens: 200, outputTokens: 10, costUsd: 0.25 },
    signals: { prose: { text: 'Last.' } },
  });
  expect((await inspectLog(jsonl(...events.slice(0, 6)))).ending.state).toBe('cut-off');
});

test('two sessions in one log add up, and are pointed out', async () => {
  const run = await inspectLog(jsonl(result({ session_id: 'a' }), result({ session_id: 'b' })));
  expect([run.usage.costUsd, ids(run)]).toEqual([0.2, ['several-sessions']]);
});

test.each([
  ['/private/tmp/repo', '/tmp/repo/a.txt'],
  ['C:\\work\\repo', 'C:\\work\\repo\\a.txt'],
])('in %s, %s is inside', async (cwd, file_path) => {
  expect(
    (await inspectLog(jsonl({ ...init, cwd }, toolUse('w', 'Write', { file_path }), created, result()))).signals
      .survived.paths,
  ).toEqual(['a.txt']);
});

test.each([
  [{ acme_code_version: '1.0.0' }, /acme/],
  [{ apiKeySource: 'login', permissionMode: 'default' }, /Cursor/],
  [{ model: 'other' }, /another agent's/],
])('a look-alike stream with %j is not taken for it', async (fields, message) => {
  await expect(inspectLog(jsonl({ type: 'system', subtype: 'init', ...fields }, result()))).rejects.toThrow(message);
});
