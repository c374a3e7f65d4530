import { clip, listSome } from '../../base/text.ts';
import type { FindingId } from '../../model/findings/catalogue.ts';
import { causesOf } from '../../model/judging/causes.ts';
import { decideOutcome } from '../../model/judging/policy.ts';
import { pathsOf } from '../../model/judging/signals.ts';
import { verdictMeanings } from '../../model/judging/verdict.ts';
import type { Verdict } from '../../model/names.ts';
import type { Run } from '../../model/schemas/report.ts';
import { type Concern, deservesLook, type RefusalGroup } from '../../model/schemas/triage.ts';
import { classifyFailure } from './failures.ts';

/** Why a run stands where it does in the list. */
export interface Diagnosis {
  concern: Concern;
  /** The cause, in words that fit every run that has it. */
  cause: string;
  /** Tells repeats of one cause where their words differ. */
  key?: string;
  /** The particulars of this run. */
  reason: string;
  next: string | null;
}

/** `refused` is the most common of the refusals that this run has. */
export function diagnose(run: Run, refused: RefusalGroup | undefined): Diagnosis {
  const byVerdict = diagnoseVerdict(run, refused);
  const found = diagnoseClaim(run, byVerdict.reason) ?? diagnoseStop(run, byVerdict.reason) ?? byVerdict;
  const gate = run.policy && decideOutcome(run);
  if (!gate || gate.passed || deservesLook(found.concern)) return found;
  return { concern: 'gate-failed', cause: `The gate failed: ${gate.reason}.`, reason: found.reason, next: SEE_GATE };
}

const LOOK_AT_PROJECT = 'Look at the project to see what changed. Next time, gate can measure that.';
const SEE_GATE = "Inspect this record alone, for the gate's own report.";
const LOOK_FOR_WORK = 'Look for the work in the project. If it is not there, resume the session and say so.';

function diagnoseClaim(run: Run, facts: string): Diagnosis | undefined {
  const { verdict, findings, signals, refusals, writes } = run;
  const claim = (concern: Concern, cause: string, next = LOOK_FOR_WORK) => {
    return { concern, cause, reason: `Claims success ("${signals.prose.phrase}"). ${facts}`, next };
  };
  if (findings.some(({ id }) => id === 'unbacked-claim'))
    return claim(
      'unbacked-claim',
      'Claimed success with nothing to show.',
      'Treat the task as not done. Resume the session and say so.',
    );
  if (signals.prose.stance !== 'claims-success' || verdict === 'broke' || hasWork(run)) return undefined;
  return refusals.length > 0 || writes.some(({ outcome }) => outcome === 'failed')
    ? claim('doubtful-claim', 'Claimed success after a refusal or a failed write, and no work is known.')
    : claim('unchecked-claim', 'Claimed success that cannot be checked from the log.');
}

/** What the user chose to do is no failure, and needs no next step. */
function diagnoseStop({ verdict, ending, refusals, checksPassed, writes }: Run, reason: string): Diagnosis | undefined {
  const stop = (cause: string, details = cause): Diagnosis => ({
    concern: 'stopped',
    cause,
    reason: details,
    next: null,
  });
  if (verdict === 'broke' && ending.cause === 'user') return stop('Interrupted by its user.');
  if (verdict === 'broke' && ending.cause === 'closed') return stop('Closed inside a turn, with no error.');
  const isOnlyBlocked =
    verdict === 'incomplete' && checksPassed && !writes.some(({ outcome }) => outcome === 'partial');
  const isDeclined = refusals.length > 0 && refusals.every(({ by }) => by === 'user');
  return isDeclined && (verdict === 'refused' || isOnlyBlocked)
    ? stop('Its user turned a call down.', reason)
    : undefined;
}

const explainsNoDoubt: FindingId[] = ['silent-success', 'unbacked-claim', 'several-sessions'];

/** A log has no tree, so there nearly any finding can be why its verdict is `unknown`. */
const canCause = (verdict: Verdict, id: FindingId) =>
  causesOf[verdict].includes(id) ||
  (verdict === 'refused' && id === 'action-refused') ||
  (verdict === 'unknown' && !explainsNoDoubt.includes(id));

function diagnoseVerdict(run: Run, refused: RefusalGroup | undefined): Diagnosis {
  const { verdict, findings } = run;
  const finding = findings.find(({ id }) => canCause(verdict, id));
  const reason = finding ? clip(finding.message.replace(/\s+/g, ' '), 300) : describeWithoutFinding(run);
  const common = { concern: verdict, reason, next: finding?.advice ?? null };
  if (verdict === 'broke') {
    const { key, next = common.next } = classifyFailure(run, reason);
    return { ...common, cause: reason, key, next };
  }
  if (refused && finding?.id === 'action-refused' && verdict === 'refused')
    return {
      ...common,
      cause: `Refused: ${refused.subject}`,
      key: `${refused.agent} ${refused.subject}`,
      next: refused.next ?? null,
    };
  if (finding?.id === 'shell-ran' || finding?.id === 'opaque-tool')
    return {
      ...common,
      cause: 'A command or tool ran, and the log does not show what it wrote.',
      next: LOOK_AT_PROJECT,
    };
  const meaning = verdictMeanings[verdict];
  return { ...common, cause: finding ? `${meaning.slice(0, -1)} (${finding.id}).` : meaning };
}

function describeWithoutFinding(run: Run) {
  const { verdict, signals, ending } = run;
  if (verdict === 'broke') return `It ended with ${ending.signal ?? ending.exitCode}.`;
  const [lead, paths] =
    verdict === 'reverted' ? ['Wrote and then undid', signals.landed.paths] : ['Changed', workOf(run)];
  return paths.length > 0 ? `${lead} ${listSome(paths, 3)}` : verdictMeanings[verdict];
}

const workOf = ({ tree, signals }: Run) =>
  tree ? pathsOf(tree.changes.filter(({ unexplained }) => !unexplained)) : signals.survived.paths;

/** An output may say that work survived without naming a file. */
const hasWork = (run: Run) => workOf(run).length > 0 || (!run.tree && run.signals.survived.answer === 'yes');
