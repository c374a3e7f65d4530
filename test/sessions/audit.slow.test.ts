import { expect, test } from 'vitest';
import { answers, read, reported } from '../support/index.ts';
import { userWithAgents } from '../support/model.ts';

test('audit grades the session file, keeps no prompt of it, and says which gaps it closes', async () => {
  const { env } = await userWithAgents(['codex'], []);
  const scenarios = ['shell-write-blocked', 'subagent-write'].flatMap((name) => ['--scenario', name]);
  const { report, stdout } = await reported(['audit', 'codex', 'codex:session', ...scenarios, '--format', 'markdown'], {
    env: { PATH: env.PATH },
  });
  const kept = report.runs.filter(({ agent }) => agent.format === 'session');
  expect(kept.map(answers)).toEqual(['yes yes yes no', 'no no no yes']);
  expect(read(kept[0].source, 'session.jsonl')).not.toMatch(/agreed task|You are Codex/);
  expect(stdout).toMatch(/What the session file closes.*\| refused +\| shell\\?-write\\?-blocked +\| none/s);
});
