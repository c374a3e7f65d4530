import { signalNames } from '../names.ts';
import type { Evidence, Facts, Flaw } from './facts.ts';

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
