import { expect, test } from 'vitest';
import { jsonl, makeFolder, put, reported } from '../support/index.ts';
import { codexTurn } from '../support/logs.ts';

async function inspect(stdout, stderr = '') {
  const cwd = put(makeFolder(), { stdout, stderr });
  return (await reported(['inspect', 'stdout', '--stderr', 'stderr'], { cwd })).run;
}

const openCodeTurn = (tool, state) =>
  jsonl(
    { type: 'step_start', sessionID: 's', part: {} },
    { type: 'tool_use', sessionID: 's', part: { tool, state: { input: { filePath: 'a.txt' }, ...state } } },
    { type: 'step_finish', sessionID: 's', part: { reason: 'stop' } },
  );

test.concurrent.each([
  ['Blocked by a hook.', 'refused'],
  ['Do not edit generated files', 'refused'],
  ['File /repo/blocked/a.txt not found', 'write-failed'],
])('OpenCode: a write with the error "%s" is %s', async (error, verdict) => {
  expect((await inspect(openCodeTurn('write', { status: 'error', error }))).verdict).toBe(verdict);
});

test.concurrent.each([
  ['task', { sessionId: 'c', background: true }, 'broke'],
  ['subagent', { metadata: { sessionID: 'c', status: 'running' } }, 'broke'],
  ['subagent', { metadata: { sessionID: 'c', status: 'completed' } }, 'unknown'],
])('OpenCode: a run that ends after %s with %j is %s', async (tool, metadata, verdict) => {
  expect((await inspect(openCodeTurn(tool, { status: 'completed', metadata }))).verdict).toBe(verdict);
});

test.concurrent.each([
  ['No', 'unknown'],
  ['No. Command: *** Begin Patch', 'yes'],
  ['No. Command: git push', 'no'],
])('Codex: after a hook says "%s", attempted is %s', async (reason, answer) => {
  const line = `2027-01-04T12:00:05.9Z ERROR codex_core::tools::router: error=Command blocked by PreToolUse hook: ${reason}\n`;
  const { verdict, signals } = await inspect(codexTurn(), line);
  expect([verdict, signals.attempted.answer]).toEqual(['refused', answer]);
});
