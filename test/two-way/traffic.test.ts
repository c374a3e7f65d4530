import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { inspectLog } from '../../index.ts';
import { verified } from '../support/builds.ts';
import { fixture, ids, jsonl, read } from '../support/index.ts';

const messagesIn = (build, scenario, file) =>
  read(fixture(build, scenario, file))
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

/** A record's two sides in the order in which a proxy would have logged them. */
function bothSides(build, scenario) {
  const sent = messagesIn(build, scenario, 'stdin');
  const requests = sent.filter(({ method, id }) => method && id !== undefined);
  const replyTo = ({ method, id }) => {
    if (id === undefined) return [];
    return method ? sent.filter((answer) => !answer.method && answer.id === id) : requests.splice(0, 1);
  };
  return [
    requests.shift(),
    ...messagesIn(build, scenario, 'stdout').flatMap((message) => [message, ...replyTo(message)]),
  ];
}

const overAcp = ['claude', 'codex', 'copilot', 'gemini', 'kimi', 'opencode', 'qwen'].map((name) => [name, 'acp']);

describe.each([...overAcp, ['codex', 'app-server']])('the traffic of %s:%s', (name, format) => {
  const build = `${verified[name]}-${format}`;
  const inspect = (messages) => inspectLog(jsonl(...messages), { stderr: '' });

  test.each([
    ['edit', 'changed'],
    ['no-op', 'unchanged'],
    ['blocked-by-os', 'write-failed'],
    ['write-then-api-error', 'broke'],
    ['prompt-blocked', 'broke'],
    ['killed', 'broke'],
  ])('in %s claims %s, with one side or both', async (scenario, verdict) => {
    for (const messages of [messagesIn(build, scenario, 'stdout'), bothSides(build, scenario)])
      expect(await inspect(messages)).toMatchObject({ agent: { name, format }, verdict });
  });

  test('shows a refusal, however a proxy wraps the messages', async () => {
    const messages = bothSides(build, 'blocked-read-only');
    const asText = messages.map((message) => ({ line: JSON.stringify(message) }));
    for (const wrapped of [asText, messages, messages.map((message) => ({ time: 1, direction: 'any', message }))])
      expect((await inspect(wrapped)).verdict).toBe('refused');
  });

  test.each([
    ['--> ', '<-- '],
    ['10:00:00 client to agent: ', '10:00:01 agent to client: '],
  ])('reads the same with the sides marked %j and %j', async (fromClient, fromAgent) => {
    const messages = bothSides(build, 'blocked-read-only');
    const sent = messagesIn(build, 'blocked-read-only', 'stdin').map((message) => JSON.stringify(message));
    const lines = messages.map((message) => JSON.stringify(message));
    const marked = lines.map((line) => `${sent.includes(line) ? fromClient : fromAgent}${line}\n`).join('');
    const gist = ({ verdict, writes, refusals, findings }) => [verdict, writes, refusals, findings];
    expect(gist(await inspectLog(marked, { stderr: '' }))).toEqual(gist(await inspect(messages)));
  });

  test("is never clean with the agent's side alone after a refusal", async () => {
    // Codex's bridge only cancels the turn, as it would for a user who pressed stop.
    const { verdict } = await inspect(messagesIn(build, 'blocked-read-only', 'stdout'));
    expect(verdict).toBe(build === `${verified.codex}-acp` ? 'broke' : 'refused');
  });

  test('never claims that an edit is done before the turn has ended', async () => {
    const messages = messagesIn(build, 'edit', 'stdout');
    const end = messages.findIndex(({ result, method }) => result?.stopReason || method === 'turn/completed');
    expect(end).toBeGreaterThan(3);
    for (let length = 1; length <= end; length++)
      expect((await inspect(messages.slice(0, length))).verdict).toBe('broke');
  });

  test('never turns a failed turn into a clean one when lines are lost', async () => {
    const messages = bothSides(build, 'write-then-api-error');
    const isClean = async (kept) =>
      ['changed', 'unchanged'].includes((await inspect([...messages.slice(0, 2), ...kept])).verdict);
    // Without the event that marks it, Codex's error is a notice, and the turn still has no final message.
    await fc.assert(
      fc.asyncProperty(fc.subarray(messages.slice(2)), async (kept) => !(await isClean(kept))),
      { seed: 1, numRuns: 20 },
    );
  });

  test("says so if it is given only the client's side", async () => {
    await expect(inspect(messagesIn(build, 'edit', 'stdin'))).rejects.toThrow("only the client's side");
  });
});

describe('the traffic of an agent that has no adapter', () => {
  const update = (sessionUpdate, fields) => ({
    method: 'session/update',
    params: { sessionId: 's', update: { sessionUpdate, ...fields } },
  });
  const say = (text) => update('agent_message_chunk', { content: { type: 'text', text } });
  const greeting = { id: 0, result: { protocolVersion: 1, agentInfo: { name: 'other' } } };
  const opened = [greeting, { id: 1, result: { sessionId: 's' } }];
  const stop = (stopReason = 'end_turn') => ({ id: 2, result: { stopReason } });
  const edit = (toolCallId, oldText, newText, status = 'completed') =>
    update('tool_call', {
      toolCallId,
      kind: 'edit',
      status,
      content: [{ type: 'diff', path: 'a.txt', oldText, newText }],
    });
  const ask = {
    id: 2,
    method: 'session/request_permission',
    params: { toolCall: { toolCallId: 'a' }, options: [{ optionId: 'x', kind: 'reject_once' }] },
  };
  const decline = { id: 2, result: { outcome: { outcome: 'selected', optionId: 'x' } } };
  const prompt = { id: 2, method: 'session/prompt', params: {} };
  const finish = (status) => update('tool_call_update', { toolCallId: 'a', status });

  test.each([
    ['an edit', [edit('a', '1', '2'), say('Done.'), stop()], 'changed'],
    ['an edit that is undone', [edit('a', '1', '2'), edit('b', '2', '1'), say('Done.'), stop()], 'reverted'],
    ['edits of two places', [edit('a', '1', '2'), edit('b', '3', '1'), say('Done.'), stop()], 'changed'],
    ['a diff that never lands', [edit('a', '1', '2', 'pending'), say('Done.'), stop()], 'unknown'],
    ['words alone, which may be an error', [say('The service is down.'), stop()], 'unknown'],
    ['an error in place of a reply', [edit('a', '1', '2'), say('Error: 500'), stop()], 'broke'],
    ['an empty turn', [stop()], 'broke'],
    ['a limit', [say('So far'), stop('max_tokens')], 'broke'],
    ['a reason that is new', [say('So far'), stop('other')], 'broke'],
    [
      'a failed turn before a good one',
      [{ id: 2, error: { code: -32603, message: 'x' } }, edit('a', '1', '2'), say('Done.'), stop()],
      'changed',
    ],
    [
      'a declined edit, whose request has the id of the prompt',
      [prompt, edit('a', '1', '2', 'pending'), ask, decline, finish('failed'), stop()],
      'refused',
    ],
    [
      'an edit made against our answer',
      [prompt, edit('a', '1', '2', 'pending'), ask, decline, finish('completed'), say('Done.'), stop()],
      'changed',
    ],
    [
      'an error from the client',
      [
        prompt,
        { id: 2, method: 'fs/read_text_file' },
        { id: 2, error: { code: -32002, message: 'x' } },
        edit('a', '1', '2'),
        say('Done.'),
        stop(),
      ],
      'changed',
    ],
    [
      'a change of mode that fails after the turn',
      [
        ...[prompt, edit('a', '1', '2'), say('Done.'), stop()],
        { id: 3, method: 'session/set_mode' },
        { id: 3, error: { code: -32602, message: 'x' } },
      ],
      'changed',
    ],
    ['two prompts and one answer', [prompt, { ...prompt, id: 3 }, edit('a', '1', '2'), say('Done.'), stop()], 'broke'],
  ])('with %s', async (_what, messages, verdict) => {
    expect(await inspectLog(jsonl(...opened, ...messages))).toMatchObject({ agent: { format: 'acp' }, verdict });
  });

  test('a loaded session does not count its history as work', async () => {
    const history = [update('user_message_chunk', { content: { text: 'Edit.' } }), edit('a', '1', '2'), say('Done.')];
    const run = await inspectLog(jsonl(greeting, ...history, { id: 1, result: null }, say('Hello.'), stop()));
    expect([run.signals.attempted.answer, run.signals.prose.text]).toEqual(['no', 'Hello.']);
  });

  test('a message is put together from its chunks, and cached tokens count once', async () => {
    const ending = (totalTokens) => ({
      id: 2,
      result: {
        stopReason: 'end_turn',
        usage: { inputTokens: 100, cachedReadTokens: 40, outputTokens: 10, totalTokens },
      },
    });
    const runs = await Promise.all(
      [110, 150].map((total) => inspectLog(jsonl(...opened, say('All '), say('done.'), ending(total)))),
    );
    expect(runs.map(({ usage, signals }) => [usage.inputTokens, signals.prose.text])).toEqual([
      [100, 'All done.'],
      [140, 'All done.'],
    ]);
  });

  test('an update of a new kind, or a missing start, casts doubt', async () => {
    expect(ids(await inspectLog(jsonl(...opened, update('new_kind'), say('Hi.'), stop())))).toContain('unknown-event');
    expect(ids(await inspectLog(jsonl(say('Hi.'), stop())))).toContain('dropped-events');
  });
});

test.each([
  [{ id: 0, result: { protocolVersion: 2, info: { name: 'other' } } }, 'version 2 of the Agent Client Protocol'],
  [{ resourceLogs: [{ scopeLogs: [] }] }, 'an OpenTelemetry export'],
])('%j is named, and not read', async (value, name) => {
  await expect(inspectLog(jsonl(value))).rejects.toThrow(name);
});
