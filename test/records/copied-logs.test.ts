import { expect, test } from 'vitest';
import { cli, gateScript, jsonl, makeFolder, makeRepo, put, read, reported } from '../support/index.ts';
import { codexTurn, item } from '../support/logs.ts';

const refusal = '2027-01-04T03:45:29.515488Z ERROR codex_core::tools::router: error=patch rejected: read-only\n';

test("a secret that Docker's log cuts in two is masked, and what else is in the folder is named", async () => {
  const [cwd, folder] = [makeRepo(), makeFolder()];
  const [start, end] = codexTurn(item({ type: 'agent_message', text: 'It is first-half|second-half.' })).split('|');
  const entries = [
    { log: start, stream: 'stdout' },
    { log: refusal, stream: 'stderr' },
    { log: end, stream: 'stdout' },
  ];
  put(folder, { 'logs/a-json.log': jsonl(...entries), 'logs/b.bin': '' });
  await cli(['snapshot', `${folder}/before.json`], { cwd });
  const args = ['gate', '--since', `${folder}/before.json`, '--log', `${folder}/logs`, '--out', `${folder}/out`];
  const { run, stderr } = await reported(args, { cwd, env: { A_TOKEN: 'first-halfsecond-half' } });
  expect([run.verdict, run.signals.prose.text]).toEqual(['refused', 'It is [masked A_TOKEN].']);
  expect(read(folder, 'out/run/stdout')).not.toContain('-half');
  expect(stderr).toMatch(/skipped: .*b\.bin/);
});

test('a password that is a word of a refusal does not hide the refusal', async () => {
  const folder = put(makeFolder(), { log: codexTurn(), refusal });
  const script = `cat ${folder}/log; cat ${folder}/refusal >&2`;
  const { run } = await gateScript(makeRepo(), script, [], { DB_PASSWORD: 'rejected' });
  expect(run.verdict).toBe('refused');
});
