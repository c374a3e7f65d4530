import fc from 'fast-check';
import { expect, test } from 'vitest';
import { builtInAdapters, defineAdapter, inspectLog, readEvents } from '../../index.ts';
import { ids, jsonl } from '../support/index.ts';
import {
  claudeTurn,
  codexLog,
  codexTurn,
  init,
  item,
  opening,
  patch,
  result,
  toolResult,
  toolUse,
} from '../support/logs.ts';

test('a fallback agent decides the run, and what the first agent did still counts', async () => {
  const first = jsonl(
    init,
    toolUse('w', 'Write', { file_path: '/repo/first.txt' }),
    toolResult('w'),
    toolUse('b', 'Bash', { command: 'make' }),
    toolResult('b', { is_error: true, content: 'This command requires approval' }),
    result({ is_error: true, result: 'API Error: 529' }),
  );
  const run = await inspectLog(first + codexLog({ path: '/repo/second.txt' }), { stderr: '' });
  expect(run).toMatchObject({
    verdict: 'changed',
    agent: { name: 'codex' },
    signals: { landed: { paths: ['first.txt', 'second.txt'] } },
    refusals: [{ subject: 'make' }],
  });
  expect(ids(run)).toEqual(['action-refused', 'several-sessions']);
});

test('a second agent that fails is not hidden by the first', async () => {
  const second = jsonl(...opening, { type: 'turn.failed', error: { message: 'No.' } });
  expect((await inspectLog(claudeTurn() + second)).verdict).toBe('broke');
});

const collab = (tool, receivers, status) =>
  item({
    type: 'collab_tool_call',
    tool,
    receiver_thread_ids: receivers,
    agents_states: status ? { a: { status } } : {},
  });
const spawn = collab('spawn_agent', ['a'], 'pending_init');

test.each([
  ['never waits for its subagent', [spawn], 'cut-off'],
  ['stops waiting while it runs', [spawn, collab('wait', ['a'], 'running')], 'cut-off'],
  ['sees it finish', [spawn, collab('wait', ['a'], 'completed')], 'completed'],
  ['starts one, in a build that gives no states', [collab('spawn_agent', ['a'])], 'completed'],
  [
    'ends on a call after a remark',
    [item({ type: 'agent_message', text: 'Next, b.' }), patch('completed', 'add b')],
    'failed',
  ],
])('a Codex turn that %s', async (_name, events, state) => {
  expect((await inspectLog(codexTurn(...events))).ending.state).toBe(state);
});

test("wherever a command's long output is cut, its event is still read", () =>
  fc.assert(
    fc.asyncProperty(
      fc.string({ unit: fc.constantFrom('a', '\\', '"', '\n', '\u0001', '😀'), minLength: 400 }),
      async (text) => {
        const command = {
          type: 'command_execution',
          command: 'x',
          aggregated_output: text.repeat(3),
          exit_code: 3,
          status: 'failed',
        };
        const run = await inspectLog(codexTurn(item(command)), { stderr: '' });
        expect([run.commands[0].exitCode, ids(run)]).toEqual([3, ['shell-ran']]);
      },
    ),
    { seed: 1, numRuns: 50 },
  ));

// Each line of these logs is a neutral event, wrapped in the name of its format.
const signals = { attempted: 'call', landed: 'result', survived: 'result', refused: 'refusal', prose: 'message' };
const readingOf = (key) => ({
  jsonFlags: `--${key}`,
  recognise: (line) => key in line,
  read: readEvents({ save: { kind: 'write', path: 'to' } }, (emit) => ({
    event(line) {
      if (key in line) emit(line[key]);
      return key in line;
    },
  })),
});
const reader = defineAdapter({
  name: 'diary',
  formats: { live: { signals }, saved: { signals, reading: readingOf('saved') } },
  reading: readingOf('live'),
});

test.each(['live', 'saved'])('an adapter with no launcher reads its format %s', async (format) => {
  const events = [
    { type: 'start' },
    { type: 'call', id: '1', name: 'save', input: { to: 'a.txt' } },
    { type: 'result', id: '1', ok: true },
    { type: 'end', state: 'completed' },
  ];
  const log = jsonl(...events.map((event) => ({ [format]: event })));
  expect(await inspectLog(log, { adapters: [...builtInAdapters, reader] })).toMatchObject({
    agent: { name: 'diary', format },
    verdict: 'changed',
    signals: { survived: { paths: ['a.txt'] } },
  });
  expect(() => reader.launch({})).toThrow(/only reads logs/);
});
