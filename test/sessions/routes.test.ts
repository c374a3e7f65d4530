import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { inspect, inspectLog } from '../../index.ts';
import { ids, jsonl, makeFolder, put } from '../support/index.ts';
import { codexTurn, init, item, result, toolUse } from '../support/logs.ts';
import { claude, codex, uuid } from './rows.ts';

const factsOf = ({ source, cited, ...run }) => run;
const withoutLines = (run) => JSON.parse(JSON.stringify(run, (key, value) => (key === 'line' ? undefined : value)));
const byPath = async (name, content) => (await inspect([join(put(makeFolder(), { [name]: content }), name)])).runs[0];

describe.each(readdirSync('fixtures').filter((name) => name.endsWith('-session')))('%s', (build) => {
  test.each(['edit', 'outside-workspace', 'write-then-api-error'])('%s reads the same by every route', async (name) => {
    const text = readFileSync(join('fixtures', build, name, 'session.jsonl'), 'utf8');
    const lines = text.trimEnd().split('\n');
    const plain = factsOf(await byPath('a.jsonl', text));
    const sameLines = [
      await byPath('a.jsonl.gz', gzipSync(text)),
      await byPath('a.jsonl', Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le')),
      await inspectLog(text),
    ];
    const otherLines = [lines.map((line) => JSON.stringify(JSON.parse(line), null, 2)).join('\n'), lines.join('')];
    for (const run of sameLines) expect(factsOf(run)).toEqual(plain);
    for (const other of otherLines) expect(withoutLines(factsOf(await inspectLog(other)))).toEqual(withoutLines(plain));
  });
});

test('an indented object has the same facts whether it is parsed in one step or line by line', () =>
  fc.assert(
    fc.asyncProperty(
      fc.jsonValue({ maxDepth: 3 }),
      fc.constantFrom('', '\n', '\ndone', '\n{"a":'),
      async (value, rest) => {
        const text = JSON.stringify(result({ structured_output: value }), null, 2) + rest;
        // The shortcut is taken only if the brace is the first byte.
        expect(await inspectLog(text)).toEqual(await inspectLog(` ${text}`));
      },
    ),
    { numRuns: 50, seed: 1 },
  ));

test('a gzipped session finds its gzipped subagent', async () => {
  const spawn = codex.use('spawn_agent', {}, '{"agent_id":"helper"}');
  const folder = put(makeFolder(), {
    'a.jsonl.gz': gzipSync(codex.file(codex.meta('main'), codex.ask(), spawn, codex.say('Done.'))),
    'b.jsonl.gz': gzipSync(codex.file(codex.meta('helper', { parent_thread_id: 'main' }), codex.write('b.js'))),
  });
  const { runs } = await inspect([folder]);
  expect(runs.map((run) => [run.verdict, run.signals.landed.paths])).toEqual([['changed', ['b.js']]]);
});

const SANDBOX_ERROR = 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted';
const pieces = fc.constantFrom(
  ...['"', '\\', '\n', 'é😀', '}{', '"is_error":true', '"status":"completed"', '{"type":"result"}', SANDBOX_ERROR],
  ...['Command running in background', 'Read-only file system', 'x'.repeat(3000)],
);
const calls = fc.array(fc.record({ output: fc.array(pieces).map((parts) => parts.join('')), fails: fc.boolean() }), {
  minLength: 1,
  maxLength: 3,
});

/** Each makes a log from calls, with the rows and the order of fields that its agent has. */
const logs = {
  'a session of Codex': (given) =>
    codex.file(
      codex.meta('t'),
      codex.event('task_started'),
      {
        ...codex.context('workspace-write'),
        payload: { sandbox_policy: { type: 'read-only' }, model: 'gpt', user_instructions: given[0].output },
      },
      codex.ask(`Fix it. ${given[0].output}`),
      given.flatMap(({ output, fails }) => {
        const [call, printed] = codex.script('text((await tools.exec_command({cmd:"make"})).output)', output);
        const ended = { status: fails ? 'failed' : 'completed', aggregated_output: output, exit_code: Number(fails) };
        const command = { type: 'CommandExecution', id: uuid(), command: ['sh', '-c', 'make'], ...ended };
        return [
          ...[call, codex.event('item_completed', { item: command }), printed],
          codex.event('agent_reasoning', { text: output }),
          codex.ask(output),
          ...codex.use('shell_command', { command: 'make é' }, `Exit code: ${Number(fails)}\nOutput:\n${output}`),
        ];
      }),
      codex.say('Done.'),
      codex.event('task_complete'),
    ),
  'a session of Claude Code': (given) =>
    claude.file(
      's',
      claude.ask(),
      given.flatMap(({ output, fails: isError }) => [
        ...claude.use('Bash', { command: 'make' }, output, { isError }),
        { type: 'file-history-snapshot', snapshot: { output } },
        ...claude.use('Bash', { command: 'serve' }, output, { details: { stdout: output, backgroundTaskId: 'b' } }),
        ...claude.use('Read', { file_path: '/repo/a' }, `PreToolUse:Read hook error: ${output}`, { isError }),
      ]),
      claude.say('Done.'),
    ),
  'the output of Codex': (given) =>
    codexTurn(
      ...given.map(({ output, fails }) =>
        item({
          type: 'command_execution',
          command: 'make "é"',
          aggregated_output: output,
          exit_code: Number(fails),
          status: fails ? 'failed' : 'completed',
        }),
      ),
    ),
  'the output of Claude Code': (given) =>
    jsonl(
      init,
      ...given.flatMap(({ output: content, fails }, index) => [
        toolUse(`t${index}`, 'Bash', { command: 'make' }),
        {
          type: 'user',
          message: { content: [{ tool_use_id: `t${index}`, type: 'tool_result', content, is_error: fails }] },
        },
      ]),
      result(),
    ),
};

describe.each(Object.entries(logs))('%s', (_name, makeLog) => {
  // Only a line that ends in its closing brace is skimmed, so a carriage return turns the shortcut off.
  const readBothWays = (text) => Promise.all([inspectLog(text), inspectLog(text.replaceAll('\n', '\r\n'))]);

  test('has the same facts whether its long lines are skimmed or parsed, also where a row is cut or joined', () =>
    fc.assert(
      fc.asyncProperty(calls, fc.nat(), fc.option(fc.nat({ max: 100 })), async (given, where, percent) => {
        const lines = makeLog(given).split(/(?<=\n)/);
        const index = 2 + (where % (lines.length - 2));
        if (percent !== null)
          lines[index] = lines[index].slice(0, Math.floor(((lines[index].length - 1) * percent) / 100));
        const [skimmed, parsed] = await readBothWays(Buffer.from(lines.join('')).toString());
        expect(skimmed).toEqual(parsed);
      }),
      { numRuns: 60, seed: 1 },
    ));

  test('shows that the sandbox could not start, however long the error is and wherever it stands', async () => {
    const padding = 'x'.repeat(5000);
    for (const output of [SANDBOX_ERROR, `${SANDBOX_ERROR}\n${padding}`, `${padding}\n${SANDBOX_ERROR}`]) {
      const run = await inspectLog(makeLog([{ output, fails: true }]));
      expect(ids(run).filter((id) => id === 'sandbox-failed' || id === 'action-refused')).not.toEqual([]);
    }
  });
});
