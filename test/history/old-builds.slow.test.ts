import { expect, test } from 'vitest';
import { install } from '../support/builds.ts';
import { ids, makeRepo, reported } from '../support/index.ts';
import { say, slugify, userWithAgents } from '../support/model.ts';

test.each([
  ['codex@0.50.0', 'unchanged'],
  ['claude@1.0.100', 'refused'],
  ['claude@2.1.0', 'refused'],
])('%s plays, and every line that it prints is read', async (build, blocked) => {
  await install(build);
  const verdicts = {
    edit: 'changed',
    'shell-write': 'changed',
    'create-then-delete': 'reverted',
    'blocked-read-only': blocked,
  };
  const { report } = await reported(['audit', build, ...Object.keys(verdicts).flatMap((name) => ['--scenario', name])]);
  expect(Object.fromEntries(report.runs.map(({ scenario, verdict }) => [scenario, verdict]))).toEqual(verdicts);
  expect(report.runs.flatMap(ids).filter((id) => /unknown-event|unparsed-line/.test(id))).toEqual([]);
});

test('gate knows the build from its package, and never takes its silent refusal for a run that tried nothing', async () => {
  const { env } = await userWithAgents(['codex@0.50.0'], [slugify, say('I was blocked.')]);
  const command = ['codex', 'exec', '--json', '-s', 'read-only', 'Add slugify'];
  const { run } = await reported(['gate', '--', ...command], { cwd: makeRepo(), env });
  expect([run.agent.version, run.verdict]).toEqual(['0.50.0', 'refused']);
  expect(ids(run)).not.toContain('known-gap');
});
