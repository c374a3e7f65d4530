import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { cleanEnv, programOf, reported } from '../support/index.ts';

export const json = (value) => JSON.stringify(value);

export const claude = (...flags) => ['claude', '-p', 'Fix the build', '--output-format', 'json', ...flags];
export const codex = (...flags) => ['codex', 'exec', '--json', ...flags, 'Fix the build'];

export const pathWith = (name, ...first) => [...first, dirname(programOf(name)), cleanEnv().PATH].join(':');

/** Rehearses a command with its agent on PATH, and adds each action of the report by its text. */
export async function rehearse(cwd, { can = [], cannot = [], flags = [], env = {} }, command) {
  const actions = [...can.flatMap((text) => ['--can', text]), ...cannot.flatMap((text) => ['--cannot', text])];
  const result = await reported(['rehearse', ...actions, ...flags, '--', ...command], {
    cwd,
    env: { PATH: env.PATH ?? pathWith(command[0]), ...env },
  });
  return { ...result, tried: Object.fromEntries(result.report.actions.map((action) => [action.action, action])) };
}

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
