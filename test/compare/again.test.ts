import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withLock } from '../../core/system/lock.ts';
import { digestCode } from '../../core/workflows/compare/code-state.ts';
import { cli, makeFolder, makeRepo, put, sh } from '../support/index.ts';

const args = ['compare', '--agent', 'claude:json', '--tasks', 'tasks.yaml', '--out', 'runs'];
const withTasks = () => put(makeRepo(), { 'tasks.yaml': '- Go\n' });

test('commits, edits and new files each make the code another, and ignored files do not', async () => {
  const repo = makeRepo({ '.gitignore': 'cache\n' });
  const digests = [];
  const steps = [
    'touch cache',
    'echo a > new',
    'echo b > new',
    'chmod +x new',
    'rm README.md',
    'git commit -qam x',
    'git init -q lib',
    'touch lib/a',
  ];
  for (const step of [':', ...steps]) {
    sh(repo, step);
    digests.push(await digestCode(repo, []));
  }
  expect(digests[1]).toBe(digests[0]);
  expect(new Set(digests).size).toBe(steps.length);
});

test.concurrent('a compare into a folder that is in use spends nothing', async () => {
  const cwd = withTasks();
  const bin = put(makeFolder(), { claude: '#!/bin/sh\necho 2.1.0\n' });
  sh(bin, 'chmod +x claude');
  const { exitCode, stderr } = await withLock(join(cwd, 'runs'), undefined, () =>
    cli(args, { cwd, env: { PATH: `${bin}:/usr/bin:/bin` } }),
  );
  expect(exitCode).toBe(2);
  expect(stderr).toMatch(/Another agent-envelope is writing to .*runs/);
});

test.concurrent('the lock that a killed process left is taken over', async () => {
  const out = makeFolder();
  mkdirSync(join(out, '.lock'));
  expect(await withLock(out, undefined, async () => 'done')).toBe('done');
});
