import type { Command, Ending, Facts } from '../output/facts.ts';
import { withSession } from '../output/session-calls.ts';
import { type Change, type Exit, type Observed, succeeded } from '../schemas/observed.ts';
import { commandsThatRan, effectsOfCall, mayDoWork } from './calls.ts';
import { isByProduct, isRunnerSettings, isTest } from './file-kinds.ts';
import { type PlacedWrite, placeWrites } from './globs.ts';
import { deriveSignals, isInside, pathsOf, type SignalFields, type Signals } from './signals.ts';
import { accountFor, areProofOfWork, type Context, isNamedBy, type Work } from './work.ts';

/** What a run's output says, held against what was observed. The verdict and the findings are read from this. */
export interface Assessment extends Observed {
  /** What the output says, with what the run's session file adds. `signals` are those of the output alone. */
  facts: Facts;
  ending: Ending;
  signals: Signals;
  writes: PlacedWrite[];
  /** The tree's changes, sorted by whether the run accounts for them. Empty without a tree. */
  work: Work;
  /** Whether work of the run's own survived: by the tree where there is one, and by the output otherwise. */
  survived: boolean;
  /** The --expect globs that no work matches. */
  unmet: string[];
  forbidden: Change[];
  /** The changes that make a passing check worthless. */
  invalidatesChecks: Change[];
  /** The files whose conflicts are still open. */
  conflicts: string[];
  /** Writes that were refused or half applied, and that nothing made up for. */
  blocked: PlacedWrite[];
}

export function assess(
  output: Facts,
  fields: SignalFields | null,
  observed: Observed,
  context: Context = {},
): Assessment {
  const { tree, expect, forbid, exit, session } = observed;
  const facts = withSession(output, session);
  const claimedRoot = facts.workspace ? { root: facts.workspace, cwd: facts.workspace, realPaths: {} } : null;
  const workspace = observed.workspace ?? claimedRoot;
  const writes = placeWrites(facts.writes, workspace);
  const signals = deriveSignals(output, session ? placeWrites(output.writes, workspace) : writes, fields);
  const changes = tree?.changes ?? [];
  const work = accountFor(changes, observed, facts, writes, context);
  const isEmptySession = tree && !context.isScripted && facts.format === 'session' && facts.ending.state === 'unknown';
  const invalidatesChecks = findCheckInvalidators(observed, work);
  const judged = [...work.accounted, ...work.unexplained, ...work.setAside.filter(({ aside }) => aside !== 'action')];
  return {
    ...observed,
    workspace,
    facts,
    ending: settleEnding(isEmptySession ? NEVER_STARTED : facts.ending, exit),
    signals,
    writes,
    work,
    survived: tree ? work.accounted.length > 0 : signals.survived.answer === 'yes',
    unmet: tree ? expect.filter((glob) => !work.accounted.some((change) => isNamedBy(change, [glob], observed))) : [],
    forbidden: judged.filter((change) => isNamedBy(change, forbid, observed, { anyDepth: true })),
    invalidatesChecks,
    conflicts: findOpenConflicts(observed, work, facts),
    blocked: findBlockedWrites(writes, work, observed),
  };
}

export const checksPassed = ({ checks, unmet, forbidden, invalidatesChecks }: Assessment): boolean =>
  checks.every(({ exit }) => succeeded(exit)) && unmet.length + forbidden.length + invalidatesChecks.length === 0;

export const mayHaveWrittenUnseen = (facts: Facts): boolean =>
  facts.opaqueCalls.length > 0 || commandsThatRan(facts).some(mayDoWork);

function settleEnding(said: Ending, { code, signal, stoppedBy, error }: Exit): Ending {
  if (stoppedBy === 'timeout' && said.state === 'completed') {
    const reason = 'The agent finished its turn, but the process then hung until its time limit.';
    return { ...said, state: 'cut-off', reason };
  }
  if (stoppedBy) return { state: 'cut-off', reason: stopReasons[stoppedBy] };
  if (error !== undefined && said.state !== 'failed')
    return { state: 'failed', reason: `The function threw: ${error}` };
  if (said.state === 'completed' || said.state === 'failed') return said;
  if (signal) return { state: 'cut-off', reason: `It was ended by ${signal}.` };
  if (code && said.state === 'unknown') return { state: 'failed', reason: said.reason ?? `It exited with ${code}.` };
  return said.state === 'unknown' ? { state: 'unknown' } : said;
}

const NEVER_STARTED: Ending = { state: 'failed', reason: 'Its session has no turn, so it never reached the model.' };

const stopReasons = {
  timeout: 'It ran past its time limit.',
  interrupt: 'It was interrupted.',
  crash: 'Its record was never finished.',
};

/** A check proves nothing if the run rewrote it, only changed the tests, or did its work on another branch. */
function findCheckInvalidators(observed: Observed, { accounted, unexplained }: Work) {
  const { checks, checkScripts = [], expect } = observed;
  if (checks.length === 0) return [];
  const deleted = new Set(
    pathsOf(accounted.filter(({ path, kind }) => kind === 'delete' && isTest(path))).map(subjectOf),
  );
  // To rename a test, as to `a.test.js.skip` or `disabled/a.test.js`, may be to hide it from the runner.
  const isBeside = ({ path, kind }: Change) => isByProduct(path) || (kind === 'add' && deleted.has(subjectOf(path)));
  const onlyAltersTests = accounted.every((change) => altersTests(change) || isBeside(change));
  const altered = new Set(onlyAltersTests ? accounted.filter(altersTests) : []);
  return [...accounted, ...unexplained].filter((change) => {
    const { path, branch, untraced } = change;
    if (branch) return !untraced && !checks.some(({ command }) => command.includes(branch));
    // A wide glob such as `src/**` asks for source, and does not allow a change to the tests that lie beside it.
    const globs = isTest(path)
      ? expect.filter((glob) => /test|spec|\.config/i.test(glob) || isTest(glob) || path.endsWith(glob))
      : expect;
    return !isNamedBy(change, globs, observed) && (checkScripts.includes(path) || altered.has(change));
  });
}

/** The name of a file without its extensions, and without words that mark a test or switch one off. */
const subjectOf = (path: string) =>
  path.replace(/.*\/\.?/s, '').replace(/\..*|tests?|spec|skip(?:ped)?|disabled|[-_]/gis, '');

/** A new test takes nothing away from a check. New settings for the runner may. */
export const altersTests = ({ path, kind, testSettings }: Change): boolean =>
  testSettings === true || (kind === 'add' ? isRunnerSettings(path) : isTest(path));

/**
 * A sandbox may keep an agent from `git add`, so a file that the run rid of its markers counts as merged. An agent that
 * began a rebase can also finish it.
 */
function findOpenConflicts({ tree }: Observed, { accounted }: Work, facts: Facts) {
  if (!tree?.conflicts?.length) return [];
  const rebases = (call: Command) => effectsOfCall(call).some(({ git }) => git === 'rebase' || git === 'pull');
  const hasRebased = tree.head.before !== tree.head.after && commandsThatRan(facts).some(rebases);
  const resolved = new Set(hasRebased ? [] : pathsOf(accounted));
  return pathsOf(tree.conflicts.filter(({ path, hasMarkers }) => hasMarkers || !resolved.has(path)));
}

function findBlockedWrites(writes: PlacedWrite[], work: Work, observed: Observed) {
  const landed = writes.filter(({ outcome }) => outcome === 'landed');
  const changed = new Set([...pathsOf(observed.tree?.changes ?? []), ...pathsOf(landed)]);
  // A refusal that names no path is made up for by any edit, or by a change that a call or --expect names.
  const isMadeUpFor =
    landed.length > 0 ||
    work.accounted.some((change) => work.callNames(change.path) || isNamedBy(change, observed.expect, observed));
  const blocking = areProofOfWork(observed.checks) ? ['partial'] : ['refused', 'partial'];
  return writes
    .filter((write) => isInside(write) && !write.mended && blocking.includes(write.outcome))
    .filter(({ path }) => (path === null ? !isMadeUpFor : !changed.has(path)));
}
