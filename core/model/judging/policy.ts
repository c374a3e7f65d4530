import type { Run } from '../schemas/report.ts';

export interface GateOutcome {
  passed: boolean;
  /** 0 passed, 1 did not, 3 the run broke. */
  exitCode: 0 | 1 | 3;
  /** Why it did not pass. */
  reason: string | null;
}

export const defaultPolicy: NonNullable<Run['policy']> = { accept: ['changed'], failOn: [] };

/** Decides whether a run passes its gate. For a run that had no gate, the default policy applies. */
export function decideOutcome({ verdict, checksPassed, findings, policy }: Run): GateOutcome {
  const { accept, failOn } = policy ?? defaultPolicy;
  const fail = (reason: string, exitCode: 1 | 3 = 1) => ({ passed: false, exitCode, reason });
  const fatal = findings.find(({ id }) => failOn.includes(id));
  if (!accept.includes(verdict)) return fail(`it accepts only ${accept.join(', ')}`, verdict === 'broke' ? 3 : 1);
  if (!checksPassed) return fail('a check failed');
  // An agent that could run nothing has changed nothing, and has not done a review either.
  if (verdict === 'unchanged' && findings.some(({ id }) => id === 'sandbox-failed'))
    return fail("the agent's sandbox could not start");
  return fatal ? fail(`it fails on ${fatal.id}`) : { passed: true, exitCode: 0, reason: null };
}
