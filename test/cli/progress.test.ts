import { PassThrough } from 'node:stream';
import { expect, test, vi } from 'vitest';
import { createProgress } from '../../cli/progress.ts';

async function shown(isTTY) {
  vi.stubEnv('TERM', 'xterm');
  const stream = Object.assign(new PassThrough(), { isTTY, columns: 80, rows: 24, hasColors: () => false });
  await createProgress(stream).track('codex\u001B[2J', async () => 'changed', String);
  return stream.read().toString();
}

test('a terminal gets a live line that is then replaced by the outcome', async () => {
  expect(await shown(true)).toMatch(/⠋|⠙|⠹|⠸|⠼|⠴|⠦|⠧|⠇|⠏/);
  expect(await shown(true)).toMatch(/\[2K.*codex\\u001b\[2J: changed\n$/s);
});

test('anything else gets plain lines', async () => {
  expect(await shown(false)).toBe('codex\\u001b[2J ...\ncodex\\u001b[2J: changed\n');
});
