import { describe, expect, test } from 'vitest';
import { builtInAdapters } from '../../adapters/index.ts';
import { inspect, inspectLog } from '../../index.ts';
import { ids, jsonl, makeFolder, put } from '../support/index.ts';
import { codexTurn, init, item, opening, result, toolResult, toolUse } from '../support/logs.ts';
import { claude, codex, uuid } from './rows.ts';

const ending = ({ verdict, ending: { cause } }) => [verdict, cause];
const written = ({ writes }) => writes.map(({ path, outcome, outside }) => `${path} ${outside ? 'outside' : outcome}`);

describe('a session of Claude Code', () => {
  const { file, ask, say, use, write } = claude;
  const read = (...rows) => inspectLog(file('s', ...rows));
  const system = (subtype, more) => ({
    parentUuid: null,
    type: 'system',
    subtype,
    uuid: uuid(),
    cwd: '/repo',
    ...more,
  });

  test.each([
    ['in the middle', () => [ask('Thanks.'), say('Bye.')]],
    ['at the end', () => []],
  ])('counts history once that is written again with new row ids %s', async (_name, rest) => {
    const history = [ask(), ask('[Request interrupted by user]'), ask(), ...write('a.js'), say('Done.')];
    const again = history.map((row) => ({ ...row, uuid: uuid(), timestamp: '2026-07-01T00:00:00.000Z' }));
    const [run, once] = [await read(history, again, rest()), await read(history, rest())];
    expect([run.verdict, written(run), ids(run), run.usage.inputTokens]).toEqual([
      'changed',
      ['a.js landed'],
      [],
      once.usage.inputTokens,
    ]);
  });

  test('counts two replies to which a proxy gave one short id', async () => {
    const run = await read(ask(), say('Yes.', 'msg_1'), ask(), say('Yes.', 'msg_1'));
    expect(run.ending.state).toBe('completed');
  });

  test('pairs a result with a call that was written after it', async () => {
    const denied = claude.denied('Write', { file_path: '/repo/b.js' });
    const run = await read(ask(), write('a.js').reverse(), denied.reverse(), say('Done.'));
    expect([written(run), run.refusals[0].subject]).toEqual([['a.js landed', 'b.js refused'], '/repo/b.js']);
    expect(ids(run)).not.toContain('dropped-events');
  });

  test('keeps the whole rows on a line that begins with a cut one, wherever that was cut', async () => {
    const [prompt, call, answer, last] = file('s', ask(), write('a.js'), say('Done.')).split('\n');
    for (const length of [1, 9, 30, 45, 60].map((each) => each + 2)) {
      const run = await inspectLog(`${prompt}\n${call}\n${last.slice(0, length)}${answer}${last}\n`);
      expect([length, run.verdict, run.signals.prose.text, ids(run)]).toEqual([
        length,
        'changed',
        'Done.',
        ['unparsed-line'],
      ]);
    }
  });

  test('takes no object within a cut last row for a row', async () => {
    const text = file('s', ask(), write('a.js'), say('Done.'), ask(), say('And this.'));
    expect((await inspectLog(text.slice(0, text.lastIndexOf('}]') + 1))).verdict).toBe('broke');
  });

  test.each([
    ['/repo', 'a.js landed'],
    ['/', '/repo/a.js outside'],
    ['/elsewhere', '/repo/a.js outside'],
  ])('that starts in a subfolder and moves to %s has %s', async (cwd, expected) => {
    const moved = [...write('a.js'), say('Done.')].map((row) => ({ ...row, cwd }));
    expect(written(await read(ask('Go on.', { cwd: '/repo/app' }), moved))).toEqual([expected]);
  });

  test("has no write for its own plan or memory, unless that is in the user's project", async () => {
    const paths = [
      '/home/me/.claude/plans/a.md',
      '/home/me/.claude/projects/-repo/memory/b.md',
      '/repo/.claude/plans/c.md',
    ];
    const run = await read(
      ask(),
      paths.flatMap((path) => use('Write', { file_path: path })),
      say('Done.'),
    );
    expect(written(run)).toEqual(['.claude/plans/c.md landed']);
  });

  test('ends on the API error that it was retrying, unless a reply came after it', async () => {
    const retry = () => system('api_error', { error: { cause: { code: 'ConnectionRefused' } } });
    const [failed, recovered] = [await read(ask(), retry()), await read(ask(), retry(), write('a.js'))];
    expect([ending(failed), failed.ending.reason]).toEqual([
      ['broke', 'service'],
      expect.stringContaining('ConnectionRefused'),
    ]);
    expect(ending(recovered)).toEqual(['broke', 'closed']);
  });

  test('has no final message in a turn that was interrupted', async () => {
    const run = await read(ask(), say('I will look around.'), ask('[Request interrupted by user]'));
    expect([ending(run), run.signals.prose.text]).toEqual([['broke', 'user'], null]);
  });

  test('did not complete if a hook blocked its prompt, and the reason does not quote the prompt', async () => {
    const content = 'UserPromptSubmit operation blocked by hook:\nnot today\n\nOriginal prompt: my plan';
    const run = await read(system('informational', { content }));
    expect([ending(run), run.refusals[0].by, run.project]).toEqual([['broke', 'hook'], 'hook', '/repo']);
    expect(JSON.stringify(run)).not.toContain('my plan');
  });

  test('marks its tokens as partial where a reply has only the placeholder', async () => {
    const [short, long] = [await read(ask(), say('Yes.')), await read(ask(), say('A long answer. '.repeat(100)))];
    expect([short.usage.isPartial, long.usage.isPartial]).toEqual([undefined, true]);
  });

  test.each([
    [
      'Fix the build',
      () => [ask('<system-reminder>x</system-reminder>'), ask('\n Fix the build\nand more'), ask('No')],
    ],
    [
      '/review 12',
      () => [
        ask('<command-name>/clear</command-name>'),
        ask('<command-name>/review</command-name><command-args>12</command-args>'),
      ],
    ],
    ['Mine', () => [ask(), { type: 'custom-title', customTitle: 'Mine' }, { type: 'ai-title', aiTitle: 'Made up' }]],
    ['Do it.', () => [{ type: 'summary', summary: "Another session's", leafUuid: uuid() }, ask()]],
  ])('was asked: %s', async (asked, rows) => {
    expect((await read(rows(), say('Done.'))).asked).toBe(asked);
  });
});

describe('the output of Claude Code', () => {
  const noTurns = (text, more) => result({ num_turns: 0, result: text, ...more });

  test.each([
    ['Unknown command: /tidy', 'no-reply', 'no'],
    ['UserPromptSubmit operation blocked by hook:\nno', 'hook', 'yes'],
    ['Shell command permission check failed for pattern "!`ls`": This command requires approval', 'no-reply', 'yes'],
  ])('did not complete with no turns and the result: %s', async (text, cause, refused) => {
    for (const log of [jsonl(init, noTurns(text)), jsonl(noTurns(text))]) {
      const run = await inspectLog(log);
      expect([ending(run), run.signals.refused.answer, run.signals.prose.text]).toEqual([
        ['broke', cause],
        refused,
        null,
      ]);
    }
  });

  test('completed with no turns of its own if a slash command handed the work to a subagent', async () => {
    const run = await inspectLog(jsonl(init, noTurns('Done.', { modelUsage: { claude: { inputTokens: 9 } } })));
    expect(run.ending.state).toBe('completed');
  });

  test('pairs a result with a call that comes after it', async () => {
    const run = await inspectLog(
      jsonl(init, toolResult('a'), toolUse('a', 'Write', { file_path: '/repo/a' }), result()),
    );
    expect([run.verdict, ids(run)]).toEqual(['changed', []]);
  });
});

describe('a session of Codex', () => {
  const { file, meta, event, context, ask, say, use, write } = codex;
  const turn = (...rows) => [event('task_started'), context('workspace-write'), ask(), ...rows.flat()];
  const read = (...rows) => inspectLog(file(meta('t'), ...rows));
  const done = () => [say('Done.'), event('task_complete')];

  test.each([
    ['sandbox', 'failed in sandbox: Operation not permitted'],
    [
      'sandbox',
      'exec_command failed: CreateProcess { message: "Codex(Sandbox(Denied { output: { exit_code: 1 } }))" }',
    ],
    ['sandbox', `exec_command failed for \`${'x\n'.repeat(3000)}\`: SandboxDenied { message: "no" }`],
    ['network', 'failed in sandbox: curl: (6) Could not resolve host: example.invalid'],
    ['user', 'exec command rejected by user'],
    ['approval', 'approval policy is Never; reject command'],
    [undefined, 'exec_command failed: CreateProcess { message: "Codex(Sandbox(Timeout { output: {} }))" }'],
    [undefined, 'Exit code: 0\nOutput:\nfailed in sandbox: a line of a file'],
  ])('has a refusal by %s for output %#', async (by, output) => {
    const run = await read(turn(use('exec_command', { cmd: 'make' }, output), done()));
    expect(run.refusals.map((refusal) => refusal.by)).toEqual(by ? [by] : []);
  });

  test('broke if its turn ended with no message', async () => {
    const [empty, afterCall] = [
      await read(turn(event('task_complete'))),
      await read(turn(write('a.js'), event('task_complete'))),
    ];
    expect([ending(empty), ending(afterCall)]).toEqual([
      ['broke', 'no-reply'],
      ['broke', undefined],
    ]);
  });

  test('gives the cause of a turn that was interrupted, or that stops after an error', async () => {
    const runs = [
      await read(turn(say('I will look.'), event('turn_aborted', { reason: 'interrupted' }))),
      await read(turn(event('stream_error', { message: 'Reconnecting 5/5' }))),
    ];
    expect(runs.map((run) => [...ending(run), run.signals.prose.text])).toEqual([
      ['broke', 'user', null],
      ['broke', 'service', null],
    ]);
  });

  test.each([
    ['call_Zk3Qw9Lm2Xr7Tb5Nc8Vd1Hs4', 1],
    ['call_0', 2],
  ])('that has two calls with the id %s has %i', async (id, count) => {
    const rows = () => write('a.js').map((row) => ({ ...row, payload: { ...row.payload, call_id: id } }));
    const run = await read(turn(rows(), done()), turn(rows(), done()));
    expect([run.verdict, written(run)]).toEqual(['changed', Array(count).fill('a.js landed')]);
  });

  test('pairs an output with a call that was written after it', async () => {
    const run = await read(turn(write('a.js').reverse(), done()));
    expect([written(run), ids(run)]).toEqual([['a.js landed'], []]);
  });

  test('that moves up from a subfolder keeps the place of its earlier writes', async () => {
    const above = { ...context('workspace-write'), payload: { cwd: '/repo' } };
    const run = await inspectLog(
      file(meta('t', { cwd: '/repo/app' }), turn(write('a.js'), above, write('b.js'), done())),
    );
    expect(written(run)).toEqual(['app/a.js landed', 'b.js landed']);
  });

  test.each([
    [[], '/src/api', ['b.js landed']],
    [['a.js'], '/src/api', ['a.js landed', '/src/api/b.js outside']],
    [[], '/tmp', ['/tmp/b.js outside']],
  ])('that writes %j and then moves to %s has %j', async (first, cwd, expected) => {
    const moved = { ...context('workspace-write'), payload: { cwd } };
    const rows = turn(first.flatMap(write), moved, write('b.js'), done());
    expect(written(await inspectLog(file(meta('t', { cwd: '/src/web' }), rows)))).toEqual(expected);
  });

  test("of an approval review is no run of the user's, and adds nothing to its parent", async () => {
    const review = (more) =>
      file(
        meta(uuid(), { source: { subagent: { other: 'guardian' } }, ...more }),
        turn(use('exec_command', { cmd: 'ls' }, 'Exit code: 0'), done()),
      );
    const files = {
      'a.jsonl': file(meta('t'), turn(done())),
      'b.jsonl': review(),
      'c.jsonl': review({ parent_thread_id: 't' }),
    };
    const { runs, triage } = await inspect([put(makeFolder(), files)]);
    expect([runs.map(({ commands }) => commands), triage.withoutTurns.length]).toEqual([[[]], 1]);
    await expect(inspectLog(review())).rejects.toThrow('approval review');
  });
});

describe('the output of Codex', () => {
  const completed = (usage) => ({ type: 'turn.completed', usage });

  test('did not complete if its turn has no item', async () => {
    expect(ending(await inspectLog(jsonl(...opening, completed({ input_tokens: 0 }))))).toEqual(['broke', 'no-reply']);
  });

  test('has no final message if it is cut off after a remark', async () => {
    const run = await inspectLog(jsonl(...opening, item({ type: 'agent_message', text: 'I will look.' })));
    expect([run.verdict, run.signals.prose.answer]).toEqual(['broke', 'unknown']);
  });

  test('gives no count of tokens where a reply is said to have taken none', async () => {
    const log = jsonl(
      ...opening,
      item({ type: 'agent_message', text: 'Done.' }),
      completed({ input_tokens: 0, output_tokens: 0 }),
    );
    expect((await inspectLog(log)).usage).toMatchObject({ inputTokens: null, outputTokens: null });
  });

  test("shows the sandbox's denial in Codex's own words, as its session does", async () => {
    const command = { type: 'command_execution', command: 'git add a', exit_code: -1, status: 'failed' };
    const run = await inspectLog(codexTurn(item({ ...command, aggregated_output: 'failed in sandbox: no' })));
    expect(run.refusals).toMatchObject([{ by: 'sandbox', subject: 'git add a' }]);
  });
});

describe('a session of Gemini CLI', () => {
  const session = (sessionId, messages, more = {}) =>
    JSON.stringify(
      {
        sessionId,
        projectHash: 'h',
        startTime: '2026-06-01T00:00:00.000Z',
        messages: messages.map((message) => ({ id: uuid(), ...message })),
        ...more,
      },
      null,
      2,
    );
  const [ask, say] = ['user', 'gemini'].map((type) => (content) => ({ type, content }));

  test('was interrupted, though its cancelled call is filed after the note of that', async () => {
    const toolCalls = [{ id: 'c', name: 'run_shell_command', args: { command: 'git push' }, status: 'cancelled' }];
    const messages = [
      ask('Push.'),
      say('I will.'),
      { type: 'info', content: 'Request cancelled.' },
      { ...say(''), toolCalls },
    ];
    expect(ending(await inspectLog(session('s', messages)))).toEqual(['broke', 'user']);
  });

  test('cannot be judged if the model speaks twice in a turn and the file has no calls', async () => {
    const run = await inspectLog(session('s', [ask('Fix it.'), say('First this.'), say('Here it is.')]));
    expect([run.verdict, ids(run)]).toEqual(['unknown', ['dropped-events']]);
  });

  test('counts the tokens of history that is written again once', async () => {
    const toolCalls = [{ id: uuid(), name: 'write_file', args: { file_path: 'a.js' }, status: 'success' }];
    const turn = [ask('Fix it.'), { ...say(''), toolCalls, tokens: { input: 100, output: 10 } }, say('Done.')];
    const { usage, writes } = await inspectLog(session('s', [...turn, ...turn]));
    expect([usage.inputTokens, writes.length]).toEqual([100, 1]);
  });

  test('is not the like file of an early Qwen Code', async () => {
    const messages = [ask('Fix it.'), { type: 'qwen', content: 'Done.' }];
    await expect(inspectLog(session('s', messages))).rejects.toThrow('early Qwen Code');
  });

  test("is one run with its subagents' files, however the build marked and placed them", async () => {
    const subagent = [ask('Look.'), say('Found.')];
    const folder = put(makeFolder(), {
      '.project_root': '/repo\n',
      'chats/session-1.json': session('s', [ask('Fix it.'), say('Done.')]),
      'chats/session-2.json': session('s', subagent, { kind: 'subagent' }),
      'chats/session-3.json': session('s', [ask('Your task is to do a deep investigation of the code.')]),
      'chats/s/abc.json': session('abc', subagent, { kind: 'subagent' }),
      'chats/gone/def.json': session('def', subagent, { kind: 'subagent' }),
    });
    const { runs, passedOver } = await inspect([`${folder}/chats`]);
    expect(runs.map(({ asked, project, verdict }) => [asked, project, verdict])).toEqual([
      ['Fix it.', '/repo', 'unchanged'],
    ]);
    expect(passedOver).toEqual([`${folder}/chats/gone/def.json`]);
  });
});

describe('a session of Qwen Code', () => {
  const row = (type, more) => ({ uuid: uuid(), parentUuid: null, sessionId: 's', type, cwd: '/repo', ...more });
  const system = (subtype, systemPayload) => row('system', { subtype, systemPayload });
  const ask = () => row('user', { message: { role: 'user', parts: [{ text: 'Fix it.' }] } });
  const error = (type, message) => system('ui_telemetry', { uiEvent: { error_type: type, error_message: message } });

  test.each([
    ['service', 'RateLimitError', 'The quota is used up.'],
    ['user', 'APIUserAbortError', 'interrupted'],
  ])('that begins with its approval mode ends by the cause %s', async (cause, type, words) => {
    const run = await inspectLog(
      jsonl(system('session_approval_mode', { mode: 'default' }), ask(), error(type, words)),
    );
    expect([run.agent.name, run.asked, ending(run)]).toEqual(['qwen', 'Fix it.', ['broke', cause]]);
    expect(run.ending.reason).toContain(words);
  });
});

test("Copilot CLI's powershell is a shell", async () => {
  const row = (type, data) => ({ type, data, id: uuid(), parentId: null });
  const log = jsonl(
    row('session.start', { sessionId: 's', producer: 'copilot-agent' }),
    row('user.message', { content: 'Test it.' }),
    row('tool.execution_start', { toolCallId: 'c', toolName: 'powershell', arguments: { command: 'npm test' } }),
  );
  expect((await inspectLog(log)).commands).toMatchObject([{ command: 'npm test' }]);
});

test("pi's sessions are found where PI_CODING_AGENT_SESSION_DIR says", async () => {
  const message = (role, more) => ({
    type: 'message',
    message: { role, timestamp: 1, content: [{ type: 'text', text: 'Hi.' }], ...more },
  });
  const text = jsonl(
    { type: 'session', version: 3, id: 's', cwd: '/repo' },
    message('user'),
    message('assistant', { stopReason: 'stop' }),
  );
  const env = { HOME: makeFolder(), PI_CODING_AGENT_SESSION_DIR: put(makeFolder(), { '2026_s.jsonl': text }) };
  expect((await inspect([], { sessions: true, env })).runs).toMatchObject([
    { agent: { name: 'pi', format: 'session' } },
  ]);
});

test.each(['', '[2027-01-04T20:00:00.000Z] '])(
  'indented JSON with no last line break is read in a Jenkins console: %s',
  async (stamp) => {
    const json = JSON.stringify(result(), null, 2);
    const log = `[Pipeline] {\n${json}${stamp}[Pipeline] }\n[Pipeline] End`.replace(/^/gm, stamp);
    expect(await inspectLog(log)).toMatchObject({ ending: { state: 'completed' }, findings: [] });
  },
);

test.each([
  ['kimi', 'Plan mode is active. You may only write to the current plan file: a.md.', 'mode'],
  ['kimi', 'Tool "Write" was not run because the user rejected the approval request.', 'user'],
  ['qwen', 'Tool blocked by plan mode: "edit" is not a read-only tool.', 'mode'],
  ['gemini', '[Operation Cancelled] Reason: User denied execution.', 'user'],
  ['claude', "The user doesn't want to proceed with this tool use.", 'user'],
  ['claude', 'Permission to use Bash with command ls has been denied.', 'rule'],
  [
    'codex',
    'Script failed\nWall time 0.1 seconds\nOutput:\nScript error:\nCommand blocked by PreToolUse hook: no',
    'hook',
  ],
  ['kilo', 'The user has specified a rule which prevents you from using this specific tool call.', 'rule'],
  ...builtInAdapters.map(({ name }) => [name, 'ENOENT: no such file or directory', undefined]),
])('%s takes "%s" for a refusal by %s', (name, text, by) => {
  expect(builtInAdapters.find((adapter) => adapter.name === name).reading.findRefusal(text)?.by).toBe(by);
});

test('an arrow before each line is a prefix', async () => {
  expect((await inspectLog(jsonl(init, result()).replace(/^(?=.)/gm, '← '))).ending.state).toBe('completed');
});

test('an earlier report among the logs is passed over', async () => {
  const folder = put(makeFolder(), { 'a.jsonl': jsonl(init, result()) });
  put(folder, { 'report.json': JSON.stringify(await inspect([folder]), null, 2) });
  expect(await inspect([folder])).toMatchObject({ problems: [], passedOver: [`${folder}/report.json`] });
});

test("the lists of prompts in the agents' own folders are passed over", async () => {
  const lists = ['.claude/history.jsonl', '.codex/history.jsonl', '.codex/session_index.jsonl'];
  const folder = put(makeFolder(), {
    'a.jsonl': jsonl(init, result()),
    ...Object.fromEntries(lists.map((path) => [path, jsonl({ text: 'Fix the build' })])),
  });
  const { problems, passedOver } = await inspect([folder]);
  expect([problems, passedOver.toSorted()]).toEqual([[], lists.map((path) => `${folder}/${path}`)]);
});
