import type { Ending, Evidence } from './facts.ts';
export const ENDED_ON_A_CALL = 'The run ended on a tool call, with no final message.';

export function failure(reason: string, evidence: Evidence, status?: number | null): Ending {
  const serviceFailed = status ? status === 408 || status === 429 || status >= 500 : isServiceFailure(reason);
  return { state: 'failed', reason, serviceFailed, evidence };
}

const isServiceFailure = (reason: string) =>
  /at capacity|overloaded|high demand|rate.?limit|too many requests|unavailable|stream disconnected|connection (?:error|failed|reset)|(?:status|code|error)\W{1,4}(?:429|5\d\d)\b/i.test(
    reason,
  ) && !/quota|billing|usage limit/i.test(reason);

// What bubblewrap, Seatbelt and Landlock print when the system does not let them set up a sandbox.
const startFailure =
  /bwrap: (?:loopback: |setting up [ug]id map|No permissions to creat|Creating new namespace|Failed to make \/ slave|Can't mount proc|pivot_root)[^\n`"]*|sandbox-exec: sandbox_apply[^\n`"]*|error running landlock[^\n`"]*/;

/** Says that a sandbox could not start, if this text holds the error of one. */
export function findSandboxFailure(text: string): string | undefined {
  const [error] = startFailure.exec(text.slice(0, 2000)) ?? [];
  return error && `The agent's sandbox could not start: ${error.slice(0, 200)}`;
}
