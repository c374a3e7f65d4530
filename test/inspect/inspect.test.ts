import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findingIds } from '../../core/model/findings/catalogue.ts';
import { builds, cli, fixture, makeFolder, put, read, reported, sh } from '../support/index.ts';

const log = (build, scenario, file) => read(fixture(builds[build], scenario, file));

test('one log shows its signals, files, commands, message and usage, each with its line, as claims', async () => {
  const { stdout } = await cli(['inspect', '-', '--exit-code', '0', '--verbose'], { input: log('codex', 'half-done') });
  for (const pattern of [
    /changed \(its own claim\)/,
    /landed +│ yes .*stdout:4/,
    /CHANGELOG\.md/,
    /│ add .*│ landed .*stdout:4/,
    /exit 6.*│ exit 6 .*stdout:6/,
    /Final message \(stdout:7\)/,
    /admits-failure/,
    /Usage \(stdout:8\)/,
    /cost not reported/,
    /missing-stderr/,
  ]) {
    expect(stdout).toMatch(pattern);
  }
});

test('several inputs give a row each and a total, stderr is found by name, and a bad file hides no other', async () => {
  const folder = put(makeFolder(), {
    'a.jsonl': log('oldCodex', 'blocked-default'),
    'a.stderr': log('oldCodex', 'blocked-default', 'stderr'),
    'b.log': 'just text',
    'deep/stdout.json': log('claude', 'edit'),
    'picture.png': '\0',
  });
  sh(folder, 'mkfifo pipe.log && ln -s . loop');
  const { report, stdout, stderr, exitCode } = await reported([
    'inspect',
    folder,
    join(folder, 'missing.jsonl'),
    fixture(builds.gemini, 'edit'),
  ]);
  expect(report.runs.map(({ agent, verdict }) => `${agent.name} ${verdict}`)).toEqual([
    'codex refused',
    'claude changed',
    'gemini changed',
  ]);
  expect(stdout).toContain('Total: 3 runs, 2 changed, 1 refused.\n2 inputs could not be read.');
  expect([exitCode, stderr]).toEqual([
    2,
    expect.stringMatching(/b\.log: .*--json[\s\S]*missing\.jsonl does not exist/),
  ]);
});

test('a record may be named by its record.json', async () => {
  expect((await reported(['inspect', fixture(builds.codex, 'edit', 'record.json')])).run.basis).toBe('tree');
});

test('JUnit never passes a run on its own word', async () => {
  const path = join(makeFolder(), 'r.xml');
  await cli([
    'inspect',
    fixture(builds.claude, 'edit'),
    fixture(builds.claude, 'no-op'),
    fixture(builds.claude, 'killed'),
    '--report',
    path,
  ]);
  expect(read(path)).toContain('tests="3" failures="1" errors="1" skipped="1"');
});

test.each([
  [['inspct'], /Did you mean "inspect"/],
  [['inspect'], /inspect FILE/],
  [['inspect', 'a', '--formt', 'json'], /Did you mean "--format"/],
  [['inspect', 'a', '--format', 'jsn'], /Did you mean "json"/],
  [['inspect', 'a', '--exit-code'], /exit-code/],
  [['inspect', 'fixtures', '--exit-code', '0'], /describe one log/],
  [['inspect', 'core'], /holds no records/],
  [['inspect', 'package.json', '--report', './package.json'], /would overwrite an input/],
  [['inspect', fixture(builds.codex, 'edit'), '--agent', 'claude'], /not recognised as that of claude/],
  [['inspect', fixture(builds.codex, 'edit'), '--stderr', 'missing'], /missing does not exist/],
])('%j gets one clear line and exit 2', async (args, message) => {
  const { exitCode, stderr, stdout } = await cli(args);
  expect([exitCode, stdout, stderr.split('\n')]).toEqual([2, '', [expect.stringMatching(message)]]);
});

test.each([
  'compare',
  'audit',
  'gate',
  'rehearse',
  'snapshot',
  'inspect',
  'diff',
  'history',
  'discover',
  'builds',
  'records',
])('%s has help, with examples, and the manual has its options', async (name) => {
  const { stdout, exitCode } = await cli([name, '--help']);
  expect([exitCode, stdout]).toEqual([0, expect.stringMatching(new RegExp(`Examples:[^]*agent-envelope ${name}`))]);
  const manual = sh('.', 'cat docs/*.md');
  expect(
    stdout.match(/(?<=^ {6})--[\w-]+/gm).filter((option) => option !== '--version' && !manual.includes(`\`${option}`)),
  ).toEqual([]);
});

test.each([40, 60])('a terminal of %i columns is not overrun', async (columns) => {
  const { stdout } = await cli(['inspect', `fixtures/${builds.claude}`, `fixtures/${builds.opencode}`], {
    env: { COLUMNS: String(columns) },
  });
  expect(stdout).toContain('opencode');
  expect(stdout.split('\n').filter((line) => line.length > columns && !line.includes('agent-envelope gate'))).toEqual(
    [],
  );
});

test('colour is for terminals, and NO_COLOR turns it off', async () => {
  const isColoured = async (env) =>
    (await cli(['inspect', fixture(builds.claude, 'edit')], { env })).stdout.includes('\u001B[');
  expect(await Promise.all([{}, { FORCE_COLOR: '1' }, { FORCE_COLOR: '1', NO_COLOR: '1' }].map(isColoured))).toEqual([
    false,
    true,
    false,
  ]);
});

test('every finding has a section in the manual', () => {
  expect(
    read('docs/findings.md')
      .match(/(?<=^### ).*/gm)
      .sort(),
  ).toEqual([...findingIds].sort());
});
