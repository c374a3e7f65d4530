import type { FindingId } from './catalogue.ts';

const obstacles: FindingId[] = [
  'cut-off',
  'run-failed',
  'sandbox-failed',
  'allow-rules-ignored',
  'action-refused',
  'tools-withheld',
  'write-failed',
  'ignored-write',
];

/** The findings that can cause each finding. The first one that the run has is taken as the cause. */
const causes: Partial<Record<FindingId, FindingId[]>> = {
  'action-refused': ['sandbox-failed', 'allow-rules-ignored'],
  'ambiguous-refusal': ['action-refused'],
  'blocked-path': ['action-refused', 'write-failed'],
  'side-effect': ['action-refused', 'write-failed'],
  'contradictory-status': ['run-failed', 'cut-off'],
  'review-unread': obstacles,
  'review-unfinished': ['run-failed', 'cut-off', 'review-unread'],
  'unbacked-claim': obstacles,
  'silent-success': [...obstacles, 'unbacked-claim'],
};

/** If no work survived, a failed check or an unmet glob also follows from whatever blocked the work. */
const causesWithoutWork = { ...causes, 'check-failed': obstacles, 'expect-unmet': obstacles };

/** The root cause of a finding. A finding with no cause is its own root. */
export function findCause(id: FindingId, found: FindingId[], survived: boolean): FindingId {
  const cause = (survived ? causes : causesWithoutWork)[id]?.find((candidate) => found.includes(candidate));
  return cause ? findCause(cause, found, survived) : id;
}
