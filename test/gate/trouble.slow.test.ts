import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { pinned } from '../support/builds.ts';
import { gateCommand } from '../support/gate.ts';
import {
  builds,
  cli,
  fixture,
  gateScript,
  isAlive,
  makeFolder,
  makeRepo,
  put,
  read,
  reported,
  shell,
  whenWritten,
  work,
} from '../support/index.ts';

describe.concurrent('trouble on our side', () => {
  test('a closed stdout ends neither the run nor the verdict', async () => {
    const { exitCode, stderr } = await shell(`ae gate -- sh -c 'seq 1 300000; touch a' | head -1`, { cwd: makeRepo() });
    expect([exitCode, stderr]).toEqual([0, expect.stringContaining('agent-envelope: changed')]);
    expect(await shell(`ae inspect fixtures/${builds.codex} --format json | head -1`)).toMatchObject({
      exitCode: 0,
      stdout: '{',
      stderr: '',
    });
  });

  test('an output folder that cannot be made stops the gate before the command runs', async () => {
    const repo = makeRepo();
    const { exitCode, stderr } = await cli(['gate', '--out', 'README.md/records', '--', 'touch', 'a'], { cwd: repo });
    expect([exitCode, existsSync(join(repo, 'a'))]).toEqual([2, false]);
    expect(stderr).toMatch(/Could not write the record.*--out/);
  });

  test('a record that cannot be written whole never leaves the gate green', async () => {
    const { exitCode, stdout, stderr } = await shell(
      `ulimit -f 50; ae gate -- sh -c 'seq 1 100000; touch a' | tail -1`,
      { cwd: makeRepo() },
    );
    expect([exitCode, stdout]).toEqual([2, '100000']);
    expect(stderr).toContain('Could not write the record');
  });

  test.skipIf(!existsSync('/dev/full'))('nor does a report or a log on a full disk', async () => {
    expect(
      (await shell('ln -s /dev/full ../r.json; ae gate --report ../r.json -- touch a', { cwd: makeRepo() })).stderr,
    ).toMatch(/full disk/);
    expect((await shell(`ae gate -- sh -c 'echo x; touch a' > /dev/full`, { cwd: makeRepo() })).exitCode).toBe(2);
  });

  test('after SIGKILL the record reads as cut off, and the next run stops what was left', async () => {
    const [repo, out, AGENT_ENVELOPE_STATE] = [makeRepo(), makeFolder(), makeFolder()];
    const options = { cwd: repo, env: { AGENT_ENVELOPE_STATE } };
    const child = cli(
      ['gate', '--out', out, '--', 'sh', '-c', `cat ${fixture(builds.codex, 'edit')}; echo $$ > pid; exec sleep 200`],
      options,
    );
    await whenWritten(join(repo, 'pid'));
    await whenWritten(join(out, 'run/stdout'));
    child.kill('SIGKILL');
    await child;
    expect((await reported(['inspect', out])).run).toMatchObject({
      verdict: 'broke',
      ending: { state: 'cut-off' },
      agent: { name: 'codex' },
    });
    expect(isAlive(read(repo, 'pid'))).toBe(true);
    await cli(['gate', '--', 'true'], options);
    expect(isAlive(read(repo, 'pid'))).toBe(false);
  });

  test('after SIGKILL of an audit its finished records open, and the next run clears its folders', async () => {
    const [out, env] = [makeFolder(), { TMPDIR: makeFolder(), AGENT_ENVELOPE_STATE: makeFolder() }];
    const folder = put(makeFolder(), {
      'waits.yaml': 'name: waits\nsteps: [{op: shell, command: sleep 200}, {op: hang}]',
    });
    const scenarios = ['--scenario', 'create', '--scenario', join(folder, 'waits.yaml')];
    const child = cli(['audit', pinned.codex, '--out', out, '--concurrency', '1', ...scenarios], { env });
    await whenWritten(join(out, pinned.codex, 'waits/stdout'));
    child.kill('SIGKILL');
    await child;
    const { report } = await reported(['inspect', out]);
    expect(report.scorecards[0]).toMatchObject({
      scenarios: ['create'],
      skipped: [{ scenario: 'waits', reason: expect.stringContaining('cut off') }],
    });
    expect(readdirSync(env.TMPDIR)).toHaveLength(1);
    await cli(['gate', '--', 'true'], { cwd: makeFolder(), env });
    expect(readdirSync(env.TMPDIR)).toEqual([]);
  });

  test('runs at once share a state folder and an --out, and their records can be sized and cleared', async () => {
    const env = { AGENT_ENVELOPE_STATE: makeFolder() };
    const out = makeFolder();
    const results = await Promise.all(
      [[], [], ['--out', out], ['--out', out]].map((flags) => gateScript(makeRepo(), 'sleep 1; touch a', flags, env)),
    );
    expect(results.map(({ exitCode }) => exitCode)).toEqual([0, 0, 0, 0]);
    expect(readdirSync(out)).toEqual(['run', 'run-2']);
    expect(results.map(({ stderr }) => /\d folders? of records in all/.test(stderr))).toEqual([
      true,
      true,
      false,
      false,
    ]);
    expect((await cli(['records'], { env })).stdout).toMatch(/gate-.*kB[\s\S]*gate-.*kB[\s\S]*in all/);
    expect((await cli(['records', 'clear', '..'], { env })).exitCode).toBe(2);
    expect((await cli(['records', 'clear'], { env })).stdout).toContain('Removed 2');
    expect(readdirSync(join(env.AGENT_ENVELOPE_STATE, 'records'))).toEqual([]);
  });

  test('a record from a newer release is refused by name', async () => {
    const folder = put(makeFolder(), { 'record.json': '{"formatVersion": 2}' });
    expect(await cli(['inspect', folder])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(/record format 2.*Upgrade/),
    });
  });
});

test('a function that ignores its time limit is given up on', async () => {
  const { run } = await gateCommand(makeRepo(), () => new Promise(() => {}), { timeoutMs: 1 });
  expect(run.verdict).toBe('broke');
});

test('a command that hangs and ignores SIGTERM is killed with its children, and its work is reported', async () => {
  const pids = join(makeFolder(), 'pids');
  const script = `trap "" TERM; touch a; sleep 200 & echo $! $$ > ${pids}; echo started; wait`;
  const { run, exitCode, stdout } = await gateScript(makeRepo(), script, ['--timeout', '2']);
  expect([exitCode, run.ending.state, work(run), stdout]).toEqual([3, 'cut-off', ['add a'], 'started']);
  expect(read(pids).trim().split(' ').map(isAlive)).toEqual([false, false]);
});
