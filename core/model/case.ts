import { balance } from './balance.ts';
import type { Ending, Facts } from './facts.ts';
import { matchGlobs, type PlacedWrite, placeWrites } from './globs.ts';
import { type Change, type Exit, type Observed, succeeded } from './observed.ts';
import { deriveSignals, isInside, pathsOf, type SignalFields, type Signals } from './signals.ts';

/** Everything known of one run, laid out for the verdict and the findings. */
export interface Case extends Observed, Shortfalls {
  facts: Facts;
  ending: Ending;
  signals: Signals;
  writes: PlacedWrite[];
  /** The tree's changes that count as work; null without a tree. */
  work: Change[] | null;
  /** By the tree where there is one, and by the envelope otherwise. */
  survived: boolean;
}

interface Shortfalls {
  unmet: string[];
  forbidden: Change[];
  /** Refused or half-applied writes to workspace paths that never changed. */
  stranded: PlacedWrite[];
  /** The agent got nothing through, so whatever changed is not its work. */
  onlySideEffects: boolean;
}

export function buildCase(facts: Facts, fields: SignalFields | null, observed: Observed): Case {
  const claimedRoot = facts.workspace ? { root: facts.workspace, cwd: facts.workspace, realPaths: {} } : null;
  const workspace = observed.workspace ?? claimedRoot;
  const writes = placeWrites(facts.writes, workspace);
  const signals = deriveSignals(facts, writes, fields);
  const work = selectWork(observed, writes);
  const known = {
    ...observed,
    workspace,
    facts,
    ending: settleEnding(facts.ending, observed.exit),
    signals,
    writes,
    work,
    survived: work ? work.length > 0 : signals.survived.answer === 'yes',
  };
  return { ...known, ...checkGlobs(observed, work), ...checkBlockedWrites(known) };
}

export const checksPassed = ({ checks, unmet, forbidden }: Case): boolean =>
  checks.every(({ exit }) => succeeded(exit)) && unmet.length === 0 && forbidden.length === 0;

export const commandsThatRan = ({ commands }: Facts) => commands.filter(({ outcome }) => outcome !== 'refused');

export const mayHaveWrittenUnseen = (facts: Facts): boolean =>
  commandsThatRan(facts).length > 0 || facts.opaqueCalls.length > 0;

function settleEnding(said: Ending, { code, signal, stoppedBy }: Exit): Ending {
  if (stoppedBy) return { state: 'cut-off', reason: stopReasons[stoppedBy] };
  if (said.state === 'completed' || said.state === 'failed') return said;
  if (signal) return { state: 'cut-off', reason: `It was ended by ${signal}.` };
  if (code && said.state === 'unknown') return { state: 'failed', reason: said.reason ?? `It exited with ${code}.` };
  return said.state === 'unknown' ? { state: 'unknown' } : said;
}

const stopReasons = {
  timeout: 'It ran past its time limit.',
  interrupt: 'It was interrupted.',
  crash: 'Its record was never finished.',
};

const isNamedBy = (globs: string[], { namedBy = [] }: Change) => namedBy.some((glob) => globs.includes(glob));

function selectWork({ tree, expect }: Observed, writes: PlacedWrite[]) {
  // Ignored files are compared by stat, so only the envelope can tell that an edit to one was undone.
  const written = new Set(pathsOf(balance(writes.filter(({ outcome }) => outcome === 'landed'))));
  const isWork = (change: Change) =>
    !change.aside || isNamedBy(expect, change) || (change.aside === 'ignored' && written.has(change.path));
  return tree?.changes.filter(isWork) ?? null;
}

function checkGlobs({ tree, workspace, expect, forbid }: Observed, work: Change[] | null) {
  if (!tree || !workspace || !work) return { unmet: [], forbidden: [] };
  const isForbidden = matchGlobs(forbid, workspace, { anyDepth: true });
  const counted = new Set(work);
  return {
    unmet: expect.filter((glob) => !pathsOf(work).some(matchGlobs([glob], workspace))),
    forbidden: tree.changes.filter((change) =>
      counted.has(change) ? isForbidden(change.path) : isNamedBy(forbid, change),
    ),
  };
}

function checkBlockedWrites({ facts, writes, signals, tree }: Omit<Case, keyof Shortfalls>) {
  const inside = writes.filter(isInside);
  const changed = new Set(tree ? pathsOf(tree.changes) : []);
  const landed = new Set(signals.landed.paths);
  const neverChanged = ({ path }: PlacedWrite) => path !== null && !changed.has(path) && !landed.has(path);
  const stranded = inside.filter((write) => ['refused', 'partial'].includes(write.outcome) && neverChanged(write));

  const allBlocked =
    inside.length > 0
      ? inside.every(({ outcome, path }) => ['refused', 'failed'].includes(outcome) && !changed.has(path ?? ''))
      : facts.refusals.length > 0 && !mayHaveWrittenUnseen(facts);
  return { stranded, onlySideEffects: allBlocked && signals.landed.answer !== 'absent' };
}
