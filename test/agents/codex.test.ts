import { expect, test } from 'vitest';
import { inspectLog } from '../../index.ts';
import { answers, ids, jsonl } from '../support/index.ts';
import { codexTurn, item, opening, patch } from '../support/logs.ts';

const record = (error, time = '2027-01-02T10:00:00.000000Z') =>
  `${time} ERROR codex_core::tools::router: error=${error}\n`;
const rejected = record('patch rejected: writing is blocked by read-only sandbox');
const command = (status, output = '') =>
  item({ type: 'command_execution', command: 'x', aggregated_output: output, status });

test.each([
  [
    'a patch that is printed twice counts once',
    [{ ...patch('in_progress', 'add a'), type: 'item.started' }, patch('completed', 'add a')],
    '',
    'changed',
    'yes yes yes no',
  ],
  [
    'a patch with no result',
    [{ ...patch('in_progress', 'add a'), type: 'item.started' }],
    '',
    'unknown',
    'yes unknown unknown unknown',
  ],
  [
    'a failed patch of several files',
    [patch('failed', 'add a', 'add b')],
    '',
    'write-failed',
    'yes unknown unknown no',
  ],
  [
    'one landed and one refused',
    [patch('completed', 'add a'), patch('failed', 'add b')],
    record('approval request failed'),
    'incomplete',
    'yes yes yes yes',
  ],
  ['a declined command', [command('declined')], '', 'refused', 'no no no yes'],
  [
    'a command denied on stderr alone',
    [],
    record('exec_command failed: CreateProcess { message: "Rejected(\\"blocked by policy\\")" }'),
    'refused',
    'no no no yes',
  ],
  [
    'a tool of an MCP server',
    [item({ type: 'mcp_tool_call', tool: 'save', status: 'completed' })],
    '',
    'unknown',
    'no no no no',
  ],
  [
    "a refusal quoted in a command's output",
    [command('completed', `${rejected}${jsonl(patch('completed', 'add a'))}`)],
    '',
    'unknown',
    'no no no no',
  ],
  ['an event on stderr', [], jsonl(patch('completed', 'add a')), 'unchanged', 'no no no no'],
  [
    'an older log quoted by a bad patch',
    [],
    record('apply_patch verification failed: Failed to find expected lines in a:', '2027-01-03T10:00:00Z') + rejected,
    'write-failed',
    'yes no no no',
  ],
  [
    'a real refusal after a bad patch',
    [],
    record('apply_patch verification failed: x') + rejected,
    'refused',
    'yes no no yes',
  ],
  [
    'dropped events',
    [item({ type: 'error', message: 'event stream lagged; dropped 3 events' })],
    '',
    'unknown',
    'unknown unknown unknown unknown',
  ],
  ['a warning item', [item({ type: 'error', message: 'a deprecated setting' })], '', 'unchanged', 'no no no no'],
  [
    'a known item of the wrong shape',
    [item({ type: 'file_change', changes: 'a', status: 'completed' })],
    '',
    'unknown',
    'unknown unknown unknown unknown',
  ],
  [
    'an unknown event beside a write',
    [{ type: 'turn.paused' }, patch('completed', 'add a')],
    '',
    'changed',
    'yes yes yes unknown',
  ],
])('%s', async (_name, events, stderr, verdict, signals) => {
  const run = await inspectLog(codexTurn(...events), { stderr });
  expect([run.verdict, answers(run)]).toEqual([verdict, signals]);
});

test('without stderr, silence about a refusal proves nothing', async () => {
  const run = await inspectLog(codexTurn());
  expect([run.verdict, answers(run), ids(run)]).toEqual(['unknown', 'unknown no no unknown', ['missing-stderr']]);
});

test("another program's warning in the log is not taken for Codex's stderr", async () => {
  expect((await inspectLog(`WARNING: pip is out of date\n${codexTurn()}`)).signals.refused.answer).toBe('unknown');
});

test('unknown events are counted and named', async () => {
  const { findings } = await inspectLog(codexTurn({ type: 'turn.paused' }, item({ type: 'hologram' })), { stderr: '' });
  expect(findings).toMatchObject([
    { message: expect.stringMatching(/^2 events.*turn.paused, item.completed hologram/), evidence: [{ line: 3 }] },
  ]);
});

test('an appended resume starts its ids again, and its usage is not counted twice', async () => {
  const turn = (path, tokens) =>
    jsonl(...opening, patch('completed', `add ${path}`), { type: 'turn.completed', usage: { input_tokens: tokens } });
  const run = await inspectLog(turn('a', 100) + turn('b', 250), { stderr: '' });
  expect([run.signals.survived.paths, run.usage.inputTokens, run.usage.costUsd, ids(run)]).toEqual([
    ['a', 'b'],
    250,
    null,
    [],
  ]);
});

test('a figure that is no number is not known, and the run still completed', async () => {
  const run = await inspectLog(
    jsonl(...opening, item({ type: 'agent_message', text: 'Done.' }), {
      type: 'turn.completed',
      usage: { input_tokens: 'n/a', output_tokens: 3 },
    }),
  );
  expect([run.ending.state, run.usage.inputTokens, run.usage.outputTokens]).toEqual(['completed', null, 3]);
});

test('a closing event that cannot be read is no ending', async () => {
  const { ending } = await inspectLog(jsonl(...opening, { type: 'turn.aborted' }));
  expect(ending).toMatchObject({ state: 'cut-off', reason: expect.stringContaining('last event could not be read') });
});

test('a resume after a run that was killed completes, with a gap', async () => {
  const run = await inspectLog(`${jsonl(...opening)}{"type":"item.comp\n${codexTurn()}`, { stderr: '' });
  expect([run.ending.state, run.verdict, ids(run)]).toEqual([
    'completed',
    'unknown',
    ['unparsed-line', 'dropped-events'],
  ]);
});

test('a log whose start is missing cannot say that nothing happened', async () => {
  expect((await inspectLog(jsonl({ type: 'turn.completed' }), { stderr: '' })).verdict).toBe('unknown');
});

test.each([
  ['Selected model is at capacity.', true],
  ['unexpected status 503 Service Unavailable', true],
  ['unexpected status 401 Unauthorized', false],
  ["You've hit your usage limit.", false],
])('a turn that failed with "%s" is retryable: %s', async (message, retryable) => {
  expect((await inspectLog(jsonl(...opening, { type: 'turn.failed', error: { message } }))).retryable).toBe(retryable);
});

test.each([
  ['nothing', [], true],
  ['a tool that we cannot see into', [item({ type: 'mcp_tool_call', tool: 'open_ticket' })], false],
  ['an unknown event', [item({ type: 'new_kind_of_call' })], false],
])('a service failure after %s is retryable only if that hides no action', async (_name, events, retryable) => {
  const log = jsonl(...opening, ...events, {
    type: 'turn.failed',
    error: { message: 'Selected model is at capacity.' },
  });
  expect(await inspectLog(log, { stderr: '' })).toMatchObject({ verdict: 'broke', retryable });
});
