import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { cli, makeFolder, makeRepo, only, put, read, reported } from '../support/index.ts';

const describeToy = (env = {}) => {
  const acp = `node ${resolve('test/two-way/toy-agent.mjs')}`;
  const description = { name: 'toy', acp, scripted: { env: { TOY_URL: '{url}', ...env } } };
  return join(put(makeFolder(), { 'toy.json': JSON.stringify(description) }), 'toy.json');
};

test('a description with only `acp` is audited, and we answer by the access of each scenario', async () => {
  const verdicts = {
    edit: 'changed',
    'blocked-read-only': 'refused',
    'outside-workspace': 'refused',
    'write-then-api-error': 'broke',
  };
  const args = ['audit', 'toy', '--adapter', describeToy(), '--out', makeFolder(), ...only(...Object.keys(verdicts))];
  const { runs } = (await reported(args)).report;
  expect(Object.fromEntries(runs.map(({ scenario, claimed }) => [scenario, claimed]))).toEqual(verdicts);
  const answerIn = (name) =>
    /"optionId":"(\w+)"/.exec(read(runs.find(({ scenario }) => scenario === name).source, 'stdin'))[1];
  expect(['edit', 'blocked-read-only', 'outside-workspace'].map(answerIn)).toEqual([
    'allow_once',
    'reject_once',
    'reject_once',
  ]);
});

test('discover saves its tools, and needs no reader', async () => {
  const saved = join(makeFolder(), 'toy.yaml');
  const { stdout } = await cli([
    'discover',
    'toy',
    '--adapter',
    describeToy(),
    '--save',
    saved,
    ...only('edit', 'no-op'),
  ]);
  expect(stdout).toContain('toy can be run, and read.');
  expect(read(saved)).toMatch(/^acp: node .*name: edit_file/ms);
  expect(read(saved)).not.toContain('reader:');
});

test('a fork that keeps the name of a built-in agent is still read by its own description', async () => {
  const { run } = await reported([
    'audit',
    'toy',
    '--adapter',
    describeToy({ TOY_NAME: 'gemini-cli' }),
    ...only('no-op'),
  ]);
  // Gemini CLI is known to give no error as a message, so its reader would have no doubt.
  expect([run.agent.name, run.claimed]).toEqual(['toy', 'unknown']);
});

test('an agent that asks for a login is taken no further', async () => {
  const { exitCode, stderr } = await cli(['audit', 'toy', '--adapter', describeToy({ TOY_NEEDS_LOGIN: '1' })]);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('Authentication required')]);
});

test.concurrent.each([
  [['audit', 'cline:acp'], 'Cline asks for a login over ACP'],
  [['audit', 'droid@0.215.0:acp'], 'Droid asks for a login over ACP'],
  [['audit', 'gemini:acp', '--scenario', 'edit', '--repro', 'out'], "--repro works with an agent's command line"],
  [['compare', '--agent', 'codex:app-server', 'Do it.'], 'run: agent-envelope audit codex:app-server'],
  [['rehearse', '--', 'gemini', '-m', 'x', '--acp'], 'run: agent-envelope audit gemini:acp'],
  [['rehearse', '--', 'opencode', 'acp'], 'run: agent-envelope audit opencode:acp'],
  [['rehearse', '--', 'claude-agent-acp'], 'run: agent-envelope audit claude:acp'],
  [['rehearse', '--', 'codex@0.177.4:app-server'], 'run: agent-envelope audit codex:app-server'],
])('%j is turned down, with the reason', async (args, reason) => {
  const { exitCode, stderr } = await cli(args, { cwd: makeRepo() });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(reason)]);
});
