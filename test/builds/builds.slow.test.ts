import { expect, test } from 'vitest';
import { cli } from '../support/index.ts';
import { toyRegistry } from './registry.ts';

test('a build is installed once, also by two runs at a time, and can be listed and cleared', async () => {
  const { audit, cached, env } = await toyRegistry();
  const results = await Promise.all([audit('toy@1.0.0'), audit('toy@latest')]);
  for (const { stderr } of results)
    expect(stderr).toMatch(/toy 1.0.0 json \w+ could not be audited. The agent never called the model/);
  expect(cached()).toEqual(['toy@1.0.0']);

  const { stderr } = await audit('toy');
  expect(stderr).toContain('toy is not on PATH, so this uses toy@1.0.0');
  expect(stderr).not.toContain('Installing');
  expect((await cli(['builds'], { env })).stdout).toMatch(/toy@1.0.0 .* kB/);
  await cli(['builds', 'clear', 'toy'], { env });
  expect(cached()).toEqual([]);
});

test.each([
  ['toy@9.9.9', /npm could not get toy-agent@9.9.9.*No matching version/],
  ['toy@beta', /no dist-tag "beta"/],
  ...['^1.0.0', '1.x', '', '../x', 'file:x', 'npm:other@1.0.0', 'user/repo', 'a.tgz', '--force'].map((version) => [
    `toy@${version}`,
    /no version or dist-tag|Unknown toy format/,
  ]),
])('%s is refused', async (agent, message) => {
  const registry = await toyRegistry();
  expect(await registry.audit(agent)).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(message) });
  expect(registry.downloads).toBe(0);
});
