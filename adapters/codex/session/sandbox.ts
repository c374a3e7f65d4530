/** What the sandbox of a turn can stop. */
export interface Sandbox {
  /** Only the sandbox of older builds on Linux says "Permission denied". */
  isOld?: boolean;
  isOffline?: boolean;
}

const stopped = /^.*(?:Read-only file system|Operation not permitted|connect EPERM).*/gim;
const stoppedByOld = /^.*Permission denied(?! \(publickey).*/gim;
const stoppedPlainly =
  /^.*(?:(?:: |\] )(?:Read-only file system|Operation not permitted)(?:$|: '| \(os error)|E(?:ROFS|PERM): \w).*/gm;
const stoppedByProxy = /^.*Network access (?:to ".*" )?was (?:blocked|denied)\b.*/gm;
// What curl, git, ssh, Node, Python, Go and gh print when they cannot look up a host.
const noLookup =
  /^.*(?:Could not resolve host(?:name|:) |getaddrinfo (?:ENOTFOUND|EAI_AGAIN) |Temporary failure in name resolution|nodename nor servname provided|dial tcp: lookup |error connecting to api\.github\.com).*/gm;

// On a Mac, a shell's start-up files and Xcode's stand-ins for git and python print these with every command.
const noise = /\/shellenv\.sh: |\/\.rvm\/|fnm_multishells|for multishells|xcrun_db|confstr\(\)|nice\(\d+\) failed/;

const findLine = (output: string, pattern: RegExp) =>
  output
    .match(pattern)
    ?.find((line) => !noise.test(line))
    ?.trim();

/** Says why the sandbox is what made a command fail, if its output shows that. */
export function findBlock(output: string, { isOld, isOffline }: Sandbox): string | undefined {
  const request = findLine(output, stoppedByProxy) ?? (isOffline && findLine(output, noLookup));
  if (request) return `The sandbox blocked the network: ${request}`;
  const line = findLine(output, stopped) ?? (isOld ? findLine(output, stoppedByOld) : undefined);
  return line && `The sandbox stopped it: ${line}`;
}

/** The same where we do not know that the command failed, so that only a line in the form of an error will do. */
export function findPlainBlock(output: string): string | undefined {
  const line = findLine(output, stoppedPlainly);
  return line && `The sandbox stopped it: ${line}`;
}
