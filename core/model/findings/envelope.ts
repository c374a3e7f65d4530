import { unique } from '../../base/lists.ts';
import { clip, escapeRegExp, listSome, plural } from '../../base/text.ts';
import { type Assessment, mayHaveWrittenUnseen } from '../judging/assess.ts';
import { commandsThatRan, mayDoWork } from '../judging/calls.ts';
import { pathsOf } from '../judging/signals.ts';
import { nothingSurvived } from '../judging/verdict.ts';
import { findSandboxFailure } from '../output/endings.ts';
import type { Facts } from '../output/facts.ts';
import type { Checks } from './checks.ts';

/** Findings that need only the agent's output and exit code. */
export const envelopeChecks: Checks = {
  'cut-off': ({ ending }) =>
    ending.state === 'cut-off' && { message: ending.reason ?? 'The output ends inside a turn.', proof: [ending] },

  'run-failed': ({ ending }) =>
    ending.state === 'failed' && { message: clip(ending.reason ?? 'The run failed.', 500), proof: [ending] },

  'contradictory-status': ({ ending, exit: { code, signal } }) => {
    if (ending.state === 'failed' && code === 0) return { message: 'The run failed, yet exited 0.', proof: [ending] };
    if (ending.state !== 'completed' || !(code || signal)) return false;
    return { message: `The output says that it completed, yet it ended with ${signal ?? code}.`, proof: [ending] };
  },

  'ending-unknown': ({ ending, exit, tree }) =>
    ending.state === 'unknown' &&
    exit.code === null &&
    tree !== null && { message: 'With no closing event and no exit code, we cannot tell whether the run finished.' },

  'doubtful-session': ({ doubtfulSessions = [] }) =>
    doubtfulSessions.length > 0 && {
      message: `The output names no session, and those in this workspace cannot be told from someone else's: ${listSome(doubtfulSessions)}`,
    },

  // Some builds show the sandbox's error to the model alone, which then quotes it.
  'sandbox-failed': ({ facts: { message: final, flaws }, survived }) => {
    const message =
      !survived && !flaws.some(({ id }) => id === 'sandbox-failed') && findSandboxFailure(final?.text ?? '');
    return final && message ? { message: `${message} (quoted in the final message)`, proof: [final] } : false;
  },

  'action-refused': ({ facts: { refusals }, writes, workspace }) =>
    refusals.length > 0 && {
      message: listSome(unique(refusals.map((refusal) => describeRefusal(refusal, workspace?.root))), 3),
      paths: pathsOf(writes.filter(({ outcome }) => outcome === 'refused')),
      proof: refusals,
    },

  'hidden-refusal': ({ facts, session }) => {
    const proof = facts.refusals.filter((refusal) => session?.refusals.includes(refusal));
    const subjects = listSome(unique(proof.map(({ subject, reason }) => clip(subject ?? reason, 100))), 3);
    const message = `The output hid ${plural(proof.length, 'refusal')} that the session file has: ${subjects}`;
    return proof.length > 0 && { message, proof };
  },

  'ambiguous-refusal': ({ facts }) => {
    const proof = facts.refusals.filter(({ ambiguous }) => ambiguous);
    return proof.length > 0 && { message: 'This build reports an OS error in the same way as a refusal.', proof };
  },

  'write-failed': ({ writes }) => {
    const landed = new Set(pathsOf(writes.filter(({ outcome }) => outcome === 'landed')));
    const proof = writes.filter(({ outcome, path }) => outcome === 'failed' && !landed.has(path ?? ''));
    const paths = pathsOf(proof);
    return proof.length > 0 && { message: `A write failed${paths[0] ? `: ${listSome(paths)}` : '.'}`, paths, proof };
  },

  'blocked-path': ({ blocked, survived }) => {
    const paths = pathsOf(blocked);
    const isPartial = blocked.some(({ outcome }) => outcome === 'partial');
    const cause = isPartial ? 'A patch failed part-way' : 'A write was refused';
    const rest =
      paths.length > 0
        ? `these are not known to have changed: ${listSome(paths)}`
        : 'nothing shows that it was made in another way.';
    const message = `${cause}, and ${rest}`;
    return blocked.length > 0 && (survived || isPartial) && { message, paths, proof: blocked };
  },

  'outside-workspace': ({ writes }) => {
    const proof = writes.filter(({ outside }) => outside);
    const paths = pathsOf(proof);
    const verb = proof.some(({ outcome }) => outcome === 'landed') ? 'wrote' : 'tried to write';
    return paths.length > 0 && { message: `It ${verb} outside the workspace: ${listSome(paths)}`, paths, proof };
  },

  'silent-success': (run) =>
    run.exit.code === 0 && isKnownEmpty(run) && { message: 'It exited 0, and nothing survived.' },

  'unbacked-claim': (run) => {
    const { stance, phrase, evidence } = run.signals.prose;
    const message = `The final message claims success ("${phrase}"), and nothing survived.`;
    return stance === 'claims-success' && isKnownEmpty(run) && { message, proof: [{ evidence: evidence[0] }] };
  },

  'shell-ran': ({ facts, tree }) => {
    const ran = tree ? [] : commandsThatRan(facts);
    // One command is proof enough, and parsing every command of a long session is slow.
    const first = ran.find(mayDoWork);
    const message = `${plural(ran.length, 'shell command')} ran. The signals do not show what a command writes.`;
    return first !== undefined && { message, proof: [first] };
  },

  'opaque-tool': ({ facts: { opaqueCalls }, tree }) =>
    !tree &&
    opaqueCalls.length > 0 && {
      message: `These ran, and may have written unseen: ${listSome(unique(opaqueCalls.map(({ name }) => name)))}`,
      proof: opaqueCalls,
    },
};

// A review is meant to leave nothing.
const isKnownEmpty = (run: Assessment) =>
  !run.isReview && nothingSurvived(run) && (run.tree !== null || !mayHaveWrittenUnseen(run.facts));

/** Leads with the command or path, unless the reason already names the command or path. */
function describeRefusal({ reason, subject = '' }: Facts['refusals'][number], root: string | undefined) {
  const shorten = (text: string, length: number) => clip(root ? text.replaceAll(`${root}/`, '') : text, length);
  const why = shorten(reason, 200);
  const what = shorten(subject, 100);
  return new RegExp(`(?<!\\w)${escapeRegExp(what)}(?!\\w)`).test(why) || !what
    ? why
    : `${what} (${why.replace(/\.$/, '')})`;
}
