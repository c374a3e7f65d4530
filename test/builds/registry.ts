import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import which from 'which';
import { cleanEnv, cli, makeFolder, put, sh } from '../support/index.ts';

const adapter = `export default {
  name: 'toy', bin: 'toy', npm: { package: 'toy-agent', verified: '1.0.0' }, formats: { json: {} },
  launch: () => ({ args: [] }), permissions: () => ({}),
  script: { protocol: 'chat-completions', connect: () => ({}), write: () => [], edit: () => [], shell: () => [] },
};`;

/** A registry on loopback with one package, whose binary its install script makes. */
export async function toyRegistry() {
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
