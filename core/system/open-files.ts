import { constants, fstatSync, readdirSync, readFileSync, readlinkSync, type Stats, statSync } from 'node:fs';
import { orUndefined } from '../base/errors.ts';

export const fileId = ({ dev, ino }: Stats): string => `${dev}:${ino}`;

/** The files that our output ends up in: our own stdout and stderr, and on Linux those of the pipeline after us. */
export function findOpenFiles(): string[] {
  const own = [1, 2].flatMap((fd) => orNone(() => [fstatSync(fd)]));
  const downstream =
    process.platform === 'linux' ? findDownstream().flatMap((link) => orNone(() => [statSync(link)])) : [];
  return [...own, ...downstream].filter((stats) => stats.isFile()).map(fileId);
}

/** A filter such as `jq` may have written little or nothing by the time we look, so its file's content cannot tell. */
function findDownstream(): string[] {
  const pipesAmong = (links: string[]) => links.flatMap(targetOf).filter((target) => target.startsWith('pipe:'));
  const pipes = new Set(pipesAmong(['/proc/self/fd/1', '/proc/self/fd/2']));
  const pids = pipes.size > 0 ? readdirSync('/proc').filter((name) => /^\d+$/.test(name)) : [];
  const stdins = pids.map((pid) => ({ pid, stdin: targetOf(`/proc/${pid}/fd/0`)[0] }));
  const links: string[] = [];
  for (const pipe of pipes) {
    for (const { pid } of stdins.filter(({ stdin }) => stdin === pipe)) {
      const written = orNone(() => readdirSync(`/proc/${pid}/fd`).filter((fd) => isWritable(pid, fd))).map(
        (fd) => `/proc/${pid}/fd/${fd}`,
      );
      links.push(...written);
      for (const next of pipesAmong(written)) pipes.add(next);
    }
  }
  return links;
}

const targetOf = (link: string) => orNone(() => [readlinkSync(link)]);

function isWritable(pid: string, fd: string) {
  const flags = /^flags:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/fdinfo/${fd}`, 'utf8'))?.[1] ?? '0';
  return (Number.parseInt(flags, 8) & (constants.O_WRONLY | constants.O_RDWR)) !== 0;
}

// Processes end, and other users' are closed to us.
const orNone = <T>(look: () => T[]): T[] => orUndefined(look) ?? [];
