import { readdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cli, makeFolder, makeRepo, put, read, reported, sh } from '../support/index.ts';
import { say, slugify, userWithAgents } from '../support/model.ts';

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
