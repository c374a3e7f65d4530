import { extname } from 'node:path';
import type { Facts } from '../output/facts.ts';
import type { Change, Observed } from '../schemas/observed.ts';
import { isBuildFolder, isByProduct, matchAnywhere } from './file-kinds.ts';
import { matchGlobs, type PlacedWrite } from './globs.ts';
import { findMentions } from './mentions.ts';
import { onlyReads } from './only-reads.ts';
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

/** The tree says what changed, and the output says whose change it can be. docs/model.md has this rule as a table. */
export function accountFor(
  changes: Change[],
  observed: Observed,
  facts: Facts,
  writes: PlacedWrite[],
  context: Context,
): Work {
  const landed = writes.filter((write) => isInside(write) && !['refused', 'failed'].includes(write.outcome));
  const edited = new Set(pathsOf(landed));
  // With no change to account for, the many commands of a long log need not be looked at.
  const commands = changes.length > 0 ? facts.commands.filter(({ command }) => !onlyReads(command)) : [];
  const calls = [
    ...commandsThatRan({ commands }).map(({ command }) => command),
    ...facts.opaqueCalls.map(({ input = '' }) => input),
  ];
  const hidesCalls = facts.hidesCalls || facts.format === null;
  const ranFreely = facts.opaqueCalls.length > 0 || commands.some(({ outcome }) => outcome !== 'refused');
  const couldWrite = ranFreely || hidesCalls || landed.some(({ path }) => path === null);
  const callNames = findMentions([...calls, ...(context.plainCommand ?? [])]);
  const message = facts.message?.text ?? '';
  // In prose, a plain word such as "notes" is seldom the name of a file.
  const messageNames = findMentions([message], (name) => !/^[a-z]+$/.test(name));
  const ranGitToUndo = calls.some(undoesWithGit);
  // An agent keeps its files in the folder where it starts, which may be any.
  const isHousekeeping = matchAnywhere(context.housekeeping ?? []);

  // An edit tool may report a move as an update of the old path, and leave the new one out.
  const updated = new Set(pathsOf(landed.filter(({ kind }) => kind === 'update')));
  const moved = pathsOf(changes.filter(({ path, kind }) => kind === 'delete' && updated.has(path)));
  const isMoveTarget = ({ path, kind }: Change) =>
    kind === 'add' && moved.some((old) => extname(old) === extname(path));

  const isAccounted = (change: Change) => {
    const { path, kind, newFolder, gitCommand } = change;
    if (change.restored && ranGitToUndo) return false;
    if (context.isScripted && (!isHousekeeping(path) || callNames(path))) return true;
    if (edited.has(path) || isNamedBy(change, observed.expect, observed)) return true;
    if (isByProduct(path) || isHousekeeping(path) || change.modeOnly || change.redirected) return false;
    if (isMoveTarget(change)) return true;
    if (gitCommand) return callNames(gitCommand) || (hidesCalls && message.toLowerCase().includes(gitCommand));
    // A command that a sandbox stopped accounts only for what it names.
    if (!couldWrite || change.restored || change.midMerge || change.emptyDotfile) return callNames(path);
    if (kind !== 'add' || callNames(path) || messageNames(path)) return true;
    return newFolder !== undefined && !isBuildFolder(newFolder) && callNames(newFolder);
  };

  const work: Work = {
    accounted: [],
    unexplained: [],
    setAside: [],
    callNames,
    flagsToShowCalls: hidesCalls ? context.flagsToShowCalls : undefined,
  };
  for (const change of changes) {
    const isAside = change.aside && (change.aside === 'git' || !isNamedBy(change, observed.expect, observed));
    if (isAside) work.setAside.push(change);
    else if (isAccounted(change)) work.accounted.push(change);
    else if (change.restored) work.setAside.push({ ...change, aside: 'git' });
    else work.unexplained.push(change);
  }
  return work;
}

export const undoesWithGit = (call: string): boolean =>
  /\bgit\b/.test(call) && /\b(?:stash|checkout|restore|reset|clean)\b/.test(call);

/** A refused command that has an exit code did start, and may have written before the sandbox stopped it. */
export const commandsThatRan = ({ commands }: Pick<Facts, 'commands'>) =>
  commands.filter(({ outcome, exitCode }) => outcome !== 'refused' || exitCode !== null);

/** Globs are matched when the run ends, before any path is masked. Older records note only the matches of changes that are set aside. */
export function isNamedBy(
  { path, aside, namedBy }: Change,
  globs: string[],
  { workspace }: Observed,
  options = {},
): boolean {
  if (globs.length === 0 || namedBy || aside || !workspace) return globs.some((glob) => namedBy?.includes(glob));
  return matchGlobs(globs, workspace, options)(path);
}
