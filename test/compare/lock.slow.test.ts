import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withLock } from '../../core/system/lock.ts';
import { cli, makeFolder, makeRepo, put, sh } from '../support/index.ts';

const args = ['compare', '--agent', 'claude:json', '--tasks', 'tasks.yaml', '--out', 'runs'];
const withTasks = () => put(makeRepo(), { 'tasks.yaml': '- Go\n' });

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
