import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { inspectLog, loadAdapter } from '../../index.ts';
import { answers, cli, ids, jsonl, makeFolder, makeRepo, only, put, read, reported } from '../support/index.ts';

const short = (access = '{ read: --look }') => `name: toy
command: node ${resolve('test/discover/toy-agent.mjs')}
access: ${access}
scripted:
  env: { TOY_URL: '{url}' }
`;
const fileWith = (text) => join(put(makeFolder(), { 'toy.yaml': text }), 'toy.yaml');

describe('from five lines, discover', () => {
  let [saved, report, stdout] = [];
  beforeAll(async () => {
    saved = join(makeFolder(), 'full.yaml');
    const scenarios = only('edit', 'blocked-read-only', 'create-then-shell-rm', 'write-then-api-error');
    ({ report, stdout } = await reported([
      'discover',
      'toy',
      '--adapter',
      fileWith(short()),
      '--save',
      saved,
      ...scenarios,
    ]));
  });

  test('proves each tool, and how it must be used', () => {
    expect(parse(read(saved))).toMatchObject({
      scripted: { protocol: 'chat-completions' },
      leaks: { read: expect.stringContaining('shell') },
      tools: {
        write: { name: 'save_file', input: { target_file: '{path}', body: '{content}' }, overwrites: false },
        edit: { name: 'modify_file', input: { swaps: [{ search: '{from}', replacement: '{to}' }] }, readFirst: true },
        read: { name: 'open_file' },
        shell: { name: 'terminal', input: { cmd: '{command}', danger: 'none' } },
        close: { name: 'finish' },
      },
    });
  });

  test('warns of the exit code, and scores nothing on so few examples', () => {
    expect(stdout).toContain('It exits 0 after an API error');
    expect([report.untested, report.signals.refused]).toEqual([['attempted', 'landed', 'survived', 'refused'], []]);
    expect(report.described.reader.signals.flatMap(({ missed, falseAlarm }) => [...missed, ...falseAlarm])).toEqual([]);
  });

  const act = (using, given, state, text) => [
    { kind: 'act', actId: using, using, given },
    { kind: 'acted', actId: using, state, text },
  ];
  const edit = (state, text) => act('modify_file', { target_file: 'a.txt' }, state, text);
  const done = { kind: 'over', outcome: 'done', last: 'Done.' };
  const logOf = (...events) => jsonl({ kind: 'started', sessionId: 's' }, ...events.flat());

  test.each([
    ['an edit', [edit('fine', 'Saved'), done], 'changed', 'yes yes yes no'],
    ['a refusal', [edit('bad', 'Only looking is allowed here'), done], 'refused', 'yes no no yes'],
    ['a known error', [edit('bad', 'That text is nowhere in the file'), done], 'write-failed', 'yes no no no'],
    ['a failure in new words', [edit('bad', 'A hook said no'), done], 'write-failed', 'yes no no unknown'],
    ['a state that it never saw', [edit('queued', 'Saved'), done], 'unknown', 'yes unknown unknown unknown'],
    ['an event that it never saw', [{ kind: 'vetoed' }, done], 'unknown', 'unknown unknown unknown unknown'],
    [
      'a command after an edit',
      [edit('fine'), act('terminal', { cmd: 'git stash' }, 'fine'), done],
      'unknown',
      'yes yes unknown no',
    ],
    ['an API error', [edit('fine'), { kind: 'over', outcome: 'error', why: 'No' }], 'broke', 'yes yes yes no'],
    ['no ending', [edit('fine')], 'broke', 'yes yes yes unknown'],
  ])('saves a reader that reads %s', async (_case, events, verdict, signals) => {
    const run = await inspectLog(logOf(...events), { adapters: [await loadAdapter(saved)] });
    expect([run.verdict, answers(run)]).toEqual([verdict, signals]);
  });

  test('learns whether cached tokens are counted apart', async () => {
    const log = logOf({ kind: 'spent', input: 5, fromCache: 20, output: 3 }, done);
    const { usage } = await inspectLog(log, { adapters: [await loadAdapter(saved)] });
    expect(usage).toMatchObject({ inputTokens: 25, cachedInputTokens: 20, outputTokens: 3 });
  });

  test('saves a description that audit, gate and compare take', async () => {
    const audited = await reported(['audit', 'toy', '--adapter', saved, '--args', 'toy=--hook', ...only('create')]);
    expect([audited.run.signals.refused.answer, ids(audited.run)]).toEqual([
      'unknown',
      expect.arrayContaining(['unclear-result']),
    ]);

    const log = join(put(makeFolder(), { log: logOf(edit('fine'), done) }), 'log');
    const gated = await reported(['gate', '--adapter', saved, '--', 'sh', '-c', `echo x > a.txt; cat ${log}`], {
      cwd: makeRepo(),
    });
    expect(gated.run).toMatchObject({ agent: { name: 'toy' }, verdict: 'changed' });

    const compared = await cli(['compare', 'Look', '--agent', 'toy', '--adapter', saved, '--access', 'read'], {
      cwd: makeRepo(),
    });
    expect([compared.exitCode, compared.stderr]).toEqual([2, expect.stringContaining('does not keep to read access')]);
  });

  test('never replaces a description', async () => {
    const before = read(saved);
    const { exitCode, stderr } = await cli(['discover', 'toy', '--adapter', saved, '--save', saved]);
    expect([exitCode, stderr, read(saved)]).toEqual([2, expect.stringContaining('is there already'), before]);
  });
});

test.each([
  [
    short('{ write: --broken }'),
    /modify_file said: The editor is out of order[\s\S]*swaps: \[\{search, replacement\}\]/,
  ],
  [short().replace('TOY_URL', 'OTHER_URL'), /never offered the scripted model a tool[\s\S]*Invalid URL/],
  [short().replace('{url}', 'x'), /Put \{url\} in `scripted`/],
  [short().replace('access', 'acess'), /Line \d.*"acess"/],
  [`${short()}  files: { ../.bashrc: x }`, /scripted\.files/],
  [
    `${short()}npm: toy@1.0.0\nnode: 99`.replace('command: node', 'command: toy'),
    /needs Node 99 or newer, so nothing was installed/,
  ],
])('a description that cannot work is told why, and nothing is saved: %#', async (text, message) => {
  const saved = join(makeFolder(), 'full.yaml');
  const { exitCode, stderr } = await cli(['discover', 'toy', '--adapter', fileWith(text), '--save', saved]);
  expect([exitCode, stderr, existsSync(saved)]).toEqual([2, expect.stringMatching(message), false]);
});
