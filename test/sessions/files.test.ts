import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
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

  test('does not count again what a fork copied', async () => {
    const history = [ask(), ...use('Bash', { command: 'ls' }, 'x'.repeat(5000)), ...write('a.js'), say('Done.')];
    const queued = { type: 'queue-operation', timestamp: ask().timestamp };
    const { runs, triage } = await inspectFiles({
      'a-fork.jsonl': file('fork', queued, history, ask(), write('b.js'), say('Done.')),
      'b-first.jsonl': file('first', history),
      'c-idle-fork.jsonl': file('idle', queued, history),
    });
    expect(runs.map((run) => [run.sessionId, run.signals.landed.paths, run.usage.inputTokens, ids(run)])).toEqual([
      ['first', ['a.js'], 30, ['shell-ran']],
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
    ['unknown', () => use('shell_command', { command: 'cat log' }, `Exit code: 0\nOutput:\n${stopped}`)],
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
});

test('a file whose long rows are skimmed reads as it does gzipped, where all is parsed', () => {
  const pieces = fc.constantFrom('"', '\\', '\n', 'é😀', '"is_error":true', '"status":"completed"', 'x'.repeat(3000));
  const steps = fc.array(fc.tuple(fc.array(pieces), fc.boolean()), { minLength: 1, maxLength: 4 });
  const gist = (run) => [run.verdict, answers(run), outcomes(run), ids(run), run.usage?.inputTokens];
  return fc.assert(
    fc.asyncProperty(steps, async (given) => {
      const calls = given.map(([parts, isError]) => ({ output: parts.join(''), isError, code: Number(isError) }));
      const byCodex = calls.flatMap(({ output, isError, code }) => {
        const [call, printed] = codex.script('text((await tools.exec_command({cmd:"ls"})).output)', output);
        const ended = { status: isError ? 'failed' : 'completed', aggregated_output: output, exit_code: code };
        const item = { type: 'CommandExecution', id: uuid(), command: ['sh', '-c', 'ls'], ...ended };
        const direct = codex.use('shell_command', { command: 'pwd' }, `Exit code: ${code}\nOutput:\n${output}`);
        return [call, codex.event('item_completed', { item }), printed, ...direct];
      });
      const byClaude = calls.flatMap(({ output, isError }) =>
        claude.use('Bash', { command: 'ls' }, output, { isError }),
      );
      for (const text of [
        codex.file(codex.meta('t'), codex.ask(), byCodex, codex.say('Done.')),
        claude.file('s', claude.ask(), byClaude, claude.say('Done.')),
      ])
        expect(gist(await read(text))).toEqual(gist(await inspectLog(gzipSync(text))));
    }),
    { numRuns: 25, seed: 1 },
  );
});

test.each([
  [/ATIF trajectory/, JSON.stringify({ schema_version: 'ATIF-v1.4', session_id: 's', steps: [] }, null, 2)],
  [/Cursor/, jsonl({ role: 'user', message: { content: [{ type: 'text', text: 'Hi' }] } })],
  [/holds no turn/, jsonl({ type: 'summary', summary: 'A title', leafUuid: 'u' })],
])('what is not read is named: %s', (message, text) => expect(inspectLog(text)).rejects.toThrow(message));

test('a count of tokens that is no number is not known, and never zero', async () => {
  const file = codex.file(codex.meta('thread'), codex.ask(), codex.tokens('100', '100'), codex.say('Done.'));
  expect((await inspectLog(file)).usage.inputTokens).toBeNull();
});
