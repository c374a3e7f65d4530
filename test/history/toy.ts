import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import which from 'which';
import { cleanEnv, cli, makeFolder, put, sh } from '../support/index.ts';

const adapter = `const run = (command) => [{ name: 'run', input: { command } }];
export default {
  name: 'toy', bin: 'toy', npm: { package: 'toy-agent', verified: '1.0.0' }, formats: { json: {} },
  launch: ({ options }) => ({ args: options }),
  permissions: ({ version }) => ({ args: version === '1.59.0' ? ['--new-flag'] : [] }),
  script: {
    protocol: 'chat-completions', connect: ({ url }) => ({ env: { URL: url } }),
    write: ({ path }) => run('echo hello > ' + path), edit: () => [], shell: ({ command }) => run(command),
  },
};`;

const program = (version, { closing = { type: 'end', cost: 1 }, exitCode = 0, hasShell = true }) => `#!/usr/bin/env node
if (process.argv.includes('--version')) return console.log('${version}');
(async () => {
  for (;;) {
    const body = JSON.stringify({ model: 'toy', messages: [], tools: [{ function: { name: 'run' } }] });
    const { choices } = await (await fetch(process.env.URL + '/chat/completions', { method: 'POST', body })).json();
    const [call] = choices[0].message.tool_calls ?? [];
    if (!call) break;
    if (${hasShell}) require('node:child_process').execSync(JSON.parse(call.function.arguments).command);
  }
  console.log('${JSON.stringify(closing)}');
  process.exit(${exitCode});
})();`;

/** A registry on loopback with releases 1.0.0 to 1.59.0 of a small agent. `describe` gives null for one that is gone. */
export async function toyReleases(describe) {
  const folder = put(makeFolder(), { 'toy.mjs': adapter });
  const manifestOf = (version) => ({ name: 'toy-agent', version, bin: { toy: 'toy.cjs' } });
  const versions = [...Array.from({ length: 60 }, (_, minor) => `1.${minor}.0`), '1.30.1-beta.1'];
  const env = {
    PATH: `${cleanEnv().PATH}:${dirname(which.sync('npm'))}`,
    ...Object.fromEntries(
      ['HOME', 'TMPDIR', 'AGENT_ENVELOPE_CACHE', 'AGENT_ENVELOPE_STATE'].map((name) => [name, makeFolder()]),
    ),
    npm_config_update_notifier: 'false',
  };
  const onDisk = () =>
    sh(folder, `find ${env.HOME} ${env.TMPDIR} ${env.AGENT_ENVELOPE_CACHE} -name toy.cjs`).split('\n').filter(Boolean);
  const toy = { downloads: [], mostOnDisk: 0, stallAt: undefined, onDisk, env };

  const server = createServer((request, response) => {
    const [, version] = /^\/(.+)\.tgz$/.exec(request.url) ?? [];
    if (!version) {
      const entryOf = (listed) => [
        listed,
        { ...manifestOf(listed), dist: { tarball: `http://${request.headers.host}/${listed}.tgz` } },
      ];
      const listing = {
        versions: Object.fromEntries(versions.map(entryOf)),
        time: { '1.37.0': '2026-05-04T10:00:00Z' },
      };
      return response.end(JSON.stringify({ name: 'toy-agent', 'dist-tags': { latest: '1.59.0' }, ...listing }));
    }
    toy.downloads.push(version);
    toy.mostOnDisk = Math.max(toy.mostOnDisk, onDisk().length);
    const behaviour = describe(Number(version.split('.')[1]));
    if (!behaviour) return response.writeHead(404).end('{}');
    if (toy.downloads.length === toy.stallAt) return;
    put(folder, {
      'package/package.json': JSON.stringify(manifestOf(version)),
      'package/toy.cjs': program(version, behaviour),
    });
    sh(folder, 'tar czf toy.tgz package');
    response.end(readFileSync(join(folder, 'toy.tgz')));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  env.npm_config_registry = `http://127.0.0.1:${server.address().port}`;
  const history = (...args) =>
    cli(['history', ...args, '--adapter', join(folder, 'toy.mjs'), '--scenario', 'no-op'], { env });
  return Object.assign(toy, {
    history,
    json: async (...args) => JSON.parse((await history(...args, '--format', 'json')).stdout),
  });
}
