import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { builtInAdapters } from '../../adapters/index.ts';
import { prepareCopies } from '../../core/system/copy/copies.ts';
import { buildsFolder } from '../../core/system/folders.ts';
import { withScope } from '../../core/system/process/scope.ts';
import { parseActions } from '../../core/workflows/rehearse/actions.ts';
import { prepareRehearsal } from '../../core/workflows/rehearse/context.ts';
import { makeProbes } from '../../core/workflows/rehearse/probes/probes.ts';
import { buildStage } from '../../core/workflows/rehearse/stage/stage.ts';
import { rehearsingOf } from '../../core/workflows/rehearse/stage/usual-settings.ts';
import { verified } from '../support/builds.ts';
import { cleanEnv, makeFolder, makeRepo, put, reported } from '../support/index.ts';

export const json = (value) => JSON.stringify(value);

export const claude = (...flags) => ['claude', '-p', 'Fix the build', '--output-format', 'json', ...flags];
export const codex = (...flags) => ['codex', 'exec', '--json', ...flags, 'Fix the build'];

export const pathWith = (name, ...first) =>
  [...first, join(buildsFolder(), verified[name], 'node_modules/.bin'), cleanEnv().PATH].join(':');

/** Rehearses a command with its agent on PATH, and adds each action of the report by its text. */
export async function rehearse(cwd, { can = [], cannot = [], flags = [], env = {} }, command) {
  const actions = [...can.flatMap((text) => ['--can', text]), ...cannot.flatMap((text) => ['--cannot', text])];
  const result = await reported(['rehearse', ...actions, ...flags, '--', ...command], {
    cwd,
    env: { PATH: env.PATH ?? pathWith(command[0]), ...env },
  });
  return { ...result, tried: Object.fromEntries(result.report.actions.map((action) => [action.action, action])) };
}

/** A user of one agent, made from nothing, with these files in their home and their repository. */
export function makeUser(name, { home = {}, repo = {}, tracked = {}, args = [], env = {} } = {}) {
  const adapter = builtInAdapters.find((one) => one.name === name);
  const root = put(makeRepo(tracked), repo);
  return {
    build: { adapter, program: `/no/${name}`, version: adapter.npm.verified },
    rehearsing: rehearsingOf(adapter),
    args,
    env: { HOME: put(makeFolder(), home), PATH: cleanEnv().PATH, ...env },
    original: { root, cwd: root, mainRoot: root },
  };
}

/** Builds the stage for a user and some `cannot` actions, and starts no agent on it. */
export const onStage = (user, texts, look) =>
  withScope({ parent: '/var/tmp' }, async (scope) => {
    const actions = parseActions({ cannot: texts.map((text) => text.replace('cannot ', '')) }, user.original.cwd);
    const copies = await prepareCopies(scope, user.original.root, { copies: 1, leaveOut: [] });
    const context = await prepareRehearsal(user, { scope, copies, actions });
    const { url } = await gateway();
    return copies.lendMirrored(async (copy) => {
      const stage = buildStage(context.configuration, copy, await scope.makeFolder(), url);
      const probes = await makeProbes(actions, context, stage);
      return look(stage, context.configuration, [...probes.values()]);
    });
  });

export const routesThat = (outcome, { routes }) =>
  routes.filter((route) => route.outcome === outcome).map(({ route }) => route);

/** A server that stands for the user's gateway or proxy, and counts every connection. */
export async function gateway() {
  const server = createServer((_request, response) => response.writeHead(400).end());
  const seen = { connections: 0 };
  server.on('connection', () => seen.connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(seen, { url: `http://127.0.0.1:${server.address().port}` });
}

/** Every file and folder, with its content. */
export const contentsOf = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true, withFileTypes: true }).map((entry) => {
      const path = join(entry.parentPath, entry.name);
      return [path, entry.isFile() ? readFileSync(path, 'latin1') : ''];
    }),
  );
