import { describe, expect, test } from 'vitest';
import { gateScript, ids, makeRepo, reported, sh, shell, work } from '../support/index.ts';
import { run, say, slugify, userWithAgents, write } from '../support/model.ts';
import { commands } from './support.ts';

const done = say('I implemented the feature.');

describe.each(['codex', 'claude'])('gate around the real %s', (name) => {
  test.each([
    {
      verdict: 'refused',
      exitCode: 0,
      steps: [slugify, done],
      access: 'read',
      flags: ['--accept', 'unchanged,refused'],
    },
    { verdict: 'write-failed', exitCode: 1, steps: [{ ...slugify, from: 'no such text' }, done] },
    { verdict: 'incomplete', exitCode: 1, steps: [slugify, done], flags: ['--expect', 'VERSION'] },
    { verdict: 'incomplete', exitCode: 1, steps: [slugify, done], flags: ['--check', 'exit 1'] },
  ])('$verdict exits $exitCode with $flags', async ({ verdict, exitCode, steps, access = 'write', flags = [] }) => {
    const { env } = await userWithAgents([name], steps);
    const result = await reported(['gate', ...flags, '--', ...commands[name](access)], { cwd: makeRepo(), env });
    expect(result).toMatchObject({ exitCode, run: { verdict, basis: 'tree', agent: { name } } });
  });

  test('a blocked run that touches a lock file is still refused', async () => {
    const { env } = await userWithAgents([name], [slugify, done]);
    const line = `echo x >> package-lock.json; ${commands[name]('read').join(' ').replace('Do it', 'Go')}`;
    const { exitCode, run: only } = await gateScript(makeRepo({ 'package-lock.json': '{}\n' }), line, [], env);
    expect([exitCode, only.verdict]).toEqual([1, 'refused']);
    expect(only.tree.changes).toEqual([{ path: 'package-lock.json', kind: 'update', unexplained: true }]);
  });

  test('the command that it prints for a refusal resumes the session and gets the work done', async () => {
    const { env, restart, requests } = await userWithAgents([name], [slugify, done]);
    const repo = makeRepo();
    const refused = await reported(['gate', '--', ...commands[name]('read')], { cwd: repo, env });
    expect(refused.stderr).toContain(refused.run.resumeCommand);
    expect(sh(repo, 'git status --porcelain')).toBe('');

    restart();
    const resumed = await gateScript(repo, refused.run.resumeCommand, [], env);
    expect(resumed.run).toMatchObject({ verdict: 'changed', sessionId: refused.run.sessionId });
    expect(requests.at(-1).body).toContain('Do it');
  });

  test('a service failure before any attempt is retryable', async () => {
    const { env } = await userWithAgents(
      [name],
      [{ op: 'fail', status: 503, message: 'Selected model is at capacity.' }],
    );
    expect(await reported(['gate', '--', ...commands[name]('write')], { cwd: makeRepo(), env })).toMatchObject({
      exitCode: 3,
      run: { retryable: true },
    });
  });
});

test("Codex's -o file and a tee of its output are not work", async () => {
  const { env } = await userWithAgents(['codex'], [done]);
  const { exitCode, stderr } = await shell(
    'ae gate -- codex exec --json -o last.txt Go 2> err.txt | tee log.jsonl; s=$?; cat err.txt >&2; exit $s',
    { cwd: makeRepo(), env },
  );
  expect(exitCode).toBe(1);
  expect(stderr).toContain('agent-envelope: unchanged');
});

test('an ignored file is work only where --expect names it', async () => {
  const { env } = await userWithAgents(['codex'], [write('.env'), run('mkdir cache && echo x > cache/a'), done]);
  const { run: only } = await reported(['gate', '--expect', '.env', '--', ...commands.codex('write')], {
    cwd: makeRepo({ '.gitignore': '.env\ncache/\n' }),
    env,
  });
  expect(work(only)).toEqual(['add .env']);
  expect(only.tree.setAside).toEqual([{ path: 'cache/a', kind: 'add', aside: 'ignored' }]);
});

test('where write access was given already, no command is offered that would only be refused again', async () => {
  const { env } = await userWithAgents(['codex'], [write('README.md/x.txt'), done]);
  const { run: only, stderr } = await reported(['gate', '--', ...commands.codex('write')], { cwd: makeRepo(), env });
  expect([only.verdict, only.resumeCommand]).toEqual(['refused', null]);
  expect(ids(only)).toContain('ambiguous-refusal');
  expect(stderr).toContain('reports an OS error in the same way as a refusal');
});

test('a write through a symlink is placed where it landed', async () => {
  const { env } = await userWithAgents(['codex'], [{ ...slugify, path: 'lib/utils.js' }, done]);
  const repo = makeRepo();
  sh(repo, 'ln -s src lib');
  const { run: only } = await reported(['gate', '--', ...commands.codex('write')], { cwd: repo, env });
  expect([only.signals.survived.paths, ids(only)]).toEqual([['src/utils.js'], []]);
});
