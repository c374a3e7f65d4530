import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pinned } from '../support/builds.ts';
import { builds, cli, fixture, makeFolder, put, read, sh } from '../support/index.ts';

const log = read(fixture(builds.claudeJson, 'edit'));

test.each([
  ['a log in a named folder', 'logs --report logs/deep/result.json', 'logs/deep/result.json'],
  ['a log by way of a link', 'logs --report link.json', 'logs/deep/result.json'],
  ['a record that is read', 'run --report run/record.json', 'run/record.json'],
  ['a record that is not read', 'logs --report run/record.json', 'run/record.json'],
  ['a session file', '--sessions --report .gemini/tmp/a/chats/session-1.json', '.gemini/tmp/a/chats/session-1.json'],
])('--report does not overwrite %s', async (_name, args, file) => {
  const cwd = put(makeFolder(), { 'logs/deep/result.json': log, '.gemini/tmp/a/chats/session-1.json': '{}' });
  sh(cwd, `cp -R ${fixture(builds.codex, 'edit', '.')} run; ln -s logs/deep/result.json link.json`);
  const before = read(cwd, file);
  const { exitCode, stderr } = await cli(['inspect', ...args.split(' ')], { cwd, env: { HOME: cwd } });
  expect([exitCode, stderr, read(cwd, file)]).toEqual([2, expect.stringContaining('would overwrite'), before]);
});

test('--report replaces an earlier report in the folder that is read', async () => {
  const logs = put(makeFolder(), { 'result.json': log });
  const inspect = (...flags) => cli(['inspect', logs, '--report', join(logs, 'report.json'), ...flags]);
  await inspect('--verdict', 'broke');
  await inspect();
  expect(JSON.parse(read(logs, 'report.json')).runs).toHaveLength(1);
});

test('--repro replaces its own files, until the user has written in one', async () => {
  const folder = makeFolder();
  const audit = () => cli(['audit', pinned.codex, '--scenario', 'no-op', '--repro', folder]);
  expect([(await audit()).exitCode, (await audit()).exitCode]).toEqual([0, 0]);
  for (const name of ['report.md', 'repro.mjs']) {
    const written = read(folder, name);
    put(folder, { [name]: written.replace('\n', '\n// My notes\n') });
    expect((await audit()).stderr).toContain(`would overwrite ${join(folder, name)}`);
    expect(read(folder, name)).toContain('My notes');
    put(folder, { [name]: written });
  }
});
