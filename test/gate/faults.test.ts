import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { gateLine } from '../support/gate.ts';
import {
  builds,
  cli,
  fixture,
  gateScript,
  ids,
  isAlive,
  makeFolder,
  makeRepo,
  read,
  whenWritten,
  work,
} from '../support/index.ts';

describe.concurrent('a command that misbehaves', () => {
  test('stdin, stdout and stderr pass through byte for byte', async () => {
    const input = Buffer.from(Array.from({ length: 70_000 }, (_, index) => index % 256));
    const options = { cwd: makeRepo(), input, encoding: 'buffer', stripFinalNewline: false };
    const { stdout, stderr } = await cli(
      ['gate', '--', 'sh', '-c', 'cat; printf "%s|" "$@" >&2', 'sh', '007', '--help', '', '1e3', '--'],
      options,
    );
    expect(Buffer.from(stdout).equals(input)).toBe(true);
    expect(Buffer.from(stderr).toString()).toMatch(/^007\|--help\|\|1e3\|--\|\n/);
  });

  test('children that keep the pipes open, even in a session of their own, are stopped before the tree is measured', async () => {
    const pid = join(makeFolder(), 'pid');
    const daemon = `const c = child_process.spawn("sh", ["-c", "sleep 100; touch late"], { detached: true, stdio: "inherit" }); c.unref(); fs.writeFileSync("${pid}", String(c.pid))`;
    const { run } = await gateScript(makeRepo(), `sleep 100 & node -e '${daemon}'`);
    expect([run.verdict, isAlive(read(pid))]).toEqual(['unchanged', false]);
  });

  test('one that closes stdout early is still waited for', async () => {
    expect(work((await gateScript(makeRepo(), 'exec >&- 2>&-; sleep 1; touch a')).run)).toEqual(['add a']);
  });

  test.each(['', 'plain text', '\\000\\377', '{"hello":1}'])(
    "output of %j gets the tree's verdict, with a finding",
    async (output) => {
      const { run, exitCode } = await gateLine(makeRepo(), `printf '${output}'; touch a`);
      expect([exitCode, run.verdict, run.agent, ids(run)]).toEqual([0, 'changed', null, ['unrecognised-output']]);
    },
  );

  test('output that is cut off is broke, in spite of exit 0 and a changed tree', async () => {
    expect((await gateScript(makeRepo(), `head -c 300 ${fixture(builds.claudeJson, 'edit')}; touch a`)).exitCode).toBe(
      3,
    );
  });

  test.each(['INT', 'TERM', 'HUP'])(
    'SIG%s reaches it once, and the run is broke even if it then exits 0',
    async (name) => {
      const repo = makeRepo();
      const script = `process.on("SIG${name}", () => { console.log("got it"); setTimeout(process.exit, 300) }); fs.writeFileSync("a", "x"); setTimeout(() => {}, 1e5)`;
      const child = cli(['gate', '--', 'node', '-e', script], { cwd: repo });
      await whenWritten(join(repo, 'a'));
      process.kill(child.pid, `SIG${name}`);
      expect(await child).toMatchObject({ exitCode: 3, stdout: 'got it', stderr: expect.stringContaining('add a') });
    },
  );

  test('SIGUSR2 reaches it, and does not end the run', async () => {
    const repo = makeRepo();
    const child = cli(['gate', '--', 'sh', '-c', 'trap "exit 0" USR2; echo x > a; while :; do sleep 0.1; done'], {
      cwd: repo,
    });
    await whenWritten(join(repo, 'a'));
    process.kill(child.pid, 'SIGUSR2');
    expect((await child).exitCode).toBe(0);
  });
});
