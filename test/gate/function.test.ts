import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { gate } from '../../dist/lib/index.js';
import { cleanEnv, makeRepo, put, reported } from '../support/index.ts';
import { init, result, toolResult, toolUse } from '../support/logs.ts';
import { summary } from '../support/stand-in.ts';

const gateFunction = (start, options) => gate(start, { repo: makeRepo(), env: cleanEnv(), ...options });

function writesFile(cwd) {
  put(cwd, { 'new.js': '' });
  return [{ ...init, cwd }, toolUse('a', 'Write', { file_path: `${cwd}/new.js` }), toolResult('a'), result()];
}

describe.concurrent('gate around a function', () => {
  test.each([
    ['a list', async ({ cwd }) => writesFile(cwd)],
    [
      'an async iterable',
      async function* ({ cwd }) {
        yield* writesFile(cwd);
      },
    ],
  ])('reads its messages from %s, and keeps them in the record', async (_name, start) => {
    const gated = await gateFunction(start);
    const again = await reported(['inspect', gated.run.source]);
    expect([summary(gated), summary(again)]).toEqual(['changed new.js', 'changed new.js']);
  });

  test('judges by the tree where it returns something else', async () => {
    const circular = {};
    circular.self = circular;
    const gated = await gateFunction(async ({ cwd }) => put(cwd, { 'README.md': 'new' }) && circular);
    expect(summary(gated)).toBe('changed README.md');
  });

  test('an error makes the run broke, even after work and a closing message', async () => {
    const gated = await gateFunction(async function* ({ cwd }) {
      yield* writesFile(cwd);
      throw new Error('The socket closed');
    });
    expect([summary(gated), gated.exitCode, gated.reason]).toEqual([
      'broke new.js',
      3,
      'the run broke: the function threw: The socket closed',
    ]);
  });

  test('a time limit aborts its signal', async () => {
    const { reason } = await gateFunction(({ signal }) => once(signal, 'abort'), { timeoutMs: 1 });
    expect(reason).toBe('the run broke: it ran past its time limit');
  });

  test("so does the caller's signal", async () => {
    const stop = new AbortController();
    const start = ({ signal }) => Promise.all([once(signal, 'abort'), stop.abort()]);
    expect((await gateFunction(start, { signal: stop.signal })).reason).toBe('the run broke: it was interrupted');
  });
});
