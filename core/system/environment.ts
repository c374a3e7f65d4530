import { dirname } from 'node:path';
import { unique } from '../base/lists.ts';

/** An environment made from nothing: no login, configuration or history of the user's can be reached through it. */
export const blankEnvironment = (home: string, temp = home): Record<string, string> => ({
  PATH: unique([dirname(process.execPath), ...(process.env.PATH ?? '').split(':'), '/usr/bin', '/bin']).join(':'),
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
