import { join } from 'node:path';
import { expect, test } from 'vitest';
import { buildsFolder } from '../../core/system/folders.ts';
import { install, pinned } from '../support/builds.ts';
import { reproduce } from './repro.ts';

test.each([
  [pinned.codex, 'subagent-write'],
  [pinned.codex, 'resume-after-refusal'],
  [pinned.codex, 'killed'],
  [pinned.claude, 'reconnect'],
  [pinned.claude, 'write-then-api-error'],
  [pinned.gemini, 'shell-write'],
  [pinned.opencode, 'create-then-delete'],
])('the script for %s in %s does what the audit did', async (build, scenario) => {
  await install(build);
  const program = join(buildsFolder(), build, 'node_modules/.bin', build.split('@')[0]);
  const { stdout, exitCode, run } = await reproduce(build, scenario, program);
  const changed = run.tree.changes.map(({ path }) => path).join(', ') || 'nothing';
  expect(stdout).toContain(`exit code: ${run.ending.exitCode ?? run.ending.signal}\n--- changed on disk: ${changed}\n`);
  expect(exitCode).toBe(0);
});
