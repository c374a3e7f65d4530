import { expect, test } from 'vitest';
import { inspectLog } from '../../index.ts';
import { read } from '../support/index.ts';

// Each holds the rows that we read of a real session file, from a run of `declined-edit` over that interface.
const sessionOf = (name) => read('test/two-way/sessions', `${name}.jsonl`);

test.each(['claude-acp', 'codex-acp', 'codex-app-server', 'copilot-acp', 'gemini-acp', 'qwen-acp'])(
  'the session file of %s shows a declined edit as refused by the user',
  async (name) => {
    const run = await inspectLog(sessionOf(name));
    expect(run).toMatchObject({ verdict: 'refused', agent: { name: name.split('-')[0], format: 'session' } });
    expect(run.signals.refused.paths).toEqual([expect.stringMatching(/src\/utils.js$/)]);
  },
);

test('a turn that a declined call ends after other work was cut short', async () => {
  const rows = sessionOf('copilot-acp').trimEnd().split('\n');
  const start = rows.findIndex((row) => row.includes('tool.execution_start'));
  const earlier = { ...JSON.parse(rows[start]), id: 'earlier' };
  earlier.data = { ...earlier.data, toolCallId: 'earlier' };
  const done = {
    ...earlier,
    id: 'done',
    type: 'tool.execution_complete',
    data: { toolCallId: 'earlier', success: true },
  };
  const run = await inspectLog(rows.toSpliced(start, 0, JSON.stringify(earlier), JSON.stringify(done)).join('\n'));
  expect([run.verdict, run.ending.cause]).toEqual(['broke', 'user']);
});
