import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import which from 'which';
import { cleanEnv, cli, makeFolder, put, sh } from '../support/index.ts';

const adapter = `export default {
  name: 'toy', bin: 'toy', npm: { package: 'toy-agent', verified: '1.0.0' }, formats: { json: {} },
  launch: () => ({ args: [] }), permissions: () => ({}),
  script: { protocol: 'chat-completions', connect: () => ({}), write: () => [], edit: () => [], shell: () => [] },
};`;

/** A registry on loopback with one package, whose binary its install script makes. */
async function toyRegistry() {
  const manifest = {
    name: 'toy-agent',
    version: '1.0.0',
    bin: { toy: 'toy' },
    scripts: { postinstall: 'echo "echo 1.0.0" >> toy' },
  };
  const folder = put(makeFolder(), {
    'package/package.json': JSON.stringify(manifest),
    'package/toy': '#!/bin/sh\n',
    'toy.mjs': adapter,
  });
  sh(folder, 'tar czf toy.tgz package');
  const registry = { downloads: 0, isStalling: false };
  const server = createServer((request, response) => {
    const dist = { tarball: `http://${request.headers.host}/toy.tgz` };
    if (request.url !== '/toy.tgz') {
      const versions = { '1.0.0': { ...manifest, dist, hasInstallScript: true } };
      return response.end(JSON.stringify({ name: 'toy-agent', 'dist-tags': { latest: '1.0.0' }, versions }));
    }
    registry.downloads++;
    if (!registry.isStalling) response.end(readFileSync(join(folder, 'toy.tgz')));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const env = {
    PATH: `${cleanEnv().PATH}:${dirname(which.sync('npm'))}`,
    AGENT_ENVELOPE_CACHE: makeFolder(),
    AGENT_ENVELOPE_STATE: makeFolder(),
    npm_config_registry: `http://127.0.0.1:${server.address().port}`,
    npm_config_update_notifier: 'false',
  };
  return Object.assign(registry, {
    env,
    audit: (agent) => cli(['audit', agent, '--adapter', join(folder, 'toy.mjs'), '--scenario', 'no-op'], { env }),
    cached: () => readdirSync(join(env.AGENT_ENVELOPE_CACHE, 'builds')),
  });
}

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

test.each(['SIGINT', 'SIGKILL'])('an install that is ended by %s leaves no broken cache', async (signal) => {
  const registry = await toyRegistry();
  registry.isStalling = true;
  const child = registry.audit('toy@1.0.0');
  await vi.waitUntil(() => registry.downloads > 0, { timeout: 60_000 });
  child.kill(signal);
  await child;
  expect(registry.cached()).not.toContain('toy@1.0.0');

  registry.isStalling = false;
  await registry.audit('toy@1.0.0');
  expect(registry.cached()).toEqual(['toy@1.0.0']);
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
