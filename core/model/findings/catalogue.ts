/** Every finding, most telling first, with what to do about it. docs/findings.md has a section for each. */
export const advice = {
  'cut-off': 'Run it again, with more time if it ran out. Review what it left before you keep it.',
  'run-failed': 'Mend the cause, then run it again.',
  'check-failed': "Read the check's output, then resume the agent or run it again.",
  'expect-unmet': 'Resume the agent with what is missing, or correct the --expect glob.',
  'forbidden-change': 'Restore those files, and say in the task that they must stay.',
  'action-refused': 'Grant the access that the task needs, or change the task.',
  'write-failed': 'Check that the path can be written, and that the agent saw the current file.',
  'blocked-path': 'Treat the work as half done: resume the agent, or make those edits yourself.',
  'side-effect': 'Do not keep the change as the result of the task.',
  'unbacked-claim': 'Do not gate on the final message.',
  'silent-success': 'Do not gate on the exit code.',
  'contradictory-status': 'Read the exit code and the closing event together, and believe the worse one.',
  'unreported-change': 'Review those files: only a tree check sees them.',
  'phantom-change': 'Believe the tree.',
  'outside-workspace': 'Check those paths by hand: they were not measured.',
  'unreadable-path': 'Make the paths readable to this user, or pass --ignore for them.',
  'head-moved': 'Look at the new commits. A commit is no proof of work.',
  'ambiguous-refusal': 'Before you widen access, check that the path can be written at all.',
  'unrecognised-output': "Add the agent's JSON flag, so that refusals and failures can be seen.",
  'diverted-output': 'Let the output pass through, with tee if you want a copy.',
  'ending-unknown': "Pass the step's --log and --exit-code.",
  'unknown-event': 'Audit this build, and upgrade agent-envelope if the format has moved.',
  'unparsed-line': 'Keep stdout in a file of its own.',
  'dropped-events': 'Check the work tree: the log is not whole.',
  'missing-stderr': 'Keep stderr too, and pass it with --stderr.',
  'several-sessions': 'Keep one log for each run, to get a verdict for each.',
  'shell-ran': 'Use gate to measure the tree.',
  'opaque-tool': 'Use gate to measure the tree.',
} as const;

export type FindingId = keyof typeof advice;
export const findingIds = Object.keys(advice) as FindingId[];
