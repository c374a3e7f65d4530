import { expect, test } from 'vitest';
import * as library from '../../index.ts';
import { makeFolder } from '../support/index.ts';

const { audit, compare, diff, discover, gate, gateSince, history, inspect, inspectLog, rehearse, render, snapshot } =
  library;
const nowhere = `${makeFolder()}/missing`;

async function expectRefusal(call, message) {
  const error = await (async () => call())().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(library.InputError);
  expect(error.message).toMatch(message);
}

test.each([
  ['log', 'logs', (options) => gateSince(nowhere, options)],
  ['check', 'checks', (options) => gate(['true'], options)],
  ['exitcode', 'exitCode', (options) => inspectLog('', options)],
  ['session', 'sessions', (options) => inspect([nowhere], options)],
  ['ignores', 'ignore', (options) => snapshot(nowhere, options)],
  ['canot', 'cannot', (options) => rehearse(['true'], options)],
  ['agent', 'agents', (options) => audit(options)],
  ['run', 'runs', (options) => compare([{ prompt: 'Add b' }], options)],
  ['check', 'checks', (options) => compare([{ prompt: 'Add b', ...options }])],
  ['scenario', 'scenarios', (options) => diff(nowhere, nowhere, options)],
  ['timeout', 'timeoutMs', (options) => history('codex', options)],
  ['saved', 'save', (options) => discover('codex', options)],
  ['color', 'colour', (options) => render({}, 'table', options)],
])('the unknown option %s is refused, and %s is suggested', (typed, meant, call) =>
  expectRefusal(() => call({ [typed]: ['x'] }), `"${typed}". Did you mean "${meant}"?`),
);

test.each([
  [() => gate(['true'], { checks: 'npm test' }), /checks: .*expected array/],
  [() => gate(['true'], { accept: ['change'] }), /accept\[0\].*"changed"/],
  [() => gate(['true'], { failOn: ['refusal'] }), /failOn\[0\].*"action-refused"/],
  [() => gate(['true'], ['npm test']), /must be an object/],
  [() => gate('codex exec'), /The command is not valid.*expected array/],
  [() => inspect('logs'), /The list of paths is not valid/],
  [() => inspect([nowhere], { after: '2026-01-01' }), /after: .*expected date/],
  [() => inspectLog(undefined), /The log is not valid/],
  [() => compare(['Add b']), /The list of tasks is not valid/],
])('a value of the wrong kind is refused by name: %s', expectRefusal);

test('an option that is undefined counts as not given', async () => {
  const log = { path: 'fixtures/codex@0.177.4/edit/stdout' };
  expect((await inspectLog(log, { stderr: undefined, adapters: undefined })).verdict).toBe('changed');
});
