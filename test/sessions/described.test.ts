import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { builtInAdapters } from '../../adapters/index.ts';
import { inspect, inspectLog } from '../../index.ts';
import { ids, jsonl, makeFolder, put } from '../support/index.ts';
import { uuid } from './rows.ts';

let clock = 0;
const time = () => Date.UTC(2026, 5, 1) + ++clock * 1000;
const stamped = (row) => ({ id: uuid(), timestamp: new Date(time()).toISOString(), ...row });
const said = (role, content, more) => stamped({ type: 'message', message: { role, content, timestamp: 1, ...more } });
const words = (text) => [{ type: 'text', text }];
const step = (event) => ({ type: 'context.append_loop_event', event, time: time() });
const ofQwen = (type, ...parts) => stamped({ uuid: uuid(), type, cwd: '/repo', message: { role: 'any', parts } });
const ofCline = (role, content) => ({ id: uuid(), ts: time(), role, content });

/** For each agent: its rows, the files that hold them, and its tools for writing and for starting a subagent. */
const agents = {
  copilot: {
    ask: () => stamped({ type: 'user.message', data: {} }),
    say: (content) => stamped({ type: 'assistant.message', data: { content, toolRequests: [] } }),
    use: (toolName, input, toolCallId) => [
      stamped({ type: 'tool.execution_start', data: { toolCallId, toolName, arguments: input } }),
      stamped({ type: 'tool.execution_complete', data: { toolCallId, success: true } }),
    ],
    files: (sessionId, rows) => ({
      [`.copilot/session-state/${sessionId}/events.jsonl`]: jsonl(
        stamped({ type: 'session.start', data: { sessionId, producer: 'copilot-agent', context: { cwd: '/repo' } } }),
        ...rows,
      ),
      [`.copilot/session-state/${sessionId}/rewind-file-snapshots/index.json`]: '{}',
    }),
    write: 'create',
  },
  pi: {
    ask: () => said('user', words('Do it.')),
    say: (text) => said('assistant', words(text), { stopReason: 'stop' }),
    use: (name, input, id) => [
      said('assistant', [{ type: 'toolCall', id, name, arguments: input }]),
      said('toolResult', [], { toolCallId: id, isError: false }),
    ],
    files: (id, rows) => ({
      [`.pi/agent/sessions/repo/2026_${id}.jsonl`]: jsonl(
        stamped({ type: 'session', version: 3, id, cwd: '/repo' }),
        ...rows,
      ),
    }),
    write: 'write',
  },
  droid: {
    ask: () => said('user', words('Do it.')),
    say: (text) => said('assistant', words(text)),
    use: (name, input, id) => [
      said('assistant', [...words('First this.'), { type: 'tool_use', id, name, input }]),
      said('user', [{ type: 'tool_result', tool_use_id: id, is_error: false }]),
    ],
    files: (id, rows, callingSessionId) => ({
      [`.factory/sessions/repo/${id}.jsonl`]: jsonl(
        { type: 'session_start', id, owner: 'me', cwd: '/repo', callingSessionId },
        ...rows,
      ),
      [`.factory/sessions/repo/${id}.settings.json`]: '{}',
    }),
    write: 'Create',
    delegate: 'Task',
  },
  qwen: {
    ask: () => ofQwen('user', { text: 'Do it.' }),
    say: (text) => ofQwen('assistant', { text: 'Let me think.', thought: true }, { text }),
    use: (name, args, id) => [
      ofQwen('assistant', { text: 'First this.' }, { functionCall: { id, name, args } }),
      ofQwen('tool_result', { functionResponse: { id, name, response: { output: 'ok' } } }),
    ],
    files: (id, rows, parent) => ({
      [`.qwen/projects/repo/${parent ? `subagents/${parent}/agent-${id}` : `chats/${id}`}.jsonl`]: jsonl(
        ...rows.map((row) => ({ ...row, sessionId: parent ?? id, agentId: parent && id })),
      ),
      [`.qwen/projects/repo/${parent ? 'subagents/any/agent.meta' : `chats/${id}.title`}.json`]: '{}',
    }),
    write: 'write_file',
    delegate: 'agent',
  },
  kimi: {
    ask: () => ({ type: 'turn.prompt', time: time() }),
    say: (text) => [step({ type: 'content.part', part: words(text)[0] }), step({ finishReason: 'end_turn' })],
    use: (name, args, toolCallId) => [
      step({ type: 'tool.call', toolCallId, name, args }),
      step({ type: 'tool.result', toolCallId, result: { output: 'ok' } }),
    ],
    files: (id, rows, parent) => ({
      [`.kimi-code/sessions/repo/session_${parent ?? id}/agents/${parent ? 'agent-0' : 'main'}/wire.jsonl`]: jsonl(
        { type: 'metadata', protocol_version: '1.5', created_at: time() },
        { type: 'config.update', cwd: '/repo', time: 1 },
        ...rows,
      ),
      [`.kimi-code/sessions/repo/session_${parent ?? id}/state.json`]: '{}',
    }),
    write: 'Write',
    delegate: 'Agent',
  },
  cline: {
    ask: () => ofCline('user', words('Do it.')),
    say: (text) => ofCline('assistant', words(text)),
    use: (name, input, id) => [
      ofCline('assistant', [...words('First this.'), { type: 'tool_use', id, name, input }]),
      ofCline('user', [{ type: 'tool_result', tool_use_id: id, name, content: '{"success":true}' }]),
    ],
    files: (sessionId, messages, parent) => ({
      [`.cline/data/sessions/${parent ?? sessionId}/${sessionId}.messages.json`]: JSON.stringify(
        {
          ...{ version: 1, updated_at: new Date(time()), sessionId, origin: { parentThreadId: parent } },
          ...{ messages, system_prompt: '4. Working Directory: /repo\n' },
        },
        null,
        2,
      ),
      [`.cline/data/sessions/${parent ?? sessionId}/${parent ?? sessionId}.json`]: '{}',
    }),
    write: 'editor',
    delegate: 'spawn_agent',
  },
};

describe.each(Object.entries(agents))('the session files of %s', (name, agent) => {
  const { ask, say, use, files, delegate } = agent;
  const write = (file) => use(agent.write, { path: `/repo/${file}`, file_path: `/repo/${file}` }, uuid());
  const turn = (...rows) => [ask(), ...rows, say('Done.')].flat();
  async function inspectHome(content) {
    const { runs, problems } = await inspect([], {
      sessions: true,
      agent: name,
      env: { HOME: put(makeFolder(), content) },
    });
    expect(problems).toEqual([]);
    return runs;
  }
  const gist = (run) => [run.verdict, ...run.signals.landed.paths, ...ids(run)];

  test('are found in the home, and judged by their last turn', async () => {
    const [run, ...others] = await inspectHome(files(uuid(), [ask(), ...write('a.js'), ...turn(write('b.js'))]));
    expect([run.agent, gist(run), run.signals.prose.text, others]).toMatchObject([
      { name, format: 'session' },
      ['changed', 'a.js', 'b.js'],
      'Done.',
      [],
    ]);
    const [cut] = await inspectHome(files(uuid(), [...turn(), ask(), ...write('a.js')]));
    expect(cut.verdict).toBe('broke');
  });

  test('count once what a fork copied', async () => {
    const history = turn(write('a.js'));
    const runs = await inspectHome({
      ...files(uuid(), history),
      ...files(uuid(), [...history, ...turn(write('b.js'))]),
    });
    expect(runs.map(gist).sort()).toEqual([
      ['changed', 'a.js'],
      ['changed', 'b.js'],
    ]);
  });

  // An id of this form is made once, so a second call that has it is a copy.
  const writeOnce = () => use(agent.write, { path: '/repo/a.js', file_path: '/repo/a.js' }, `call_${'a1'.repeat(12)}`);

  test('keep a write whose result comes before its call', async () => {
    const [run] = await inspectHome(files(uuid(), turn(writeOnce().reverse())));
    expect(gist(run)).toEqual(['changed', 'a.js']);
  });

  test('have no final message in a cut-off turn that is written again', async () => {
    const [run] = await inspectHome(files(uuid(), [ask(), ...writeOnce(), ask(), ...writeOnce()]));
    expect([run.verdict, run.writes.length]).toEqual(['broke', 1]);
  });

  test('read the same from the rows that a record keeps', async () => {
    const { keep } = builtInAdapters.find((adapter) => adapter.name === name).formats.session.files;
    const [text] = Object.values(files(uuid(), turn(write('a.js'))));
    const rows = name === 'cline' ? [text] : text.trimEnd().split('\n');
    const run = await inspectLog(jsonl(...rows.flatMap((row) => keep(JSON.parse(row)) ?? [])));
    expect([gist(run), run.signals.prose.text]).toEqual([['changed', 'a.js'], 'Done.']);
  });

  test.runIf(delegate)('take in a subagent, also when named alone, and are doubted without it', async () => {
    const id = uuid();
    const main = files(id, turn(use(delegate, {}, 'c')));
    const both = { ...files(uuid(), turn(write('a.js')), id), ...main };
    const alone = await inspect([join(put(makeFolder(), both), Object.keys(main)[0])]);
    expect([await inspectHome(both), alone.runs, await inspectHome(main)].map((runs) => runs.map(gist))).toEqual([
      [['changed', 'a.js']],
      [['changed', 'a.js']],
      [['unknown', 'opaque-tool']],
    ]);
  });
});

const readRows = (name, ...rows) => inspectLog(Object.values(agents[name].files(uuid(), rows.flat()))[0]);

test('the tokens of a turn that is written again count once, and those of a like turn count', async () => {
  const { ask, use } = agents.pi;
  const counted = (row) => ({ ...row, message: { ...row.message, usage: { input: 100, output: 10 } } });
  const turn = (id) => [ask(), ...use('write', { path: 'a.js' }, id), agents.pi.say('Done.')].map(counted);
  const id = uuid();
  const runs = [await readRows('pi', turn(id), turn(id)), await readRows('pi', turn(id), turn(uuid()))];
  expect(runs.map(({ usage, writes }) => [usage.inputTokens, writes.length])).toEqual([
    [200, 1],
    [400, 2],
  ]);
});

test.each([{ exitCode: 2 }, { exitCode: 0, stdout: '{"hookSpecificOutput":{"permissionDecision":"deny"}}' }])(
  "a session of Droid shows a hook's denial by %j",
  async (answer) => {
    const { ask, use, say } = agents.droid;
    const [call] = use('Create', { file_path: '/repo/a.js' }, 'c');
    const hook = said('user', [], { hookEventName: 'PreToolUse', hookToolCallId: 'c', hookResults: [answer] });
    const result = said('user', [{ type: 'tool_result', tool_use_id: 'c', is_error: true, content: 'Error: No.' }]);
    const run = await readRows('droid', ask(), call, hook, result, say('I could not.'));
    expect([run.verdict, run.refusals.map(({ by }) => by), ids(run)]).toEqual([
      'refused',
      ['hook'],
      ['action-refused'],
    ]);
  },
);

describe('a session of Copilot CLI', () => {
  const { ask, use, say } = agents.copilot;

  test.each([
    ['view', 'unchanged'],
    ['create', 'changed'],
    ['str_replace', 'changed'],
  ])('in which an early build uses its editor to %s is %s', async (command, verdict) => {
    const edit = use('str_replace_editor', { command, path: '/repo/a.js' }, 'c');
    expect((await readRows('copilot', ask(), edit, say('Here it is.'))).verdict).toBe(verdict);
  });

  test.each([
    ['mcp', 'unchanged'],
    ['query', 'broke'],
    [undefined, 'broke'],
  ])('that ends on an error of the type %s is %s', async (errorType, verdict) => {
    const error = stamped({ type: 'session.error', data: { errorType, message: 'It failed.' } });
    expect((await readRows('copilot', ask(), say('Hello.'), error)).verdict).toBe(verdict);
  });
});
