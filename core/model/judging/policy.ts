import { unique } from '../../base/lists.ts';
import { clip, listSome } from '../../base/text.ts';
import type { FindingId } from '../findings/catalogue.ts';
import type { Run } from '../schemas/report.ts';
import { causesOf, failedChecks } from './causes.ts';
import { pathsOf } from './signals.ts';
import { mayBeOsError, verdictMeanings } from './verdict.ts';

export interface GateOutcome {
  passed: boolean;
  /** 0 passed, 1 did not, 3 the run broke. */
  exitCode: 0 | 1 | 3;
  /** Why it did not pass. */
  reason: string | null;
}

export const defaultPolicy: NonNullable<Run['policy']> = { accept: ['changed'], failOn: [] };

/** Decides whether a run passes its gate. For a run that had no gate, the default policy applies. */
export function decideOutcome(run: Run): GateOutcome {
  const reason = findFailure(run);
  if (reason === undefined) return { passed: true, exitCode: 0, reason: null };
  return { passed: false, exitCode: run.verdict === 'broke' && !accepts(run) ? 3 : 1, reason };
}

const accepts = ({ verdict, policy = defaultPolicy }: Run) => policy.accept.includes(verdict);

const failedReview: FindingId[] = ['doubtful-session', 'review-changed', 'review-unread', 'review-unfinished'];

const LONGEST_REASON = 200;

/** The cause of a failure, as the end of a sentence. */
function findFailure(run: Run): string | undefined {
  const { verdict, checksPassed, findings, policy = defaultPolicy } = run;
  const among = (ids: readonly string[]) => {
    const found = findings.find(({ id }) => ids.includes(id));
    return found && asClause(found.message);
  };
  const ofVerdict = () => among(causesOf[verdict]) ?? describeVerdict(run);
  if (verdict === 'broke' && !accepts(run)) return `the run broke${among(causesOf.broke) ? `: ${ofVerdict()}` : ''}`;
  const ofPolicy = policy.review ? among(failedReview) : accepts(run) ? undefined : ofVerdict();
  return (
    ofPolicy ??
    (checksPassed ? undefined : (among(failedChecks) ?? 'a check failed')) ??
    // An agent that was blocked changes nothing either.
    (verdict === 'unchanged' && !policy.review
      ? (among(['sandbox-failed']) ?? describeUnseenRefusal(run))
      : undefined) ??
    findings
      .filter(({ id }) => policy.failOn.includes(id))
      .map(({ id, message }) => `${asClause(message)} (--fail-on ${id})`)[0]
  );
}

/** The findings that mean that a refusal could have gone unseen, each with the reason. */
const hidesRefusals: Partial<Record<FindingId, string>> = {
  'unrecognised-output': 'with no JSON output and no session file',
  'missing-stderr': 'with no stderr and no session file',
  'known-gap': "with this build's output and no session file",
};

function describeUnseenRefusal({ agent, findings, policy = defaultPolicy }: Run): string | undefined {
  const why = findings.map(({ id }) => hidesRefusals[id]).find(Boolean);
  if (!agent || !why || policy.accept.includes('refused')) return undefined;
  return `nothing changed, and ${why} we cannot tell whether ${agent.name} was refused`;
}

function describeVerdict({ verdict, tree, refusals, signals }: Run): string {
  // An agent names a file by its absolute path. The signal has the path from the top of the workspace.
  const shorten = (subject: string) =>
    signals.refused.paths.find((path) => subject.startsWith('/') && subject.endsWith(`/${path}`)) ?? subject;
  const subjects = unique(refusals.flatMap(({ subject }) => (subject ? shorten(subject) : [])));
  const stopped = mayBeOsError({ verdict, refusals }) ? 'was refused or met an OS error' : 'was refused';
  if (verdict === 'refused') return asClause(`The agent ${stopped}${subjects[0] ? `: ${listSome(subjects, 3)}` : ''}`);
  if (verdict === 'changed') return asClause(`The run changed ${listSome(pathsOf(tree?.changes ?? []), 3) || 'files'}`);
  return asClause(verdictMeanings[verdict]);
}

const asClause = (sentence: string) =>
  clip(
    sentence
      .replace(/\s+/g, ' ')
      .replace(/\.$/, '')
      .replace(/^[A-Z](?=[a-z ])/, (letter) => letter.toLowerCase()),
    LONGEST_REASON,
  );
