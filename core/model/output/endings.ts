import type { Ending, EndingCause, Evidence } from './facts.ts';

export const ENDED_ON_A_CALL = 'The run ended on a tool call, with no final message.';

/** What to say where the agent gives a cause and no words of its own. */
export const usualReasons: Record<EndingCause, string> = {
  user: 'The user interrupted the last turn.',
  closed: 'The session ends inside a turn.',
  service: 'A request to the model failed.',
  limit: 'The run reached one of its limits.',
  hook: 'A hook stopped the run.',
  'no-reply': 'The turn ended with no reply from the model.',
};

export function failure(reason: string, evidence: Evidence, status?: number | null, given?: EndingCause): Ending {
  const serviceFailed = status ? status === 408 || status === 429 || status >= 500 : isServiceFailure(reason);
  const cause = given ?? (status || serviceFailed ? 'service' : undefined);
  return { state: 'failed', reason, ...(cause && { cause }), serviceFailed, evidence };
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
  const [error] = startFailure.exec(text) ?? [];
  return error && `The agent's sandbox could not start: ${error.slice(0, 200)}`;
}
