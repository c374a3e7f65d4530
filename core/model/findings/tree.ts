import { unique } from '../../base/lists.ts';
import { shellWord } from '../../base/shell.ts';
import { listSome } from '../../base/text.ts';
import { type Assessment, altersTests } from '../judging/assess.ts';
import { commandsThatRan } from '../judging/calls.ts';
import { pathsOf } from '../judging/signals.ts';
import { nothingSurvived } from '../judging/verdict.ts';
import { isNamedBy } from '../judging/work.ts';
import { describeExit, describePlace, succeeded } from '../schemas/observed.ts';
import type { Checks } from './checks.ts';

/** Findings that come from holding the run against the tree and the user's checks. */
export const treeChecks: Checks = {
  'check-failed': ({ checks }) => {
    const failed = checks.filter(({ exit }) => !succeeded(exit));
    const described = failed.map(({ command, exit }) => `${command} (${describeExit(exit)})`);
    return failed.length > 0 && { message: `A check failed: ${listSome(described)}` };
  },

  'check-rewritten': ({ invalidatesChecks, checkScripts = [] }) => {
    const paths = pathsOf(invalidatesChecks.filter(({ branch }) => !branch));
    const isScript = paths.some((path) => checkScripts.includes(path));
    const found = about(
      paths,
      isScript ? 'The run changed what a check runs' : 'The run changed only the tests or their settings',
    );
    return found && { ...found, advice: `Review that change. If the task asks for it, add ${expecting(paths)}` };
  },

  'check-elsewhere': ({ invalidatesChecks }) =>
    about(
      pathsOf(invalidatesChecks.filter(({ branch }) => branch)),
      'The checks ran without this work, which is on another branch',
    ),

  'tests-edited': (run) => {
    const edits = run.work.accounted.filter(altersTests);
    const unasked = edits.filter(
      (change) => !isNamedBy(change, run.expect, run) && !run.invalidatesChecks.includes(change),
    );
    return about(pathsOf(unasked), 'Existing tests or their settings were changed');
  },

  'expect-unmet': ({ unmet }) => unmet.length > 0 && { message: `No work matches --expect ${listSome(unmet)}` },

  'forbidden-change': ({ forbidden }) => about(pathsOf(forbidden), 'Changed in spite of --forbid'),

  'conflicts-left': (run) => !nothingSurvived(run) && about(run.conflicts, 'The run left conflicts unmerged'),

  'side-effect': (run) =>
    !run.isReview &&
    gotNothingThrough(run) &&
    about(pathsOf(run.work.unexplained), 'Nothing that the agent tried got through, so this is a side effect'),

  'unexplained-change': (run) => {
    const paths = pathsOf(run.work.unexplained);
    const found = !run.isReview && !gotNothingThrough(run) && about(paths, 'Nothing in the output accounts for');
    if (!found || run.survived) return found;
    const flag = run.work.flagsToShowCalls ? `, or run ${run.work.flagsToShowCalls}, so that its calls show` : '';
    return {
      ...found,
      advice: `If that is the work, add ${expecting(paths)}${flag}. If it is not, the agent did none.`,
    };
  },

  'ignored-write': ({ work, writes, survived }) => {
    const landed = pathsOf(writes.filter(({ outcome }) => outcome === 'landed'));
    const paths = pathsOf(work.setAside.filter(({ aside, path }) => aside === 'ignored' && landed.includes(path)));
    const found = !survived && about(paths, 'The agent wrote only to ignored files');
    return found && { ...found, advice: `If that is the work, add ${expecting(paths)}` };
  },

  'work-elsewhere': ({ work }) => {
    const changes = work.accounted.filter(({ branch, worktree }) => branch ?? worktree);
    const places = unique(changes.map(describePlace));
    return about(pathsOf(changes), `This work is not in the tree, but ${places.join(' and ')}`);
  },

  'unreported-change': (run) => {
    const reported = new Set(run.signals.landed.paths);
    const paths = pathsOf(run.work.accounted).filter((path) => !reported.has(path));
    // A format with no field for writes, or for their paths, cannot be said to have left a write out.
    const { answer } = run.signals.landed;
    const hasField = run.facts.format !== null && answer !== 'absent' && (answer !== 'yes' || reported.size > 0);
    const why = commandsThatRan(run.facts).length > 0 ? ' (shell commands ran)' : '';
    return hasField && about(paths, `In the tree but not in the output${why}`);
  },

  'phantom-change': ({ tree, signals }) => {
    const real = new Set(pathsOf(tree?.changes.filter(({ aside }) => aside !== 'git') ?? []));
    const paths = signals.survived.paths.filter((path) => !real.has(path));
    return tree !== null && about(paths, 'In the output but not in the tree');
  },

  'unreadable-path': ({ tree }) => about(pathsOf(tree?.unreadable ?? []), 'Could not be read, so not compared'),

  'diverted-output': ({ diverted = {} }) => {
    const places = Object.entries(diverted).map(([stream, path]) => `${stream} from ${path}`);
    return places.length > 0 && { message: `The output went to a file, and was read there: ${places.join(', ')}` };
  },

  'head-moved': ({ tree }) => {
    const [before, after] = [tree?.head.before, tree?.head.after].map((commit) => commit?.slice(0, 10) ?? 'no commit');
    return before !== after && { message: `HEAD moved from ${before} to ${after}.` };
  },
};

const about = (paths: string[], lead: string) => paths.length > 0 && { message: `${lead}: ${listSome(paths)}`, paths };

const expecting = (paths: string[]) =>
  paths
    .slice(0, 3)
    .map((path) => `--expect ${shellWord(path)}`)
    .join(' ');

const gotNothingThrough = ({ survived, facts, writes }: Assessment) =>
  !survived && (facts.refusals.length > 0 || writes.length > 0) && writes.every(({ outcome }) => outcome !== 'landed');
