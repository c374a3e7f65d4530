import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { install, verified } from '../support/builds.ts';
import { cleanEnv, makeFolder, only, put, reported } from '../support/index.ts';
import { hasNewerNode, withNewerNode } from '../support/newer-node.ts';

const formats = ['claude', 'codex', 'copilot', 'gemini', 'kimi', 'opencode', 'qwen'].map(
  (name) => `${verified[name]}:acp`,
);

test.runIf(hasNewerNode).each([...formats, `${verified.codex}:app-server`])(
  '%s tells work, a refusal and an API error apart, as in the fixtures',
  async (agent) => {
    await install(agent);
    const verdicts = { edit: 'changed', 'blocked-read-only': 'refused', 'write-then-api-error': 'broke' };
    const env = { PATH: withNewerNode(cleanEnv()).PATH };
    const { runs } = (await reported(['audit', agent, ...only(...Object.keys(verdicts))], { env })).report;
    expect(Object.fromEntries(runs.map(({ scenario, claimed }) => [scenario, claimed]))).toEqual(verdicts);
  },
);

test('a server that stays after its client has left is stopped, and its run still counts', async () => {
  const description = {
    name: 'toy',
    acp: `node ${resolve('test/two-way/toy-agent.mjs')}`,
    scripted: { env: { TOY_URL: '{url}', TOY_LINGERS: '1' } },
    tools: { write: { name: 'write_file', input: { path: '{path}', content: '{content}' } } },
  };
  const adapter = join(put(makeFolder(), { 'toy.json': JSON.stringify(description) }), 'toy.json');
  const { run } = await reported(['audit', 'toy', '--adapter', adapter, ...only('create')]);
  expect(run.verdict).toBe('changed');
});
