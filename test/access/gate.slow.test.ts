import { expect, test } from 'vitest';
import { gateScript, makeRepo, reported } from '../support/index.ts';
import { say, slugify, userWithAgents } from '../support/model.ts';
import { OPENCODE_2 } from './support.ts';

const steps = [slugify, say('Done.')];

test("Gemini CLI's refusal can be resumed", async () => {
  const { env, restart } = await userWithAgents(['gemini'], steps);
  const cwd = makeRepo();
  const command = ['gemini', '--skip-trust', '--output-format', 'stream-json', '-p', 'Go'];
  const refused = await reported(['gate', '--', ...command], { cwd, env });
  expect(refused).toMatchObject({ exitCode: 1, run: { verdict: 'refused', agent: { name: 'gemini' } } });
  restart();
  expect((await gateScript(cwd, refused.run.resumeCommand, [], env)).run.verdict).toBe('changed');
});

test.each([
  ['opencode', []],
  [OPENCODE_2, ['--standalone']],
])('the gate tells the work of %s from a refusal', async (build, flags) => {
  const verdictWith = async (files) => {
    const { env } = await userWithAgents([build], steps);
    const command = ['gate', '--', 'opencode', 'run', ...flags, '--format', 'json', 'Go'];
    const cwd = makeRepo(files);
    return (await reported(command, { cwd, env: { ...env, OPENCODE_CONFIG: `${cwd}/rules.json` } })).run.verdict;
  };
  const rules = (edit) => ({ 'rules.json': JSON.stringify({ $schema: 'none', permission: { edit } }) });
  expect([await verdictWith(rules('allow')), await verdictWith(rules('deny'))]).toEqual(['changed', 'refused']);
});
