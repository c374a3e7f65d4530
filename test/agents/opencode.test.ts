import { expect, test } from 'vitest';
import { inspectLog } from '../../index.ts';
import { jsonl } from '../support/index.ts';

const event = (type, part = {}) => ({ type, sessionID: 's', part });
const step = (tool, input, state = {}) => [
  event('step_start'),
  event('tool_use', { tool, state: { status: state.error ? 'error' : 'completed', input, ...state } }),
  event('step_finish', { reason: 'tool-calls' }),
];
const closing = [event('step_start'), event('text', { text: 'Done.' }), event('step_finish', { reason: 'stop' })];
const read = (...events) => inspectLog(jsonl(...events), { exitCode: 0 });

const writing = step('write', { filePath: 'a.txt' });
const rejected = step('bash', { command: 'make' }, { error: 'The user rejected permission to use this tool.' });

test.each([
  ['a write', writing, 'broke'],
  ['a refusal alone', rejected, 'refused'],
  ['a refusal in the middle of its work', [...writing, ...rejected], 'broke'],
])('a run that exits 0 after %s', async (_name, events, verdict) => {
  expect((await read(...events)).verdict).toBe(verdict);
});

test("version 2's paths, exit codes and errors are read", async () => {
  const run = await read(
    ...step('write', { path: 'a.txt' }, { output: 'Created file successfully: a.txt' }),
    ...step('shell', { command: 'false' }, { metadata: { metadata: { exit: 1 } } }),
    ...step('shell', { command: 'sleep 99' }, { metadata: { metadata: {} } }),
    { type: 'error', sessionID: 's', error: { type: 'provider', message: 'No.' } },
  );
  expect(run).toMatchObject({
    writes: [{ path: 'a.txt', kind: 'add', outcome: 'landed' }],
    commands: [{ outcome: 'failed', exitCode: 1 }, { outcome: 'unknown' }],
    ending: { state: 'failed', reason: 'No.' },
  });
});

test.each([
  ['Permission denied: edit', 'refused'],
  ['Blocked by configuration policy', 'refused'],
  ['Tool execution interrupted', 'unknown'],
  ['No tool named "write" is currently available.', 'refused'],
  ['Permission denied: /etc/a.txt', 'write-failed'],
])('a write that meets "%s" is %s', async (error, verdict) => {
  expect((await read(...step('write', { path: 'a.txt' }, { error }), ...closing)).verdict).toBe(verdict);
});
