import { type Verdict, verdicts } from '../names.ts';
import type { Command, Evidence, Flaw } from '../output/facts.ts';
import { type Assessment, checksPassed, mayHaveWrittenUnseen } from './assess.ts';
import { effectsOfCall, mayDoWork } from './calls.ts';
import { canDoWork } from './commands/effects.ts';
import { isInside } from './signals.ts';

const rules: Record<Verdict, (run: Assessment) => boolean> = {
  broke: ({ ending, exit }) =>
    ending.state === 'failed' || ending.state === 'cut-off' || Boolean(exit.code) || exit.signal !== null,
  incomplete: (run) =>
    (run.survived && (!checksPassed(run) || run.blocked.length > 0)) ||
    (run.conflicts.length > 0 && !nothingSurvived(run)),
  changed: ({ survived }) => survived,
  reverted: (run) =>
    nothingSurvived(run) && (hasUndoneWrite(run) || Boolean(run.tree?.rewritten.length)) && !mayHideWork(run),
  refused: (run) => run.facts.refusals.length > 0 && !mayHideWork(run, run.facts.refusals[0]),
  'write-failed': (run) => {
    const failed = run.writes.find((write) => ['failed', 'partial'].includes(write.outcome) && isInside(write));
    return failed !== undefined && run.work.unexplained.length === 0 && !mayHideWork(run, failed);
  },
  unknown: (run) => !nothingSurvived(run) || (!run.tree && envelopeLeavesDoubt(run)),
  unchanged: () => true,
};

/**
 * The first verdict whose rule applies. A session that may still be running, or may be someone else's, is `unknown`
 * unless the run broke.
 */
export function decideVerdict(run: Assessment): Verdict {
  const isOpen = run.facts.flaws.some(({ id }) => id === 'still-running') || Boolean(run.doubtfulSessions?.length);
  return ((!isOpen || rules.broke(run)) && verdicts.find((verdict) => rules[verdict](run))) || 'unknown';
}

export const verdictMeanings: Record<Verdict, string> = {
  broke: 'The run failed or was cut off.',
  incomplete: 'Something changed, but not all that was asked for.',
  changed: "The agent's work survived.",
  reverted: 'A write landed and nothing survived.',
  refused: 'No work is known to have survived, and a policy refused something.',
  'write-failed': 'No work is known to have survived, and a write failed.',
  unknown: 'We cannot tell whether the agent did work.',
  unchanged: 'No work was done.',
};

type Judged = { verdict: Verdict; refusals: { ambiguous?: boolean | undefined }[] };

/** Whether every refusal of a refused run has a shape that its build also gives an OS error. */
export const mayBeOsError = ({ verdict, refusals }: Judged): boolean =>
  verdict === 'refused' && refusals.length > 0 && refusals.every(({ ambiguous }) => ambiguous);

export const meaningOf = (run: Judged): string =>
  mayBeOsError(run)
    ? 'No work is known to have survived. A write was refused or met an OS error, which this build reports alike.'
    : verdictMeanings[run.verdict];

export function nothingSurvived({ tree, survived, signals, work }: Assessment): boolean {
  if (!tree) return signals.survived.answer === 'no';
  return !survived && work.unexplained.length === 0 && !tree.unreadable.some(({ moved }) => moved);
}

/** Whether a run broke before its first action, so that a retry repeats nothing. */
export function brokeBeforeActing(run: Assessment): boolean {
  const { facts, survived, signals, ending, tree } = run;
  const acted =
    survived ||
    run.work.unexplained.length > 0 ||
    facts.writes.length + facts.commands.length + facts.opaqueCalls.length > 0;
  // Where calls may be missing from the output, their absence proves nothing.
  const mayHide = signals.attempted.answer === 'absent' ? !ending.serviceFailed : facts.flaws.some(hidesCalls);
  return rules.broke(run) && !acted && !mayHide && !tree?.rewritten.length;
}

const hidesCalls = ({ id, doubts }: Flaw) =>
  ['dropped-events', 'unknown-event'].includes(id) && doubts.includes('attempted');

/** With no tree: whether a call may have done work that the log does not show, at any time or after a setback. */
function mayHideWork({ tree, facts, signals }: Assessment, setback?: { evidence: Evidence }): boolean {
  // The agent's own digests of the tree cover what its commands wrote.
  if (tree || (facts.fingerprints.length > 1 && signals.survived.answer === 'no')) return false;
  const start = setback?.evidence;
  const mayBeLater = ({ evidence }: { evidence: Evidence }) =>
    evidence.stream !== start?.stream || evidence.line > start.line;
  return facts.opaqueCalls.some(mayBeLater) || facts.commands.some((call) => mayBeLater(call) && mayHaveWorked(call));
}

/** A line that failed may still have done work in a command before its last one. */
function mayHaveWorked(call: Command): boolean {
  if (call.outcome === 'refused' || !mayDoWork(call)) return false;
  const effects = effectsOfCall(call);
  return call.outcome !== 'failed' || effects.slice(0, -1).some(canDoWork);
}

// A write to an ignored file is no work, but it was not undone either.
const hasUndoneWrite = ({ writes, work }: Assessment) =>
  writes.some(
    (write) =>
      write.outcome === 'landed' &&
      isInside(write) &&
      !work.setAside.some(({ path, aside }) => path === write.path && aside === 'ignored'),
  );

const envelopeLeavesDoubt = ({ signals: { attempted, landed, refused }, facts }: Assessment) =>
  mayHaveWrittenUnseen(facts) ||
  [attempted, landed, refused].some(({ answer }) => answer === 'unknown' || answer === 'absent');
