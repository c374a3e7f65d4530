import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { inspect } from '../../index.ts';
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
