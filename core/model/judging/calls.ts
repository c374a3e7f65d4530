import { posix } from 'node:path';
import picomatch from 'picomatch';
import { isWithin } from '../../base/paths.ts';
import type { Command, Facts } from '../output/facts.ts';
import type { CalledScript } from '../schemas/observed.ts';
import { canDoWork, type Effect, effectsOf, withoutLeadingVariable } from './commands/effects.ts';
import { isNamedLikeScratch } from './file-kinds.ts';
import { findMentions } from './mentions.ts';

/** A refused command that has an exit code did start, and may have written before the sandbox stopped it. */
export const commandsThatRan = ({ commands }: Pick<Facts, 'commands'>): Command[] =>
  commands.filter(({ outcome, exitCode }) => outcome !== 'refused' || exitCode !== null);

// A verdict and several findings ask about the same commands.
const knownEffects = new WeakMap<Command, Effect[]>();

export function effectsOfCall(call: Command): Effect[] {
  const effects = knownEffects.get(call) ?? effectsOf(call.command);
  knownEffects.set(call, effects);
  return effects;
}

/** Whether a command does more than read, test, build or install. */
export const mayDoWork = (call: Command): boolean => effectsOfCall(call).some(canDoWork);

/** The git commands that can throw away uncommitted changes. */
export const undoingGitCommands = ['stash', 'checkout', 'restore', 'reset', 'clean'];

export const undoesWithGit = (line: string): boolean =>
  effectsOf(line).some(({ git = '' }) => undoingGitCommands.includes(git));

/** What a run's commands and unknown tools can account for. */
export interface Calls {
  /** A call ran that may write any file, such as a formatter, a script or a subagent. */
  mayWriteAnything: boolean;
  /** A command writes or removes this path by name, as `sed -i` and `>` do. */
  writes(path: string): boolean;
  /** A command removes this path by name, or a folder above it that the run did not fill again. */
  removes(path: string): boolean;
  /** A call writes this path by name, or may write anything and mentions the path. */
  names(path: string): boolean;
  /** The output of a test, build or install was sent to this path. */
  isRoutineOutput(path: string): boolean;
  /** A report such as that of `git diff` or `ls` was sent to this path, which is named like a scratch file. */
  isReport(path: string): boolean;
  ranGit(...subcommands: string[]): boolean;
  /** A test for each path in the workspace that a command was to write, and was refused or failed to. */
  missedTargets: ((path: string) => boolean)[];
}

interface Surroundings {
  root: string;
  /** The changed paths that are still there. */
  present: string[];
  /** The gate's own command line, if there is no agent in it. */
  plainCommand: readonly string[];
  scripts: readonly CalledScript[];
}

export function readCalls(
  facts: Pick<Facts, 'commands' | 'opaqueCalls'>,
  { root, present, plainCommand, scripts }: Surroundings,
): Calls {
  const started = commandsThatRan(facts).map((call) => ({
    ...call,
    effects: scripts.length > 0 ? effectsOf(call.command, scripts) : effectsOfCall(call),
  }));
  const effects = started.flatMap((call) => call.effects);
  const working = effects.filter(canDoWork);
  const isOpenEnded = (call: { effects: Effect[] }) => call.effects.some(({ kind }) => kind === 'any');
  const inputs = facts.opaqueCalls.map(({ input = '' }) => input);
  // One command may write a script that another command runs, so the paths that either command mentions count.
  const mentioning = inputs.length > 0 || started.some(isOpenEnded) ? started : [];
  const lines = mentioning.filter((call) => call.effects.some(canDoWork)).map(({ command }) => command);
  const mentions = findMentions([...lines, ...inputs, ...plainCommand]);

  const matchers = (targets: string[]) => targets.map((target) => matchTarget(target, root));
  const written = matchers(working.flatMap(({ writes }) => writes));
  const removed = matchers(working.flatMap(({ removes }) => removes)).filter((matches) => !present.some(matches));
  const outputs = matchers(effects.flatMap(({ kind, writes }) => (kind === 'routine' ? writes : [])));
  const reports = matchers(effects.flatMap(({ isReport, writes }) => (isReport ? writes : [])));
  const missed = facts.commands.filter(wasStopped).flatMap(effectsOfCall);
  const isInWorkspace = (target: string) =>
    isWithin(target, root) || !(scratchFolder.test(target) || target[0] === '/');
  const removes = (path: string) => removed.some((matches) => matches(path));
  const writes = (path: string) => removes(path) || written.some((matches) => matches(path));
  const namesGit = (subcommand: string) => (text: string) => text.includes('git') && text.includes(subcommand);
  return {
    // A command that a sandbox stopped accounts only for what it names.
    mayWriteAnything: inputs.length > 0 || started.some((call) => call.outcome !== 'refused' && isOpenEnded(call)),
    writes,
    removes,
    names: (path) => writes(path) || mentions(path),
    isRoutineOutput: (path) => outputs.some((matches) => matches(path)),
    isReport: (path) => isNamedLikeScratch(path) && reports.some((matches) => matches(path)),
    missedTargets: matchers(
      missed.flatMap((effect) => (effect.kind === 'named' ? effect.writes : [])).filter(isInWorkspace),
    ),
    ranGit: (...subcommands) =>
      effects.some(({ git = '' }) => subcommands.includes(git)) ||
      subcommands.some((subcommand) => [...inputs, plainCommand.join(' ')].some(namesGit(subcommand))),
  };
}

/** In a line of several commands that failed, we cannot tell which one did. */
const wasStopped = (call: Command) =>
  call.outcome === 'refused' || (call.outcome === 'failed' && effectsOfCall(call).length === 1);

const scratchFolder = /^(?:\/private|\/var)?\/tmp\/|^~|^\$\{?(?:TMPDIR|RUNNER_TEMP|HOME)\b/;

/**
 * Makes a test of whether a path in the workspace is a command's operand, or lies in it. We do not follow `cd`, and a
 * container has its own name for the workspace, so only the ends of the two paths need to agree.
 */
function matchTarget(target: string, root: string): (path: string) => boolean {
  const isInRoot = root !== '' && isWithin(target, root);
  if (!isInRoot && scratchFolder.test(target)) return () => false;
  if (!isInRoot && target.startsWith('/')) return (path) => target.endsWith(`/${path}`);
  const relative = isInRoot ? posix.relative(root, target) : withoutLeadingVariable(target);
  const name = posix.normalize(relative).replace(/^(?:\.\.\/)+|\/$/g, '');
  if (name === '.') return () => target !== '';
  const isGlob = /[*?[{]/.test(name) && name.length < 1000;
  const matchesGlob = isGlob ? picomatch([`**/${name}`, `**/${name}/**`], { dot: true }) : undefined;
  return (path) => `/${path}/`.includes(`/${name}/`) || Boolean(matchesGlob?.(path));
}
