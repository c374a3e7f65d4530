import { expect, test } from 'vitest';
import { commands } from '../../cli/overview.ts';
import { cli, read } from '../support/index.ts';

test('the help and the README name every command, and the help gives each one line', async () => {
  const { stdout } = await cli(['--help']);
  for (const { command, describe } of commands) {
    expect(stdout.split('\n')).toContain(`${command.padEnd(10)}${describe}`);
    expect(read('README.md')).toContain(`agent-envelope ${command}`);
  }
});

test("the README's table is what signals prints", async () => {
  const [table] = /^What each agent's output tells you$[^`]+/m.exec(read('README.md'));
  expect((await cli(['signals'], { env: { COLUMNS: '80' } })).stdout).toContain(table);
});
