import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { builtInAdapters } from '../../index.ts';
import { builds, fixture, makeFolder, makeRepo, put, read, shell } from '../support/index.ts';
import { codexLog, hostile } from '../support/logs.ts';
import { say, slugify, userWithAgents } from '../support/model.ts';
import { runAction } from './run-action.ts';

test('the action gates a real agent, sets its outputs and writes the summary', async () => {
  const { env } = await userWithAgents(['codex'], [slugify, say('Added\nslugify.')]);
  const inputs = {
    run: 'codex exec --json -s workspace-write Go | tee log.jsonl',
    check: 'true\ngrep -q "slugify" src/utils.js\n',
    expect: 'src/**',
  };
  const { exitCode, outputs, summary } = await runAction(makeRepo(), inputs, env);
  expect([exitCode, outputs]).toEqual([
    0,
    {
      passed: 'true',
      verdict: 'changed',
      retryable: 'false',
      'changed-files': 'src/utils.js',
      'changed-count': '1',
      'changed-files-path': expect.any(String),
      'final-message': 'Added\nslugify.',
      'final-message-path': expect.any(String),
      records: expect.any(String),
    },
  ]);
  expect(JSON.parse(read(outputs.records, 'run/record.json')).checks).toHaveLength(2);
  expect(summary).toContain('# The gate passed.');
});

test('outputs that are too long for an environment variable are cut with a warning, and kept whole in files', async () => {
  const message = '語😀'.repeat(30_000);
  const names = Array.from({ length: 2000 }, (_, index) => `${'é'.repeat(50)}${1000 + index}`);
  const folder = put(makeFolder(), { log: codexLog({ message, path: names[0] }), names: names.join('\n') });
  const { outputs, obeyed } = await runAction(makeRepo(), { run: `xargs touch < ${folder}/names; cat ${folder}/log` });

  const env = { FILES: outputs['changed-files'], MESSAGE: outputs['final-message'] };
  const listed = (await shell('printenv FILES', { env })).stdout.split('\n');
  expect(listed).toEqual(names.slice(0, 952));
  expect(env.MESSAGE).toMatch(/^[語😀]+… \[cut: see final-message-path\]$/u);
  expect([outputs['changed-count'], read(outputs['changed-files-path']), read(outputs['final-message-path'])]).toEqual([
    '2000',
    `${names.join('\n')}\n`,
    message,
  ]);
  expect(obeyed.filter((line) => /^::warning title=[\w-]+ is cut/.test(line))).toHaveLength(2);
});

test('around a step of another action, it fails a blocked run and annotates why', async () => {
  const [repo, snapshot] = [makeRepo(), join(makeFolder(), 'before.json')];
  expect((await runAction(repo, { snapshot })).exitCode).toBe(0);
  const { exitCode, outputs, obeyed } = await runAction(repo, {
    since: snapshot,
    log: fixture(builds.claude, 'blocked-default'),
    'exit-code': '0',
  });
  expect([exitCode, outputs.verdict]).toEqual([1, 'refused']);
  expect(obeyed.map((line) => line.split('::')[1])).toEqual([
    'error title=agent-envelope%3A refused',
    'warning title=action-refused',
  ]);
});

test("the runner obeys nothing that the agent's text says", async () => {
  const folder = put(makeFolder(), {
    log: `${codexLog({ message: `${hostile}\nverdict=changed`, path: hostile })}${hostile}`,
  });
  const { outputs, obeyed } = await runAction(makeRepo(), { run: `cat ${folder}/log; cat ${folder}/log >&2` });
  expect(outputs.verdict).toBe('reverted');
  expect(obeyed.filter((line) => !/^::(?:error|warning) title=[\w %-]+::/.test(line) || line.includes('##['))).toEqual(
    [],
  );
});

test.each([[{}], [{ run: 'true', snapshot: 'x' }], [{ run: 'true', since: 'x' }], [{ run: 'true', review: 'yes' }]])(
  'the inputs %j are an error',
  async (inputs) => {
    expect((await runAction(makeRepo(), inputs)).exitCode).toBe(2);
  },
);

test('the nightly baselines name the builds that the adapters were verified on', () => {
  const named = [
    ...parse(read('.github/workflows/nightly.yml')).jobs.audit.strategy.matrix.agent.map(
      ({ name, baseline }) => `${name}@${baseline}`,
    ),
  ];
  expect(new Set(named)).toEqual(new Set(builtInAdapters.map(({ name, npm }) => `${name}@${npm.verified}`)));
});
