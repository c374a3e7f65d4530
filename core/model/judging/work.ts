import { extname } from 'node:path';
import { shellLine } from '../../base/shell.ts';
import type { Facts } from '../output/facts.ts';
import { type Change, type Observed, succeeded } from '../schemas/observed.ts';
import { type Calls, readCalls, undoingGitCommands } from './calls.ts';
import { canDoWork, effectsOf } from './commands/effects.ts';
import { isBackup, isBuildFolder, isByProduct, matchAnywhere } from './file-kinds.ts';
import { matchGlobs, type PlacedWrite } from './globs.ts';
import { findMentions } from './mentions.ts';
import { isInside, pathsOf } from './signals.ts';

/** What is known of the run's command, besides its output. */
export interface Context {
  /** The command line, if there is no agent in it. */
  plainCommand?: readonly string[] | undefined;
  /** Globs for the files that the agent changes by itself. */
  housekeeping?: readonly string[];
  /** The agent's command with the flags that make it list its calls. */
  flagsToShowCalls?: string | undefined;
  /** The model was our script, which accounts for every change but the agent's own housekeeping. */
  isScripted?: boolean;
}

export interface Work {
  /** The changes that the run accounts for. */
  accounted: Change[];
  /** The changes that could be work, but that nothing accounts for. */
  unexplained: Change[];
  /** The changes that are no work, whoever made them. */
  setAside: Change[];
  /** Whether a call that can write names a path. */
  callNames(path: string): boolean;
  /** Where the output does not list the calls: how to run the agent so that it does, if we know. */
  flagsToShowCalls: string | undefined;
}

/** What the run's output shows about the agent's actions. */
interface Conduct {
  calls: Calls;
  /** A call may have written any file, or the output does not list the calls. */
  mayWriteAnything: boolean;
  /** The agent was kept from writing, and never tried to write this path. */
  isBesideSetback(path: string): boolean;
  isEdited(change: Change): boolean;
  isHousekeeping(path: string): boolean;
  messageNames(path: string): boolean;
  /** Where the output does not list the calls, the final message may tell of a git command. */
  tellsOfGit(subcommand: string): boolean;
}

type Test = (change: Change, run: Conduct) => boolean | undefined;

const always: Test = () => true;
const never: Test = () => false;

/**
 * Where a change can come from, and the proof that makes it the run's work. A change has the first origin that fits.
 * docs/model.md mirrors this table, row for row.
 */
const origins: Record<string, { fits: Test; proof: Test }> = {
  'unnamed branch': {
    fits: ({ untraced }) => untraced,
    proof: (_change, { calls }) => calls.ranGit('worktree') && calls.ranGit('commit'),
  },
  'new backup': { fits: ({ path, kind }) => kind === 'add' && isBackup(path), proof: never },
  'edit tool': { fits: (change, run) => run.isEdited(change), proof: always },
  'wrapper or hook': { fits: ({ redirected }) => redirected, proof: ({ path }, { calls }) => calls.writes(path) },
  "agent's own file": { fits: ({ path }, run) => run.isHousekeeping(path), proof: never },
  'mode change': { fits: ({ modeOnly }) => modeOnly, proof: never },
  'git command': {
    fits: ({ gitCommand }) => gitCommand !== undefined,
    proof: ({ gitCommand = '' }, run) => run.calls.ranGit(gitCommand) || run.tellsOfGit(gitCommand),
  },
  'own commit': { fits: ({ committed }, { calls }) => committed && calls.ranGit('commit'), proof: always },
  'by-product': {
    fits: ({ path, kind }, { calls }) =>
      isByProduct(path) || calls.isRoutineOutput(path) || (kind === 'add' && calls.isReport(path)),
    proof: ({ path, kind }, { calls }) => kind === 'delete' && calls.removes(path),
  },
  'left by git or a sandbox': {
    fits: ({ restored, midMerge, emptyDotfile }) => restored || midMerge || emptyDotfile,
    proof: ({ path }, { calls }) => calls.names(path),
  },
  'existing file': {
    fits: ({ kind }) => kind !== 'add',
    proof: ({ path }, run) => (run.mayWriteAnything && !run.isBesideSetback(path)) || run.calls.names(path),
  },
  'new file': {
    fits: always,
    proof: ({ path, newFolder }, { calls, mayWriteAnything, messageNames }) =>
      calls.names(path) ||
      (mayWriteAnything &&
        (messageNames(path) || (newFolder !== undefined && !isBuildFolder(newFolder) && calls.names(newFolder)))),
  },
};

/** The tree says what changed, and the output says whose change it can be. */
export function accountFor(
  changes: Change[],
  observed: Observed,
  facts: Facts,
  writes: PlacedWrite[],
  context: Context,
): Work {
  const hidesCalls = (facts.hidesCalls || facts.format === null) && !isKnownToDoNoWork(context.plainCommand, observed);
  // With no change to account for, the many commands of a long log need not be looked at.
  const calls = readCalls(changes.length > 0 ? facts : { commands: [], opaqueCalls: [] }, {
    root: observed.workspace?.root ?? '',
    present: pathsOf(changes.filter(({ kind }) => kind !== 'delete')),
    plainCommand: hidesCalls ? (context.plainCommand ?? []) : [],
    scripts: observed.calledScripts ?? [],
  });
  const landed = writes.filter((write) => isInside(write) && !['refused', 'failed'].includes(write.outcome));
  const message = facts.message?.text ?? '';
  const run: Conduct = {
    calls,
    mayWriteAnything: calls.mayWriteAnything || hidesCalls || landed.some(({ path }) => path === null),
    isBesideSetback: landed.length === 0 && !hidesCalls ? matchBesideSetback(writes, calls, observed) : () => false,
    isEdited: matchEdits(landed, changes),
    // An agent keeps its files in the folder where it starts, which may be any.
    isHousekeeping: matchAnywhere(context.housekeeping ?? []),
    // In prose, a plain word such as "notes" is seldom the name of a file.
    messageNames: findMentions([message], (name) => !/^[a-z]+$/.test(name)),
    tellsOfGit: (subcommand) => hidesCalls && message.toLowerCase().includes(subcommand),
  };
  const isExpected = (change: Change) => isNamedBy(change, observed.expect, observed);
  const isScripted = ({ path }: Change) => context.isScripted && (!run.isHousekeeping(path) || calls.names(path));
  const isProven: Test = (change) =>
    Object.values(origins)
      .find(({ fits }) => fits(change, run))
      ?.proof(change, run);

  const work: Work = {
    accounted: [],
    unexplained: [],
    setAside: [],
    callNames: calls.names,
    flagsToShowCalls: hidesCalls ? context.flagsToShowCalls : undefined,
  };
  for (const change of changes) {
    const aside = whyNoWork(change, run, isExpected(change));
    if (aside) work.setAside.push({ ...change, aside });
    else if (isExpected(change) || isScripted(change) || isProven(change, run)) work.accounted.push(change);
    else if (change.restored) work.setAside.push({ ...change, aside: 'git' });
    // If the run's calls could make no commit, the commit is known to be another job's.
    else if (!change.untraced || run.mayWriteAnything) work.unexplained.push(change);
  }
  return work;
}

/** Why a change is no work, whatever proof there is for it. */
function whyNoWork(change: Change, { calls, isEdited }: Conduct, isExpected: boolean): Change['aside'] {
  const { path, aside, restored, committed } = change;
  if (aside === 'git' || (restored && calls.ranGit(...undoingGitCommands))) return 'git';
  if (aside === 'action') return isEdited(change) || calls.writes(path) ? undefined : aside;
  // Only `git add --force` puts an ignored file into a commit.
  return isExpected || (aside === 'ignored' && committed && calls.ranGit('commit')) ? undefined : aside;
}

/** A gate around `npm test` has no agent whose calls could be hidden. */
const isKnownToDoNoWork = (command: readonly string[] = [], { calledScripts }: Observed) =>
  command.length > 0 && !effectsOf(shellLine(command), calledScripts).some(canDoWork);

/**
 * An agent whose every edit was refused or failed has shown which files it meant to change. A script that it ran
 * accounts for no other file, unless the checks show that the task is done.
 */
function matchBesideSetback(writes: PlacedWrite[], calls: Calls, { checks }: Observed): (path: string) => boolean {
  const tried = pathsOf(writes.filter(isInside));
  const hasSetback = tried.length + calls.missedTargets.length > 0 && !areProofOfWork(checks);
  return (path) => hasSetback && !tried.includes(path) && !calls.missedTargets.some((matches) => matches(path));
}

/** Checks that pass show that the task is done, unless they passed before the run too. */
export const areProofOfWork = (checks: Observed['checks']): boolean =>
  checks.every(({ exit }) => succeeded(exit)) && checks.some(({ passedBefore }) => !passedBefore);

/** Makes a test of whether an edit tool made a change. */
function matchEdits(landed: PlacedWrite[], changes: Change[]): (change: Change) => boolean {
  const edited = new Set(pathsOf(landed));
  // An edit tool may report a move as an update of the old path, and leave the new one out.
  const updated = new Set(pathsOf(landed.filter(({ kind }) => kind === 'update')));
  const moved = pathsOf(changes.filter(({ path, kind }) => kind === 'delete' && updated.has(path)));
  const isMoveTarget = ({ path, kind, redirected }: Change) =>
    kind === 'add' && !redirected && !isByProduct(path) && moved.some((old) => extname(old) === extname(path));
  return (change) => edited.has(change.path) || isMoveTarget(change);
}

/**
 * Globs are matched when the run ends, before any path is masked. Older records note the matches only for changes
 * that are set aside.
 */
export function isNamedBy(
  { path, aside, namedBy }: Change,
  globs: string[],
  { workspace }: Observed,
  options = {},
): boolean {
  if (globs.length === 0 || namedBy || aside || !workspace) return globs.some((glob) => namedBy?.includes(glob));
  return matchGlobs(globs, workspace, options)(path);
}
