import { expect, test } from 'vitest';
import { InputError, inspectLog } from '../../index.ts';
import { jsonl } from '../support/index.ts';
import { init, item, patch, result, toolResult, toolUse } from '../support/logs.ts';

const messages = [init, toolUse('a', 'Write', { file_path: '/repo/a.txt' }), toolResult('a'), result()];

async function* arriving(list, error = undefined) {
  yield* list;
  if (error) throw error;
}

test.each([
  ['a list', () => messages],
  ['a list of lines', () => messages.map((message) => JSON.stringify(message))],
  ['an iterator', () => messages.values()],
  ['an async iterable', () => arriving(messages)],
  ['an object with events', () => ({ events: arriving(messages) })],
  ['a promise', () => Promise.resolve(messages)],
])('messages as %s read as their log does', async (_name, make) => {
  expect(await inspectLog(make())).toEqual(await inspectLog(jsonl(...messages)));
});

test('an error after the messages makes the run broke, and one before any message is thrown again', async () => {
  for (const count of [3, 4]) {
    const run = await inspectLog(arriving(messages.slice(0, count), new Error('It exited with 1')));
    expect([run.verdict, run.ending.reason, run.writes.length]).toEqual([
      'broke',
      'The SDK threw: It exited with 1',
      1,
    ]);
  }
  await expect(inspectLog(arriving([], new Error('No such program')))).rejects.toThrow('No such program');
});

test("the result of Codex's run has completed only if it has usage", async () => {
  const items = [patch('completed', 'add a.txt').item, item({ type: 'agent_message', text: 'Done.' }).item];
  const verdictWith = async (usage) => (await inspectLog({ items, finalResponse: 'Done.', usage })).verdict;
  expect([await verdictWith({ input_tokens: 5 }), await verdictWith(null)]).toEqual(['changed', 'broke']);
});

const circular = { type: 'user', self: {} };
circular.self = circular;

test.each([
  ['an empty list', [], /empty/],
  ['another object', { text: 'Done.' }, /not recognised/],
  ['a list of numbers', [1, 2], /plain text/],
  ['a circular message', [init, circular], /Message 2 cannot be written as JSON/],
])('%s is refused with its reason', async (_name, given, reason) => {
  const error = await inspectLog(given).catch((thrown) => thrown);
  expect([error instanceof InputError, error.message]).toEqual([true, expect.stringMatching(reason)]);
});
