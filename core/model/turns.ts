import { sum } from '../base/lists.ts';
import type { Ending, Evidence, Facts, Flaw, Usage } from './facts.ts';
import { signalNames } from './names.ts';

/** Notes that part of the log is missing, so that silence proves nothing. */
export function noteGap(facts: Facts, message: string, evidence: Evidence): void {
  noteFlaw(facts, { id: 'dropped-events', message, doubts: signalNames, evidence });
}

/** Notes a flaw once, however often it shows. */
export function noteFlaw(facts: Facts, flaw: Flaw): void {
  if (!facts.flaws.some(({ id }) => id === flaw.id)) facts.flaws.push(flaw);
}

export function noteSession(facts: Facts, id: string, evidence: Evidence): void {
  if (facts.sessionId !== null && facts.sessionId !== id) {
    const message = 'The log holds more than one session. They are read as one run, and the last gives the ending.';
    noteFlaw(facts, { id: 'several-sessions', message, doubts: [], evidence });
  }
  facts.sessionId = id;
}

export const ENDED_ON_A_CALL = 'The run ended on a tool call, with no final message.';

export function failure(reason: string, evidence: Evidence, status?: number | null): Ending {
  const serviceFailed = status ? status === 408 || status === 429 || status >= 500 : isServiceFailure(reason);
  return { state: 'failed', reason, serviceFailed, evidence };
}

const isServiceFailure = (reason: string) =>
  /at capacity|overloaded|high demand|rate.?limit|too many requests|unavailable|stream disconnected|connection (?:error|failed|reset)|(?:status|code|error)\W{1,4}(?:429|5\d\d)\b/i.test(
    reason,
  ) && !/quota|billing|usage limit/i.test(reason);

/** Adds up usage. A figure that no part gave stays null. */
export function sumUsage(parts: Iterable<Usage>): Usage | null {
  const all = [...parts];
  const last = all.at(-1);
  const total = (name: Exclude<keyof Usage, 'evidence'>) => sum(all.map((part) => part[name]));
  if (!last) return null;
  return {
    inputTokens: total('inputTokens'),
    cachedInputTokens: total('cachedInputTokens'),
    outputTokens: total('outputTokens'),
    costUsd: total('costUsd'),
    evidence: last.evidence,
  };
}
