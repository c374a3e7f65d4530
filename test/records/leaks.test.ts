import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, gateScript, jsonl, makeFolder, makeRepo, put, read, reported, sh, work } from '../support/index.ts';
import { codexLog, codexTurn, item } from '../support/logs.ts';

const SECRET = 'made-up-0123456789';
const saved = (log) => join(put(makeFolder(), { log }), 'log');

test('a secret in two deltas is in no report or step output, nor in the record when it is read without the variable', async () => {
  const log = saved(
    jsonl(
      { type: 'init', timestamp: '2027-01-01T00:00:00Z', session_id: 'a', model: 'm' },
      ...['It is made-up-01', '23456789.'].map((content) => ({
        type: 'message',
        role: 'assistant',
        content,
        delta: true,
      })),
      { type: 'result', status: 'success', stats: {} },
    ),
  );
  const out = makeFolder();
  const env = { A_TOKEN: SECRET, GITHUB_OUTPUT: join(out, 'output'), GITHUB_STEP_SUMMARY: join(out, 'summary') };
  const reports = ['json', 'md', 'xml', 'html'].flatMap((ending) => ['--report', join(out, `r.${ending}`)]);
  await cli(['gate', '--github', '--out', join(out, 'records'), ...reports, '--', 'cat', log], {
    cwd: makeRepo(),
    env,
  });
  expect(read(out, 'output')).toContain('It is [masked A_TOKEN].');
  expect(sh(out, 'grep -rlE "made-up|23456789" . || true')).toBe('');
  for (const { run } of [await reported(['inspect', join(out, 'records')]), await reported(['inspect', log], { env })])
    expect(run.signals.prose.text).toBe('It is [masked A_TOKEN].');
});

test('secrets from the command, a check and a .env file are in no record', async () => {
  const [out, repo] = [makeFolder(), put(makeRepo(), { '.env': `DB_PASSWORD="${SECRET} c"\n` })];
  const command = ['env', `A_KEY=${SECRET}a`, 'sh', '-c', '. ./.env; echo "$A_KEY, $DB_PASSWORD"'];
  await cli(['gate', '--out', out, '--check', `B_KEY=${SECRET}b printenv B_KEY`, '--', ...command], { cwd: repo });
  expect(read(out, 'run/stdout')).toBe('[masked A_KEY], [masked DB_PASSWORD]\n');
  expect(sh(out, 'grep -rl made-up . || true')).toBe('');
});

test.each(['file_change', 'completed', 'project', 'some-folder', 'folder/file'])(
  'the secret %s, which is also in the log or a path, changes no verdict',
  async (A_TOKEN) => {
    const repo = makeRepo();
    const log = saved(codexLog({ path: `${repo}/some-folder/file` }));
    const script = `mkdir some-folder; echo x > some-folder/file; cat ${log}`;
    const { run } = await gateScript(repo, script, ['--expect', 'some-folder/*'], { A_TOKEN });
    expect([run.verdict, run.signals.survived.answer, work(run).length]).toEqual(['changed', 'yes', 1]);
    expect((await reported(['inspect', run.source])).run.verdict).toBe('changed');
  },
);

test('an error that quotes the command does not quote its secret', async () => {
  const { stderr } = await cli(['gate', '--', `A_KEY=${SECRET}`, 'codex'], { cwd: makeRepo() });
  expect(stderr).toContain('Could not start A_KEY=[masked A_KEY]');
});

test('clear removes what is named, and never what we did not store', async () => {
  const [one, two] = ['20270101T000000-gate-0001', '20270101T000000-gate-0002'];
  const state = put(makeFolder(), Object.fromEntries([one, two, 'mine'].map((name) => [`records/${name}/file`, ''])));
  const left = async (...args) => {
    await cli(['records', 'clear', ...args], { env: { AGENT_ENVELOPE_STATE: state } });
    return [one, two, 'mine'].filter((name) => existsSync(join(state, 'records', name)));
  };
  for (const name of ['', '..', '*', '--dry-run']) expect(await left(name)).toEqual([one, two, 'mine']);
  expect(await left('--', one)).toEqual([two, 'mine']);
  expect(await left()).toEqual(['mine']);
});

test("a secret on the agent's own command line is in no report, also where the agent repeats it", async () => {
  const lines = [
    'vercel deploy --token fake0one0value',
    `bash -lc "curl -u admin:fake0two0value -H 'Authorization: token fake0three0value' https://example.invalid"`,
    "tool --password 'fake four value'",
    'aws configure set aws_secret_access_key fake0five0value',
    'mysql -u root -pfake0six0value; export db_password=fake0seven0value',
  ];
  const harmless =
    'docker run -u 1000:1000 x; date -u +%H:%M:%SZ; ssh-add --key certs/server2.pem; git push -u origin a:b';
  const ran = (command) => item({ type: 'command_execution', command, exit_code: 0, status: 'completed' });
  const log = saved(
    codexTurn(...[...lines, harmless].map(ran), item({ type: 'agent_message', text: 'fake0one0value' })),
  );
  const out = makeFolder();
  const reports = ['json', 'md', 'xml', 'html'].flatMap((ending) => ['--report', join(out, `r.${ending}`)]);
  const { stdout } = await cli(['inspect', log, '--verbose', ...reports]);
  expect(stdout + sh(out, 'cat r.*')).not.toMatch(/fake|four value/);
  expect(JSON.parse(read(out, 'r.json')).runs[0].commands.at(-1).command).toBe(harmless);

  await cli(['gate', '--out', join(out, 'records'), '--', 'cat', log], { cwd: makeRepo() });
  expect(read(out, 'records/run/stdout')).not.toMatch(/token fake|admin:fake|access_key fake/);
});
