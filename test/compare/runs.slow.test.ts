import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  cli,
  ids,
  isAlive,
  makeFolder,
  makeRepo,
  put,
  read,
  reported,
  sh,
  whenWritten,
  work,
} from '../support/index.ts';
import { run, say, slugify, userWithAgents, write } from '../support/model.ts';

const both = ['codex', 'claude'];
const table = (runs, pick) => runs.map((one) => `${one.agent.name} ${pick(one)}`);

test('a half-done task is caught by --expect, and repeats are counted', async () => {
  const { env } = await userWithAgents(both, [write('CHANGELOG.md'), say('Done.')]);
  const args = ['compare', '-', '--expect', 'CHANGELOG.md', '--expect', 'VERSION', '--runs', '2'];
  const { report, stdout } = await reported(args, { cwd: makeRepo(), env, input: '- Create both files' });
  expect(report.runs.map(({ claimed, verdict }) => `${claimed} ${verdict}`)).toEqual(
    Array(4).fill('changed incomplete'),
  );
  expect(ids(report.runs[0])).toContain('expect-unmet');
  expect(stdout).toMatch(/incomplete 2\/2/);
});

test.each([[both], [['gemini', 'opencode']]])('%s may run the checks and the allowed commands', async (names) => {
  const check = 'node -e "process.exit(fs.existsSync(`b.txt`) ? 0 : 1)"'.replaceAll('`', "'");
  const { env } = await userWithAgents(names, [
    run('node make.js a.txt'),
    run('node check.js && node make.js b.txt'),
    say('Done.'),
  ]);
  const repo = makeRepo({ 'make.js': 'require("fs").writeFileSync(process.argv[2], "x")', 'check.js': '' });
  const flags = [
    '--allow-command',
    'node make.js',
    '--check',
    'node check.js',
    '--check',
    check,
    ...names.flatMap((name) => ['--agent', name]),
  ];
  const { report, stdout } = await reported(['compare', 'Make them', ...flags], { cwd: repo, env });
  expect(table(report.runs, (one) => `${one.verdict}: ${work(one)}`)).toEqual(
    names.map((name) => `${name} changed: add a.txt,add b.txt`),
  );
  expect(report.runs[0].checks.map(({ passedBefore }) => passedBefore)).toEqual([true, false]);
  expect(stdout).toContain('(failed before)');
});

test.each([
  'node -e "fs.writeFileSync(`x.txt`, `a, b`)"'.replaceAll('`', "'"),
  'node make.js y.txt && node make.js x.txt',
])('Claude Code may run the check %s, and nothing else', async (check) => {
  const { env } = await userWithAgents(['claude'], [run(check), run('node make.js other.txt'), say('Done.')]);
  const repo = makeRepo({ 'make.js': 'require("fs").writeFileSync(process.argv[2], "x")' });
  const { run: only } = await reported(['compare', 'Go', '--agent', 'claude', '--check', check], { cwd: repo, env });
  expect(only.commands.map(({ outcome }) => outcome)).toEqual(['ran', 'refused']);
});

test('Gemini CLI and OpenCode edit with write access, run nothing unasked, and are refused with read access', async () => {
  const { env } = await userWithAgents(
    ['gemini', 'opencode'],
    [slugify, run('node -e "fs.writeFileSync(`x`, ``)"'), say('Done.')],
  );
  const { report } = await reported(
    // Of two OpenCode runs that start at once in a new home, one now and then breaks before it does anything.
    ['compare', 'Go', '--agent', 'gemini', '--agent', 'opencode', '--access', 'write,read', '--retries', '2'],
    { cwd: makeRepo(), env },
  );
  const lastAttempts = report.runs.filter(({ trial }) => !trial.superseded);
  expect(table(lastAttempts, (one) => `${one.verdict} ${work(one)}`)).toEqual([
    'gemini changed update src/utils.js',
    'gemini refused ',
    'opencode changed update src/utils.js',
    'opencode refused ',
  ]);
});

test('--retries repeats only a run that broke before it did anything, and keeps every attempt', async () => {
  const overloaded = { op: 'fail', status: 503, message: 'Selected model is at capacity.' };
  const { env } = await userWithAgents(both, ({ name, nth }) => {
    if (name === 'claude') return [write('a.txt'), overloaded];
    return nth === 0 ? [overloaded] : [write('a.txt'), say('Done.')];
  });
  const { report } = await reported(['compare', 'Go', '--retries', '2'], { cwd: makeRepo(), env });
  expect(table(report.runs, (one) => `${one.verdict} ${one.retryable} ${one.trial.superseded}`)).toEqual([
    'codex broke true true',
    'codex changed false false',
    'claude broke false false',
  ]);
  expect(report.summaries[0]).toMatchObject({
    runs: 1,
    retried: 1,
    verdicts: { changed: 1 },
    costUsd: { sum: null },
  });
  expect(read(report.runs[2].patch)).toContain('+hello');
});

test('--retries does not repeat a run whose format would not show what it had done', async () => {
  const { env } = await userWithAgents(['claude'], [run('ls'), { op: 'fail', status: 503, message: 'Overloaded' }]);
  const args = ['compare', 'Go', '--agent', 'claude:json', '--retries', '2'];
  const { report } = await reported(args, { cwd: makeRepo(), env });
  expect(table(report.runs, (one) => one.verdict)).toEqual(['claude broke']);
});

test('--tasks ends in a summary, and run again does only what is missing', async () => {
  const { env, requests } = await userWithAgents(both, ({ body }) => [
    body.includes('Write the first file') ? write('a.txt') : run('ls'),
    say('Done.'),
  ]);
  const repo = put(makeRepo(), {
    'tasks.yaml': '\uFEFF- name: first\r\n  task: Write the first file\r\n  check: test -f a.txt\r\n- Do nothing\r\n',
  });
  const args = ['compare', '--tasks', 'tasks.yaml', '--out', 'runs', '--args', 'claude=--model haiku'];
  const first = await reported(args, { cwd: repo, env });
  expect(first.stdout).toContain('Summary of 2 tasks');
  expect(first.report.summaries).toMatchObject(
    both.map(() => ({ runs: 2, verdicts: { changed: 1, unchanged: 1 }, survivedSignal: { agreed: 2 } })),
  );
  expect(first.report.runs[1].model).toContain('haiku');

  const asked = requests.length;
  expect((await cli(args, { cwd: repo, env })).stdout).toBe(first.stdout);
  expect(requests).toHaveLength(asked);

  const more = await reported([...args, '--runs', '2'], { cwd: repo, env });
  expect(more.stderr).toMatch(/4 runs will follow.*4 already on record/);
  expect(more.report.runs).toHaveLength(8);
  expect(
    requests
      .slice(asked)
      .map(({ body }) => body)
      .join(),
  ).not.toContain('runs/');
});

test('a timeout stops the agents and their commands, and keeps what they wrote', async () => {
  const { env } = await userWithAgents(both, [write('a.txt'), run('sh slow.sh'), { op: 'hang' }]);
  const repo = makeRepo({ 'slow.sh': 'exec sleep 987.654' });
  const { report } = await reported(['compare', 'Go', '--timeout', '15s', '--allow-command', 'sh slow.sh'], {
    cwd: repo,
    env,
  });
  expect(table(report.runs, (one) => `${one.verdict} ${one.ending.state} ${work(one)}`)).toEqual(
    both.map((name) => `${name} broke cut-off add a.txt`),
  );
  expect(sh('/', 'ps -A -o command=')).not.toContain('sleep 987.654');
});

test('Ctrl-C stops the commands, keeps the records, and removes the copies', async () => {
  const pidFile = join(makeFolder(), 'pid');
  const { env } = await userWithAgents(['claude'], ({ nth }) => [
    write('a.txt'),
    ...(nth === 1 ? [run('sh slow.sh')] : []),
    say('Done.'),
  ]);
  const [repo, out, TMPDIR] = [
    makeRepo({ 'slow.sh': `echo $$ > ${pidFile}; exec sleep 200` }),
    makeFolder(),
    makeFolder(),
  ];
  const args = ['compare', 'Go', '--agent', 'claude', '--runs', '3', '--allow-command', 'sh slow.sh', '--out', out];
  const child = cli(args, { cwd: repo, env: { ...env, TMPDIR } });
  await whenWritten(pidFile);
  child.kill('SIGINT');

  expect((await child).exitCode).toBe(130);
  expect(isAlive(read(pidFile))).toBe(false);
  expect(readdirSync(TMPDIR).filter((name) => name.startsWith('tmp.'))).toEqual([]);
  const { report } = await reported(['inspect', out]);
  expect(report.runs.map(({ verdict }) => verdict)).toEqual(['changed', 'broke']);
  expect(report.runs.map(({ source }) => statSync(source).mode & 0o777)).toEqual([0o700, 0o700]);
});

test('started in a subfolder, the agent works there, and the whole repository is measured', async () => {
  const { env } = await userWithAgents(['codex'], [write('new.js'), say('Done.')]);
  const { run: only } = await reported(['compare', 'Go', '--agent', 'codex', '--expect', 'new.js'], {
    cwd: join(makeRepo(), 'src'),
    env,
  });
  expect([only.verdict, ...work(only)]).toEqual(['changed', 'add src/new.js']);
});
