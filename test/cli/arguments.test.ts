import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { builds, cli, fixture, makeFolder, makeRepo, put, read, reported } from '../support/index.ts';

test.each([
  ['records', 'AGENT_ENVELOPE_STATE', '20270101T000000-gate-0001', '20270101T000000-gate-0002'],
  ['builds', 'AGENT_ENVELOPE_CACHE', 'codex@0.1.0', 'codex@0.2.0'],
])('%s clear removes only what is named after --', async (store, variable, one, two) => {
  const folder = put(makeFolder(), { [`${store}/${one}/file`]: 'x', [`${store}/${two}/file`]: 'x' });
  const { exitCode } = await cli([store, 'clear', '--', one], { env: { [variable]: folder } });
  expect([exitCode, readdirSync(join(folder, store))]).toEqual([0, [two]]);
});

test('operands stay as typed, before and after --', async () => {
  const names = ['007', '1e3', 'true', '--format', 'help'];
  const log = read(fixture(builds.codex, 'edit'));
  const cwd = put(makeFolder(), Object.fromEntries(names.map((name) => [name, log])));
  const { report } = await reported(['inspect', ...names.toSpliced(3, 0, '--')], { cwd });
  expect(report.runs.map(({ source }) => source).sort()).toEqual(names.toSorted());
});

test("an option's value stays as typed", async () => {
  const flags = ['--check', 'true', '--check="true"', '--check', '1.0'];
  const { run } = await reported(['gate', ...flags, '--', 'touch', 'a'], { cwd: makeRepo() });
  expect(run.checks.map(({ command }) => command)).toEqual(['true', '"true"', '1.0']);
});

test.concurrent.each([
  [['frobnicate'], /Unknown command: frobnicate\. See/],
  [['gate', '--forbid', 'a', 'help', '--', 'true'], /"help" belongs to no option/],
  [['snapshot', 'a', '--', 'b'], /one too many.*snapshot FILE/],
  [['compare'], /Give either a task/],
  [['inspect', 'a', '--agent', 'codex', '--agent', 'claude'], /given 2 times/],
  [['gate', '--version', '--', 'true'], /Unknown option --version/],
  [['gate', '--constructor', '--', 'true'], /Unknown option --constructor/],
  [['gate', '--check', '--', 'true'], /check\. See agent-envelope gate --help/],
])('%j gets one clear line and exit 2', async (args, message) => {
  const { exitCode, stderr, stdout } = await cli(args, { cwd: makeFolder() });
  expect([exitCode, stdout, stderr.split('\n')]).toEqual([2, '', [expect.stringMatching(message)]]);
});

test.each([[[]], [['--', 'inspect']]])('%j names no command, so it shows them and exits 2', async (args) => {
  expect(await cli(args)).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/^gate +Run a command/m) });
});

test('a report is written even if the command removed its folder', async () => {
  const cwd = makeRepo();
  const { exitCode } = await cli(['gate', '--report', 'out/r.md', '--', 'sh', '-c', 'rm -r out; touch a'], { cwd });
  expect([exitCode, read(cwd, 'out/r.md')]).toEqual([0, expect.stringContaining('The gate passed')]);
});
