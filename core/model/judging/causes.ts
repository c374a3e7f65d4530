import type { FindingId } from '../findings/catalogue.ts';
import type { Verdict } from '../names.ts';

export const failedChecks: FindingId[] = [
  'check-failed',
  'check-rewritten',
  'check-elsewhere',
  'expect-unmet',
  'forbidden-change',
];

/** The findings that can be the cause of each verdict, for the gate's headline and for triage. */
export const causesOf: Record<Verdict, FindingId[]> = {
  broke: ['cut-off', 'run-failed', 'contradictory-status'],
  incomplete: [...failedChecks, 'conflicts-left', 'blocked-path'],
  changed: [],
  reverted: [],
  refused: ['sandbox-failed', 'allow-rules-ignored'],
  'write-failed': ['sandbox-failed', 'write-failed', 'blocked-path'],
  unknown: ['still-running', 'doubtful-session', 'unexplained-change', 'side-effect', 'unreadable-path'],
  unchanged: ['sandbox-failed', 'tools-withheld', 'ignored-write', 'outside-workspace'],
};
