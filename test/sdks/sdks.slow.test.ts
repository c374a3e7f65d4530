import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { gate, inspectLog } from '../../index.ts';
import { cleanEnv, ids, makeRepo } from '../support/index.ts';
import { say, userWithAgents, write } from '../support/model.ts';
import { installSdk } from './support.ts';

const { query } = await import(await installSdk('claude'));
const { Codex } = await import(await installSdk('codex'));

const creates = [write('src/new.js'), say('Done.')];
const fails = [write('src/new.js'), { op: 'fail', status: 400, message: 'invalid request' }];
const gist = (run) => [run.agent.name, run.verdict, ...run.signals.landed.paths.map((path) => path.split('/').at(-1))];

async function setUp(agent, steps) {
  const { env } = await userWithAgents([agent], steps);
  return { cwd: makeRepo(), env: { ...cleanEnv(), ...env } };
}

async function collect(messages) {
  const all = [];
  for await (const message of messages) all.push(message);
  return all;
}

describe('the Claude Agent SDK', () => {
  const ask = async (steps, options) =>
    query({ prompt: 'Go', options: { ...(await setUp('claude', steps)), ...options } });
  const mayEdit = { permissionMode: 'acceptEdits' };

  test('is read as its messages arrive, and as a list', async () => {
    const live = await inspectLog(await ask(creates, { ...mayEdit, includePartialMessages: true }));
    const listed = await inspectLog(await collect(await ask(creates, mayEdit)));
    expect([gist(live), ids(live), live.signals.prose.text]).toEqual([['claude', 'changed', 'new.js'], [], 'Done.']);
    expect(gist(listed)).toEqual(gist(live));
  });

  test('shows a refusal by its mode, and one by canUseTool as the choice of the user', async () => {
    const canUseTool = async () => ({ behavior: 'deny', message: 'Not today.' });
    const runs = [await inspectLog(await ask(creates, {})), await inspectLog(await ask(creates, { canUseTool }))];
    expect(runs.map((run) => [run.verdict, run.refusals.map(({ by }) => by)])).toEqual([
      ['refused', ['approval']],
      ['refused', ['user']],
    ]);
  });

  test('throws after an API error, which gives a run that broke', async () => {
    const run = await inspectLog(await ask(fails, mayEdit));
    expect([gist(run), run.ending.cause]).toEqual([['claude', 'broke', 'new.js'], 'service']);
  });

  test('is gated as a function', async () => {
    const { cwd, env } = await setUp('claude', creates);
    const { passed } = await gate(({ cwd }) => query({ prompt: 'Go', options: { cwd, env, ...mayEdit } }), {
      repo: cwd,
      env,
    });
    expect([passed, existsSync(`${cwd}/src/new.js`)]).toEqual([true, true]);
  });
});

describe('the Codex SDK', () => {
  const threadIn = ({ cwd, env }, sandboxMode) =>
    new Codex({ env }).startThread({ workingDirectory: cwd, sandboxMode });
  const thread = async (steps, sandboxMode = 'workspace-write') => threadIn(await setUp('codex', steps), sandboxMode);

  test('is read from the result of run, and from that of runStreamed', async () => {
    const summed = await inspectLog(await (await thread(creates)).run('Go'));
    const streamed = await inspectLog(await (await thread(creates)).runStreamed('Go'));
    for (const run of [summed, streamed])
      expect([gist(run), run.signals.prose.text, run.usage.inputTokens]).toEqual([
        ['codex', 'changed', 'new.js'],
        'Done.',
        200,
      ]);
    expect([summed.sessionId, streamed.sessionId]).toEqual([null, expect.any(String)]);
  });

  test('throws after an API error, which gives a run that broke', async () => {
    const { events } = await (await thread(fails)).runStreamed('Go');
    const run = await inspectLog(events);
    expect([gist(run), run.ending.cause]).toEqual([['codex', 'broke', 'new.js'], 'service']);
  });

  test('drops a refused patch, so inspectLog cannot tell, and the gate finds the refusal in the session file', async () => {
    const unseen = await inspectLog(await (await thread(creates, 'read-only')).run('Go'));
    expect([unseen.verdict, unseen.signals.refused.answer]).toEqual(['unknown', 'unknown']);

    const place = await setUp('codex', creates);
    const { run } = await gate(({ signal }) => threadIn(place, 'read-only').run('Go', { signal }), {
      repo: place.cwd,
      env: place.env,
    });
    expect(run.verdict).toBe('refused');
  });
});
