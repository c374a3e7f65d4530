import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { inspect, inspectLog } from '../../index.ts';
import { answers, ids, jsonl, makeFolder, put } from '../support/index.ts';
import { claude, codex, uuid } from './rows.ts';

const inspectFiles = (files) => inspect([put(makeFolder(), files)]);
const read = async (text) => (await inspectFiles({ 'a.jsonl': text })).runs[0];
const outcomes = ({ commands }) => commands.map(({ command, outcome, exitCode }) => [command, outcome, exitCode]);

describe('a session of Claude Code', () => {
  const { file, ask, say, use, write, denied, apiError } = claude;
  const session = (...rows) => read(file('s', ask(), ...rows));
  const blocked = () => [...write('a.js'), ...denied('Write', { file_path: '/repo/b.js' }), say('Blocked.')];

  test('is judged by how it stands at the end, whatever went wrong on the way', async () => {
    const run = await session(
      blocked(),
      [ask(), apiError('API Error: 529 Overloaded')],
      [ask(), ask('[Request interrupted by user]')],
      [ask(), ask(), ...write('c.js'), say('Done.')],
      [ask('<command-name>/exit</command-name>'), ask('<local-command-stdout>Bye</local-command-stdout>')],
    );
    expect([run.verdict, answers(run), ids(run)]).toEqual(['changed', 'yes yes yes yes', ['action-refused']]);
  });

  test.each([
    ['incomplete', () => [...blocked(), ask('Thanks.'), say('Bye.')]],
    ['broke', () => [...write('a.js'), apiError('API Error: 529 Overloaded')]],
    ['broke', () => write('a.js')],
    ['broke', () => [say('Done.'), ask('And this?')]],
    [
      'refused',
      () => [...use('Edit', {}, 'Permission to use Edit has been auto-denied.', { isError: true }), say('No.')],
    ],
    [
      'unchanged',
      () => [...use('ExitPlanMode', {}, "The user doesn't want to proceed.", { isError: true }), say('OK.')],
    ],
  ])('is %s where nothing mended it (%#)', async (verdict, rows) => {
    expect((await session(rows())).verdict).toBe(verdict);
  });

  test('is not doubted for bookkeeping or compaction, and counts a reply of several rows once', async () => {
    const run = await session(
      { type: 'from-next-year', message: 'x' },
      { type: 'system', subtype: 'compact_boundary', uuid: uuid() },
      [say('Looking.', 'm'), say('Nothing to do.', 'm'), ask('This session is continued', { isCompactSummary: true })],
    );
    expect([run.verdict, ids(run), run.usage.inputTokens]).toEqual(['unchanged', [], 10]);
  });

  test('is doubted for a row of the conversation that cannot be read', async () => {
    const odd = { type: 'assistant', uuid: uuid(), message: { content: [{ type: 'new_tool_use' }] } };
    const unknown = await session(odd, say('Hello.'));
    const garbled = await read(`${file('s', ask())}{"type":"assis\n${file('s', say('Hello.'))}`);
    expect([unknown, garbled].map((run) => [run.verdict, ...ids(run)])).toEqual([
      ['unknown', 'unknown-event'],
      ['unknown', 'unparsed-line'],
    ]);
  });

  test('takes in its subagents, also when named alone, and is doubted without them', async () => {
    const id = uuid();
    const [prompt, [call, result]] = [ask(), use('Agent', { prompt: 'Go' }, 'ok', { details: { agentId: 'a1' } })];
    const main = { [`${id}.jsonl`]: file(id, prompt, call, result, say('Done.')) };
    const helper = [ask(), ...write('a.js')].map((row) => ({ ...row, isSidechain: true, agentId: 'a1' }));
    const beside = {
      [`${id}/subagents/agent-a1.jsonl`]: file(id, helper),
      [`${id}/subagents/agent-a1.meta.json`]: '{}',
    };
    const folder = put(makeFolder(), { ...main, ...beside });
    for (const path of [folder, join(folder, `${id}.jsonl`)]) {
      const { runs, problems } = await inspect([path]);
      expect([runs.map((run) => [run.verdict, ...ids(run)]), problems]).toEqual([[['changed']], []]);
    }
    expect(ids((await inspectFiles(main)).runs[0])).toEqual(['opaque-tool']);
  });

  test('counts once the rows that a side question replays, and keeps its own ending', async () => {
    const history = [ask(), ...use('Read', {}, 'x'.repeat(5000)), ...write('a.js'), say('Done.')];
    const aside = [...history, ask('By the way?'), say('Yes.')].map((row) => ({
      ...row,
      isSidechain: true,
      agentId: 'aside',
    }));
    const { runs } = await inspectFiles({ 's.jsonl': file('s', history), 's/agent-aside.jsonl': file('s', aside) });
    expect(runs.map((run) => [run.verdict, run.signals.prose.text, run.usage.inputTokens, ids(run)])).toEqual([
      ['changed', 'Done.', 40, []],
    ]);
  });

  test.each([
    ['cancelled', 'no'],
    ['interrupted', 'no'],
    ['automode-blocked', 'yes'],
  ])('a call with the kind of denial %s is refused: %s', async (toolDenialKind, answer) => {
    const words = toolDenialKind === 'cancelled' ? "The user doesn't want to take this action right now." : 'Stopped.';
    const [call, result] = use('Bash', { command: 'make' }, words, { isError: true });
    expect((await session(call, { ...result, toolDenialKind }, say('OK.'))).signals.refused.answer).toBe(answer);
  });

  test.each([
    ['a slash command', () => [...blocked(), ask('<command-message>fix</command-message>')]],
    [
      'words with the refusal',
      () =>
        use(
          'Write',
          { file_path: '/repo/b.js' },
          "The user doesn't want to proceed. To tell you how to proceed, the user said:\nUse c.js",
          { isError: true },
        ),
    ],
  ])('is mended in a turn that the user began with %s', async (_how, rows) => {
    expect((await session(rows(), write('c.js'), say('Done.'))).verdict).toBe('changed');
  });

  test('has ended where the model ends its turn with no words', async () => {
    const rows = write('a.js');
    const silent = say('');
    silent.message.stop_reason = 'end_turn';
    expect((await session(rows, silent)).verdict).toBe('changed');
  });

  test('does not count again what a fork copied', async () => {
    const history = [ask(), ...use('Bash', { command: 'ls' }, 'x'.repeat(5000)), ...write('a.js'), say('Done.')];
    const queued = { type: 'queue-operation', timestamp: ask().timestamp };
    const { runs, triage } = await inspectFiles({
      'a-fork.jsonl': file('fork', queued, history, ask(), write('b.js'), say('Done.')),
      'b-first.jsonl': file('first', history),
      'c-idle-fork.jsonl': file('idle', queued, history),
    });
    expect(runs.map((run) => [run.sessionId, run.signals.landed.paths, run.usage.inputTokens, ids(run)])).toEqual([
      ['first', ['a.js'], 30, []],
      ['fork', ['b.js'], 20, []],
    ]);
    expect(triage.withoutTurns).toEqual([expect.stringContaining('c-idle-fork')]);
  });
});

describe('a session of Codex', () => {
  const { file, meta, event, context, ask, say, use, script, patch, write, tokens } = codex;
  const session = (...rows) => read(file(meta('t'), ask(), ...rows, say('Done.')));
  const stopped = 'touch: cannot touch x: Read-only file system';

  test.each([
    ['shell', { command: ['bash', '-lc', 'ls x'] }, JSON.stringify({ output: 'no', metadata: { exit_code: 2 } })],
    ['shell_command', { command: 'ls x' }, 'Exit code: 2\nWall time: 0 seconds\nOutput:\nExit code: 0'],
    ['exec_command', { cmd: 'ls x' }, 'Chunk ID: 1\nProcess exited with code 2\nOutput:\nno'],
    [
      'exec',
      "const r = await tools.exec_command({ cmd: 'ls x' }); text(r)",
      [{ text: 'Script completed' }, { text: '{"exit_code":2}' }],
    ],
  ])('reads a command of the tool %s', async (...call) => {
    expect(outcomes(await session(use(...call)))).toEqual([['ls x', 'failed', 2]]);
  });

  test('reads the rows of the first builds, with a patch given to the shell', async () => {
    const rows = [
      ask(),
      ...use('shell', { command: ['apply_patch', patch('a.js')] }, '{"metadata":{"exit_code":0}}'),
      say('Done.'),
    ];
    const start = [{ id: uuid(), timestamp: '2025-06-01T00:00:00.000Z' }, { record_type: 'state' }];
    const run = await read(jsonl(...start, ...rows.map(({ payload }) => payload)));
    expect([run.verdict, run.signals.landed.paths, ids(run)]).toEqual(['changed', ['a.js'], []]);
  });

  test.each([
    ['refused', () => use('shell_command', { command: 'touch x' }, `Exit code: 1\nOutput:\n${stopped}`)],
    ['refused', () => script('text((await tools.exec_command({cmd:"touch x"})).output)', stopped)],
    ['unchanged', () => use('shell_command', { command: 'cat log' }, `Exit code: 0\nOutput:\n${stopped}`)],
    [
      'unknown',
      () => [context('danger-full-access'), ...use('shell_command', {}, `Exit code: 1\nOutput:\n${stopped}`)],
    ],
    ['unknown', () => script('const run = tools["exec_" + "command"]; await run({})')],
    ['unknown', () => script(`try { await tools.apply_patch(${JSON.stringify(patch('a.js'))}) } catch {}`)],
    ['unchanged', () => script('text("tools.exec_command()")')],
  ])('is %s by what the sandbox and the script say (%#)', async (verdict, rows) => {
    expect((await session(rows())).verdict).toBe(verdict);
  });

  const failed = (output, more) =>
    use('exec_command', { cmd: 'go', ...more }, `Process exited with code 1\nOutput:\n${output}`);
  const noHost = "fatal: unable to access 'https://example.invalid/': Could not resolve host: example.invalid";
  const noise = '/opt/homebrew/Library/Homebrew/cmd/shellenv.sh: line 9: /bin/ps: Operation not permitted';
  const offline = () => context('workspace-write', { network_access: false });

  test.each([
    ['refused', 'a host is not found, with the network off', () => [offline(), ...failed(noHost)]],
    [
      'refused',
      'the same in a read-only sandbox',
      () => [context('read-only'), ...failed('getaddrinfo EAI_AGAIN a.invalid')],
    ],
    ['refused', 'its proxy says so', () => failed('Network access to "a.invalid" was blocked by policy.')],
    ['failed', 'the network is on', () => [context('workspace-write', { network_access: true }), ...failed(noHost)]],
    ['failed', 'the file does not say whether it is on', () => failed(noHost)],
    [
      'failed',
      'it ran outside the sandbox',
      () => [offline(), ...failed(`${noHost}\n${stopped}`, { sandbox_permissions: 'require_escalated' })],
    ],
    ['failed', "only the shell's start-up complains", () => failed(`${noise}\nno match`)],
    ['refused', 'the command complains too', () => failed(`${noise}\n${stopped}`)],
    [
      'refused',
      'a long command line comes first',
      () =>
        use(
          'exec_command',
          { cmd: 'go' },
          `Command: ${'go '.repeat(200)}\nProcess exited with code 1\nOutput:\n${stopped}`,
        ),
    ],
    [
      'failed',
      'an early build blames the sandbox for any exit code',
      () =>
        use(
          'shell',
          { command: ['go'] },
          'failed in sandbox MacosSeatbelt with execution error: sandbox denied exec error, exit code: 2, stdout: ',
        ),
    ],
    [
      'refused',
      'a later call brings its end',
      () => [
        offline(),
        ...use('exec_command', { cmd: 'go' }, 'Process running with session ID 7\nOutput:\n'),
        ...use('write_stdin', { session_id: 7 }, `Process exited with code 1\nOutput:\n${noHost}`),
      ],
    ],
  ])('a command is %s where %s', async (outcome, _where, rows) => {
    expect((await session(rows())).commands).toMatchObject([{ command: 'go', outcome }]);
  });

  test.each([
    [noHost, '-s workspace-write -c sandbox_workspace_write.network_access=true'],
    ['/bin/bash: line 1: a.txt: Read-only file system', '-s workspace-write'],
    ["touch: cannot touch '/srv/data/a': Read-only file system", '-s workspace-write --add-dir /srv/data'],
    ["touch: cannot touch 'a b/c': Read-only file system", null],
    ["fatal: Unable to create '/repo/.git/index.lock': Read-only file system", '-s workspace-write --add-dir .git'],
    ['sh: /bin/ps: Operation not permitted', null],
  ])('gives the rule for a command that printed %s', async (output, rule) => {
    const blocked = () => file(meta(uuid()), ask(), offline(), failed(output), say('No.'));
    const { triage } = await inspectFiles({ 'a.jsonl': blocked(), 'b.jsonl': blocked() });
    expect(triage.refusals).toMatchObject([{ rule }]);
  });

  test('is not half done by a patch of two files that did not apply at all', async () => {
    const both = patch('a.js').replace('+x', '+x\n*** Delete File: gone.js');
    const run = await session(use('apply_patch', both, 'apply_patch verification failed: no gone.js'), write('a.js'));
    expect(run.verdict).toBe('changed');
  });

  test.each([
    ['changed', { last_agent_message: 'Done.' }],
    ['broke', { error: { message: 'at capacity' } }],
  ])("stays %s after a compaction and a command of the user's own", async (verdict, ending) => {
    const turn = (...rows) => [event('task_started'), ...rows, event('task_complete')];
    const item = { type: 'CommandExecution', id: 'c', command: ['ls'], source: 'user_shell', exit_code: 0 };
    const run = await read(
      file(
        meta('t'),
        [event('task_started'), ask(), ...write('a.js'), say('Done.'), event('task_complete', ending)],
        turn(say('A summary.'), context('read-only')),
        turn(event('item_completed', { item }), ask('<user_shell_command>ls</user_shell_command>')),
      ),
    );
    expect([run.verdict, run.signals.prose.text, run.commands]).toEqual([verdict, 'Done.', []]);
  });

  test('reads the one value that the very first builds kept', async () => {
    const rows = [
      ask(),
      ...use('shell', { command: ['apply_patch', patch('a.js')] }, '{"metadata":{"exit_code":0}}'),
      say('Done.'),
    ];
    const whole = {
      session: { timestamp: '2025-04-20T00:00:00.000Z', id: 'abc' },
      items: rows.map(({ payload }) => payload),
    };
    const { runs } = await inspectFiles({ 'rollout.json': JSON.stringify(whole, null, 2) });
    expect(runs).toMatchObject([{ sessionId: 'abc', verdict: 'changed', findings: [] }]);
  });

  test('counts once a session that is there twice, though one copy goes further', async () => {
    const turn = (path) => [
      event('task_started'),
      ask(),
      ask('x'.repeat(1000)),
      ...write(path),
      say('Done.'),
      event('task_complete'),
    ];
    const first = file(meta('t'), turn('a.js'));
    const { runs, triage } = await inspectFiles({
      'a.jsonl': first,
      'b.jsonl': first,
      'c.jsonl': first + file(turn('b.js')),
    });
    expect([runs.map((run) => run.signals.landed.paths), triage.withoutTurns.length]).toEqual([
      [['a.js'], ['b.js']],
      1,
    ]);
  });

  test("leaves out a subagent's copy of its parent, which only the ids of its turns show", async () => {
    const idAt = (time) => `01a00000-${time}-7000-8000-000000000000`;
    const turn = (time, path) => [
      event('task_started', { turn_id: idAt(time) }),
      ...write(path),
      event('task_complete'),
    ];
    const run = await read(
      file(meta(idAt('0002'), { parent_thread_id: 'p' }), turn('0001', 'old.js'), turn('0003', 'new.js')),
    );
    expect(run.signals.landed.paths).toEqual(['new.js']);
  });

  test('goes on after a turn that was interrupted or failed', async () => {
    const run = await read(
      file(
        meta('t'),
        [event('task_started'), event('turn_aborted'), event('from_next_year')],
        [event('task_started'), event('task_complete', { error: { message: 'at capacity' } })],
        [event('task_started'), ...write('a.js'), say('Done.'), event('task_complete')],
      ),
    );
    expect([run.verdict, ids(run)]).toEqual(['changed', []]);
  });

  test("leaves out a fork's copy of its parent, and tokens that are told twice", async () => {
    const turn = (start, path, total) => [
      event('task_started', { turn_id: `01a00000-${start}-7000-8000-000000000000` }),
      ...[...write(path), tokens(total, 10), tokens(total, 10), say('Done.'), event('task_complete')],
    ];
    const fork = meta('01a00000-0002-7000-8000-000000000000', { forked_from_id: 'parent' });
    const run = await read(file(fork, meta('parent'), turn('0001', 'old.js', 10), turn('0003', 'new.js', 20)));
    expect([run.sessionId, run.signals.landed.paths, run.usage.inputTokens]).toEqual([fork.payload.id, ['new.js'], 10]);
  });
});

test('a session of Gemini CLI in its older form of one value', async () => {
  const call = { id: 'c', name: 'write_file', args: { file_path: 'a.js' }, status: 'success' };
  const messages = [
    { id: '1', type: 'user', content: 'Do it.' },
    { id: '2', type: 'gemini', content: '', toolCalls: [call] },
    { id: '3', type: 'gemini', content: 'Done.' },
  ];
  const run = await inspectLog(JSON.stringify({ sessionId: 's', projectHash: 'h', messages }, null, 2));
  expect([run.agent.name, run.agent.format, run.verdict]).toEqual(['gemini', 'session', 'changed']);

  const next = [
    { id: '4', type: 'user', content: 'Thanks.' },
    { id: '5', type: 'gemini', content: 'Bye.' },
  ];
  const { runs } = await inspectFiles({
    'a.json': JSON.stringify({ sessionId: 's', projectHash: 'h', messages }, null, 2),
    'a.jsonl': jsonl({ sessionId: 's', projectHash: 'h' }, ...messages, ...next),
  });
  expect(runs.map(({ verdict }) => verdict)).toEqual(['changed', 'unchanged']);
});
