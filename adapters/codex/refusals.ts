import { type Denial, type FindRefusal, findRefuser, type Wording } from '../../core/model/output/refusals.ts';

const commandFailed = '^(?:(?:exec_command|write_stdin) failed|execution error|sandbox error)[\\s\\S]*';

const wording: Wording = {
  user: new RegExp(
    `^(?:(?:patch |exec command )?rejected by user(?! approval)|user rejected MCP)|${commandFailed}Rejected\\(\\W*rejected by user(?! approval)`,
  ),
  hook: /^[\w ]*blocked by \w+ hook/,
  rule: new RegExp(`(?:^\`.*\` rejected: |${commandFailed}Rejected\\(.*)policy forbids`),
  approval: new RegExp(
    '^(?:patch rejected(?!: empty|: writing)|approval request failed|approval policy is |rejected by configuration|exec command rejected|`.*` rejected: ' +
      '|automatic approval review denied|This action was rejected|user cancelled MCP|MCP tool call (?:blocked|cancelled|requires approval))' +
      `|${commandFailed}Rejected\\(`,
  ),
  mode: /^unsupported (?:custom tool )?call: (?:apply_patch|exec|shell)/,
  sandbox: new RegExp(
    `^(?:patch rejected: writing|failed in sandbox:)|${commandFailed}(?:Sandbox\\(?Denied|: Denied)\\b`,
  ),
  network: /^Network access /,
};

/** Knows Codex's own words. What a command prints when the sandbox stops it is for `findBlock`. */
export const findRefusal: FindRefusal = (result) => {
  const text = result.replace(/^Script failed\n[\s\S]*?^(?=Script error:)/m, '').replace(/^Script error:\n/, '');
  const by = findRefuser(wording, text);
  if (by === 'sandbox' && !text.startsWith('patch')) return describeDenied(text);
  return by && { by, reason: text.replace(/\.? (?:Command|Tool): [\s\S]*|\n[\s\S]*/, '') };
};

/** Codex quotes the command's output, in some builds as a Rust value whose strings are escaped twice. */
function describeDenied(text: string): Denial {
  const printed = text.replace(/\\+n|\\*"/g, '\n').replace(/^failed in sandbox:/, '');
  const reason = 'The sandbox stopped it.';
  return findBlock(printed, { isOld: true, isOffline: true }) ?? { by: 'sandbox', reason };
}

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
export function findBlock(output: string, { isOld, isOffline }: Sandbox): Denial | undefined {
  const request = findLine(output, stoppedByProxy) ?? (isOffline && findLine(output, noLookup));
  if (request) return { by: 'network', reason: `The sandbox blocked the network: ${request}` };
  const line = findLine(output, stopped) ?? (isOld ? findLine(output, stoppedByOld) : undefined);
  return stoppedAt(line);
}

/** The same where we do not know that the command failed, so that only a line in the form of an error will do. */
export function findPlainBlock(output: string): Denial | undefined {
  const line = findLine(output, stoppedPlainly);
  return stoppedAt(line);
}

const stoppedAt = (line: string | undefined): Denial | undefined =>
  line ? { by: 'sandbox', reason: `The sandbox stopped it: ${line}` } : undefined;
