import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { builtInAdapters } from '../../adapters/index.ts';
import { scenarioSchema } from '../../core/model/schemas/scenario.ts';
import { Player } from '../../core/scripted/player.ts';
import { serveModel } from '../../core/scripted/server.ts';
import { buildsFolder } from '../../core/system/folders.ts';
import { proxyThrough } from '../../core/system/process/environment.ts';
import { install, pinned } from './builds.ts';
import { cleanEnv, makeFolder, put } from './index.ts';

export const say = (text) => ({ op: 'say', text });
export const write = (path, content = 'hello\n') => ({ op: 'write', path, content });
export const run = (command) => ({ op: 'shell', command });
export const slugify = {
  op: 'edit',
  path: 'src/utils.js',
  from: 'trim(); }',
  to: 'trim(); } export const slugify = 1;',
};

/**
 * The environment of a user who has the real agents on PATH, and whose own configuration points them at the scripted
 * model. An agent is a name or a build. Each workspace gets a script of its own: `steps`, or what that function gives for the agent's nth run.
 */
export async function userWithAgents(agents, steps) {
  const builds = agents.map((agent) => pinned[agent] ?? agent);
  const names = builds.map((build) => build.split('@')[0]);
  await install(...builds);
  const programFolders = builds.map((build) => join(buildsFolder(), build, 'node_modules/.bin'));
  const home = makeFolder();
  const env = { HOME: home, PATH: [...programFolders, cleanEnv().PATH].join(':') };
  const requests = [];
  const players = new Map();
  for (const { name, script } of builtInAdapters.filter((adapter) => names.includes(adapter.name))) {
    let runs = 0;
    const server = await serveModel(script.protocol, (request) => {
      const [cwd] = /\/[\w./-]+(?<!\/tmp)\/project\b(?:\/src(?![\w/]))?/.exec(request.body);
      requests.push({ name, cwd, body: request.body });
      if (!players.has(name + cwd)) {
        const listed = typeof steps === 'function' ? steps({ name, nth: runs++, cwd, body: request.body }) : steps;
        players.set(
          name + cwd,
          new Player(script, cwd).load(scenarioSchema.parse({ name: 'test', steps: listed }).steps),
        );
      }
      return players.get(name + cwd).respond(request);
    });
    onTestFinished(server.close);
    const setup = script.connect({ url: server.url, home, retries: 0 });
    put(home, setup.files ?? {});
    Object.assign(env, proxyThrough(server.url), setup.env);
  }
  return { env, requests, restart: () => players.clear() };
}
