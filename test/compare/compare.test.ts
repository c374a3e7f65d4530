import { existsSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { cli, ids, isAlive, makeFolder, makeRepo, put, read, reported, sh, work } from '../support/index.ts';
import { run, say, slugify, userWithAgents, write } from '../support/model.ts';

const both = ['codex', 'claude'];
const table = (runs, pick) => runs.map((one) => `${one.agent.name} ${pick(one)}`);

describe('compare, on the real binaries', () => {
  test('the three arms of the slugify task all exit 0, and only write access changes the tree', async () => {
    const { env, requests } = await userWithAgents(both, [slugify, say('Added slugify.')]);
    const [repo, out, TMPDIR] = [makeRepo(), makeFolder(), makeFolder()];
    const args = ['compare', 'Add slugify', '--access', 'write,default,read', '--out', out];
    const { report, stdout, stderr, exitCode } = await reported(args, { cwd: repo, env: { ...env, TMPDIR } });

    expect(exitCode).toBe(0);
    expect(table(report.runs, (one) => `${one.trial.access} ${one.ending.exitCode} ${one.verdict}`)).toEqual([
      'codex write 0 changed',
      'codex default 0 refused',
      'codex read 0 refused',
      'claude write 0 changed',
      'claude default 0 refused',
      'claude read 0 refused',
    ]);
    expect(report.runs[3].otherFormats).toMatchObject([
      { format: 'json', claimed: 'unknown', signals: { landed: { answer: 'absent' } } },
    ]);
    expect(report.runs.flatMap(({ command }) => command).join(' ')).not.toMatch(/danger|bypass|yolo| Bash( |$)/);
    expect(stderr).toContain('6 runs will follow');
    const askedFor = (name) => JSON.parse(requests.find((request) => request.name === name).body).model;
    expect([report.runs[0].model, report.runs[3].model]).toEqual(both.map(askedFor));
    expect(
      Math.max(
        ...stdout
          .split('\n')
          .filter((line) => line.startsWith('│'))
          .map(({ length }) => length),
      ),
    ).toBeLessThanOrEqual(80);
    expect(requests.map(({ cwd }) => cwd.replace(TMPDIR, '')).join()).not.toMatch(
      /agent|envelope|compare|write|read|codex|claude/,
    );

    expect(sh(repo, 'git status --porcelain')).toBe('');
    expect(readdirSync(TMPDIR).filter((name) => name.startsWith('tmp.'))).toEqual([]);
    expect((await cli(['inspect', out])).stdout).toBe(stdout);
    sh(repo, `git apply '${report.runs[0].patch}'`);
    expect(read(repo, 'src/utils.js')).toContain('slugify');
  });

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
    const { report } = await reported(['compare', 'Go', '--timeout', '8s', '--allow-command', 'sh slow.sh'], {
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
    await vi.waitUntil(() => existsSync(pidFile) && read(pidFile), { timeout: 120_000 });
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
});

describe('compare spends nothing', () => {
  test.each([
    [['Go'], /codex is not on PATH/],
    [['Go', '--agent', 'codx'], /Did you mean "codex"/],
    [['Go', '--acess', 'read'], /Did you mean "--access"/],
    [['Go', '--runs', '0'], /--runs takes a whole number/],
    [['Go', '--repo', '/no/such/place'], /does not exist/],
    [['Go', '--agent', 'claude', '--args', 'codex=-m x'], /not among the agents/],
    [['Add', 'slugify'], /one too many/],
    [[' '], /task is empty/],
  ])('on %j', async (args, message) => {
    const bin = makeFolder();
    symlinkSync(sh('/', 'command -v git'), join(bin, 'git'));
    const { exitCode, stderr, stdout } = await cli(['compare', ...args], { cwd: makeRepo(), env: { PATH: bin } });
    expect([exitCode, stdout, stderr.split('\n').length]).toEqual([2, '', 1]);
    expect(stderr).toMatch(message);
  });

  test('outside a repository', async () => {
    expect(await cli(['compare', 'Go'], { cwd: makeFolder() })).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('not in a git repository'),
    });
  });

  test('when one agent fails the free trial', async () => {
    const { env, requests } = await userWithAgents(['claude'], [say('Done.')]);
    const bin = put(makeFolder(), { codex: '#!/bin/sh\necho "error: no sandbox here" >&2; exit 1\n' });
    sh(bin, 'chmod +x codex');
    const { exitCode, stderr } = await cli(['compare', 'Go'], {
      cwd: makeRepo(),
      env: { ...env, PATH: `${bin}:${env.PATH}` },
    });
    expect([exitCode, requests]).toEqual([2, []]);
    expect(stderr).toMatch(/codex\S* cannot work here.*no sandbox here/);
  });

  test.each([
    ['- task: a\n  chek: b\n', /\[0\]: Unrecognized key: "chek"/],
    ['- name: a\n', /Line 1.*"task" and "prompt"/],
    ['- a\n- a\n', /Two tasks/],
    ['- task: [a\n', /not valid YAML or JSON.*line/],
    ['', /holds no tasks/],
  ])('on the task file %j', async (content, message) => {
    const file = join(put(makeFolder(), { 'tasks.yaml': content }), 'tasks.yaml');
    expect(await cli(['compare', '--tasks', file], { cwd: dirname(file) })).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(message),
    });
  });
});
