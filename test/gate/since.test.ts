import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { snapshot } from '../../index.ts';
import { builds, cli, fixture, makeFolder, makeRepo, read, reported, sh, shell, work } from '../support/index.ts';

describe.concurrent('gate --since', () => {
  const since = async (script, flags) => {
    const repo = makeRepo();
    await shell('ae snapshot before.json 2> snapshot.log', { cwd: repo });
    sh(repo, script);
    return reported(['gate', '--since', 'before.json', ...flags], { cwd: repo });
  };

  test('with no log and no exit code, it says that it cannot tell whether the run finished', async () => {
    const { run, exitCode, stderr } = await since('echo x >> README.md', []);
    expect([exitCode, work(run), run.ending.state]).toEqual([0, ['update README.md'], 'unknown']);
    expect(stderr).toContain('cannot tell whether the run finished');
  });

  test("a blocked run in a container, where the workspace has another path, is not saved by a lock file's change", async () => {
    const { run } = await since('touch package-lock.json', ['--log', fixture(builds.claude, 'blocked-default')]);
    expect([run.verdict, run.signals.refused.paths]).toEqual(['refused', ['src/utils.js']]);
  });

  test('a workspace that is gone, as on another machine, is an error and not a tree of deletions', async () => {
    const [repo, cwd] = [makeRepo(), makeFolder()];
    const { exitCode, stderr } = await shell(
      `ae snapshot s.json --repo ${repo}; rm -rf ${repo}; ae gate --since s.json`,
      { cwd },
    );
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining('is gone')]);
  });

  test("a second gate on a snapshot does not take the first one's files for work", async () => {
    const line =
      'ae snapshot ../s; ae gate --since ../s --out first --report first.xml 2> first.txt; ae gate --since ../s';
    const { exitCode, stderr } = await shell(line, { cwd: makeRepo() });
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining('agent-envelope: unchanged')]);
  });

  test('a snapshot stays whole where there is no room to note those files', async () => {
    const repo = makeRepo(Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`file-${index}`, 'x'])));
    const line =
      'ae snapshot s; (ulimit -f 20; ae gate --since s --report a.md); rm a.md; ae gate --since s --accept unchanged';
    expect((await shell(line, { cwd: repo })).exitCode).toBe(0);
  });

  test('a snapshot replaces an older one, and no other file', async () => {
    const repo = makeRepo();
    const { stdout } = await shell('for file in s.json s.json README.md; do ae snapshot $file; echo $?; done', {
      cwd: repo,
    });
    expect([stdout, read(repo, 'README.md')]).toEqual(['0\n0\n2', '# Project\n']);
  });

  test('logs are read in any order, and neither they nor the snapshot are work', async () => {
    const blocked = (file) => fixture(builds.oldCodex, 'blocked-default', file);
    const { run, exitCode } = await since(`cp ${blocked('stdout')} out; cp ${blocked('stderr')} err`, [
      '--log',
      'err',
      '--log',
      'out',
      '--exit-code',
      '0',
    ]);
    expect([exitCode, run.verdict, work(run)]).toEqual([1, 'refused', []]);
    expect(readdirSync(run.source).sort()).toEqual(['record.json', 'stderr', 'stdout']);
  });

  test.each([[['--exit-code', '1']], [['--log', fixture(builds.claude, 'killed')]]])(
    '%j makes it broke, whatever changed',
    async (flags) => {
      expect((await since('touch a', flags)).exitCode).toBe(3);
    },
  );

  test.each([
    [['--since', 'missing.json'], /missing.json does not exist/],
    [['--since', 'README.md'], /no whole snapshot/],
    [['--since', 'before.json', '--log', 'missing.log'], /missing.log does not exist/],
    [['--since', 'before.json', '--repo', '..'], /is a snapshot of/],
    [['--since', 'before.json', '--', 'true'], /Give either/],
    [['codex', 'exec'], /"codex" belongs to no option.*command goes after --/],
    [['codex', 'exec', '--json'], /command goes after --/],
    [['--accept', 'chagned', '--', 'true'], /Did you mean "changed"/],
    [['--expect', '', '--', 'true'], /--expect is empty/],
    [['--forbid', 'test/a.js', 'test/b.js', '--', 'true'], /Put quotes around each glob/],
    [['--forbid', '!src/**', '--', 'true'], /cannot start with "!"/],
    [['--', 'codex exec Go'], /put sh -c before it/],
    ...(process.platform === 'linux'
      ? ['--out', '--report'].map((flag) => [[flag, '/proc/none/a.md', '--', 'true'], /\/proc\/none/])
      : []),
    [['--report', 'a.txt', '--', 'true'], /no known ending/],
    [['--', 'no-such-agent'], /Could not start no-such-agent/],
  ])('%j is an error', async (args, message) => {
    const repo = makeRepo();
    await snapshot(`${repo}/before.json`, { repo });
    expect(await cli(['gate', ...args], { cwd: repo })).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(message),
    });
  });
});
