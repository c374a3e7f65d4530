import { expect, test } from 'vitest';
import { pinned } from '../support/builds.ts';
import { cli, makeFolder, programOf, put, read } from '../support/index.ts';
import { reproduce } from './repro.ts';

test('in an empty folder, the script shows a run that changed nothing and says success', async () => {
  const { stdout, exitCode, script, report, left } = await reproduce(
    `${pinned.claude}:json`,
    'blocked-read-only',
    programOf('claude'),
  );
  expect([exitCode, left]).toEqual([0, []]);
  expect(stdout).toMatch(
    /"subtype":"success"[\s\S]*exit code: 0\n--- changed on disk: nothing\n.*the model got: .*denied/,
  );
  expect(script.match(/from '[^']*'/g).filter((line) => !line.includes('node:'))).toEqual([]);
  expect(script.split('\n').length).toBeLessThan(100);
  expect(report).toMatch(/Claude Code 2[\s\S]*nothing changed[\s\S]*claude -p[\s\S]*subtype success \| yes \| no/);
});

test('the report names the first release that did so', async () => {
  const { stdout, report } = await reproduce(pinned.codex, 'blocked-read-only', programOf('codex'));
  expect(stdout).toMatch(/"file_change"[\s\S]*changed on disk: nothing/);
  expect(report).toMatch(/^# Codex .*: a refused edit looks like an OS error/);
  expect(report).toMatch(/Expected: The output tells a refused.*\n- Releases: 0.177.3 to .*\n- Not in: 0.172.0/);
});

test('a result that depends on timing says so', async () => {
  const { report } = await reproduce(pinned.codex, 'shell-write-blocked', programOf('codex'));
  expect(report).toMatch(/refused command is not marked[\s\S]*Timing: It depends on timing/);
});

test('--repro takes one run, and overwrites no file of the user', async () => {
  const folder = put(makeFolder(), { 'report.md': 'Mine\n' });
  const audit = (...args) => cli(['audit', pinned.codex, '--repro', folder, ...args]);
  expect(await audit()).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('one scenario') });
  expect(await audit('--scenario', 'edit')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('would overwrite'),
  });
  expect(read(folder, 'report.md')).toBe('Mine\n');
});
