import { spawnSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import semver from 'semver';
import which from 'which';
import { unique } from '../../base/lists.ts';

let chosenNode: { path: string; version: string } | undefined;

/**
 * The Node that agents run on. That is the Node on PATH if it is newer than ours and starts with no settings. Otherwise
 * it is our own Node.
 */
export function nodeForAgents(): { path: string; version: string } {
  if (chosenNode) return chosenNode;
  const ours = { path: process.execPath, version: process.versions.node };
  const path = which.sync('node', { nothrow: true }) ?? ours.path;
  const said =
    realpathSync(path) === ours.path ? '' : spawnSync(path, ['--version'], { env: {}, encoding: 'utf8' }).stdout;
  const version = /^v(\d+\.\d+\.\d+)/.exec(said)?.[1];
  chosenNode = version && semver.gt(version, ours.version) ? { path, version } : ours;
  return chosenNode;
}

/** An environment made from nothing: no login, configuration or history of the user's can be reached through it. */
export const blankEnvironment = (home: string, temp = home): Record<string, string> => ({
  PATH: unique([dirname(nodeForAgents().path), ...(process.env.PATH ?? '').split(':'), '/usr/bin', '/bin']).join(':'),
  HOME: home,
  TMPDIR: temp,
  LANG: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8',
});

/** Sends whatever an agent would fetch from elsewhere to a loopback server, which turns it away. */
export function proxyThrough(url: string): Record<string, string> {
  const settings = { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: '127.0.0.1,localhost' };
  return Object.fromEntries(
    Object.entries(settings).flatMap(([name, value]) => [
      [name, value],
      [name.toLowerCase(), value],
    ]),
  );
}
