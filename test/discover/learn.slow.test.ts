import { join } from 'node:path';
import { expect, test } from 'vitest';
import { install, pinned, verified } from '../support/builds.ts';
import { cleanEnv, makeFolder, put, reported } from '../support/index.ts';
import { hasNewerNode, withNewerNode } from '../support/newer-node.ts';

const codex = `name: codex
npm: '@openai/${pinned.codex}'
command: codex exec --json
access: { write: -s workspace-write, read: -s read-only }
scripted:
  files:
    .codex/config.toml: |
      model_provider = "scripted"
      model_providers.scripted = { name = "scripted", base_url = "{url}/v1", wire_api = "responses" }
      features.plugins = false
`;

/** Learns an agent, and then reads the fixtures of its built-in adapter, which it was not learnt from. */
async function learnAndRead(name, description) {
  await install(verified[name]);
  const saved = join(makeFolder(), 'full.yaml');
  const scenarios = ['edit', 'blocked-read-only', 'shell-write-blocked'].flatMap((scenario) => [
    '--scenario',
    scenario,
  ]);
  await reported(['discover', name, '--adapter', description, '--save', saved, ...scenarios], {
    env: withNewerNode(cleanEnv()),
  });
  const { runs } = (await reported(['inspect', `fixtures/${verified[name]}`, '--adapter', saved])).report;
  const where = (test) => runs.filter(test).map(({ scenario }) => scenario);
  expect(where(({ signals, audit }) => signals.refused.answer === 'no' && audit.truth.refused)).toEqual([]);
  // To write the same bytes again looks like any other write.
  expect(
    where(
      ({ claimed, audit, scenario }) => claimed === 'changed' && !audit.truth.survived && scenario !== 'same-content',
    ),
  ).toEqual([]);
  return Object.fromEntries(runs.map(({ scenario, claimed }) => [scenario, claimed]));
}

const plain = { edit: 'changed', create: 'changed', 'write-then-api-error': 'broke', killed: 'broke' };

test.runIf(hasNewerNode)('pi is learnt from the example in the manual', async () => {
  expect(await learnAndRead('pi', 'examples/pi.yaml')).toMatchObject({
    ...plain,
    'blocked-read-only': 'refused',
    'bad-patch': 'write-failed',
  });
});

test('Copilot CLI is learnt from the example in the README', async () => {
  expect(await learnAndRead('copilot', 'examples/copilot.yaml')).toMatchObject({
    ...plain,
    'blocked-read-only': 'refused',
  });
});

test('Codex is learnt too, though its tool takes code and its events name none', async () => {
  expect(await learnAndRead('codex', join(put(makeFolder(), { 'codex.yaml': codex }), 'codex.yaml'))).toMatchObject(
    plain,
  );
});
