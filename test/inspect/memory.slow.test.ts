import { Readable } from 'node:stream';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { jsonl } from '../support/index.ts';
import { claudeTurn, item, opening, toolResult, toolUse } from '../support/logs.ts';

test.each([
  [
    'Codex',
    jsonl(...opening),
    (output) =>
      jsonl(item({ type: 'command_execution', command: 'x', aggregated_output: output, status: 'completed' })),
  ],
  [
    'Claude Code',
    claudeTurn(),
    (output, id) => jsonl(toolUse(id, 'Bash', { command: output }), toolResult(id, { content: output })),
  ],
])('memory does not grow with the output of commands in a log of %s', async (_name, start, command) => {
  const log = Readable.from(
    (function* () {
      yield start;
      for (let index = 0; index < 200; index++) yield command('x'.repeat(1 << 20), `t${index}`);
    })(),
  );
  const { stdout } = await execa(
    process.execPath,
    ['--max-old-space-size=64', 'dist/cli/bin.js', 'inspect', '-', '--format', 'json'],
    { input: log },
  );
  expect(JSON.parse(stdout).runs[0].commands).toHaveLength(200);
});
