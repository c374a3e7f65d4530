import { listSome } from '../../base/text.ts';
import { type Case, commandsThatRan } from '../case.ts';
import { type Exit, succeeded } from '../observed.ts';
import { pathsOf } from '../signals.ts';
import type { Checks } from './index.ts';

/** Findings that come from holding the run against the tree and the user's checks. */
export const treeChecks: Checks = {
  'check-failed': ({ checks }) => {
    const failed = checks.filter(({ exit }) => !succeeded(exit));
    const described = failed.map(({ command, exit }) => `${command} (${describeExit(exit)})`);
    return failed.length > 0 && { message: `A check failed: ${listSome(described)}` };
  },

  'expect-unmet': ({ unmet }) => unmet.length > 0 && { message: `No work matches --expect ${listSome(unmet)}` },

  'forbidden-change': ({ forbidden }) => about(pathsOf(forbidden), 'Changed in spite of --forbid'),

  'side-effect': ({ onlySideEffects, work }) =>
    onlySideEffects && about(pathsOf(work ?? []), 'Nothing that the agent tried got through, so this is a side effect'),

  'unreported-change': (run) => {
    const reported = new Set(run.signals.landed.paths);
    const paths = pathsOf(run.work ?? []).filter((path) => !reported.has(path));
    return run.facts.format !== null && about(paths, `In the tree but not in the output${whyUnreported(run)}`);
  },

  'phantom-change': ({ tree, signals }) => {
    const real = new Set(pathsOf(tree?.changes ?? []));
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

export function describeExit({ code, signal, stoppedBy }: Exit): string {
  if (stoppedBy === 'timeout') return 'timed out';
  if (stoppedBy) return 'interrupted';
  return signal ?? (code === null ? 'exit code not known' : `exit ${code}`);
}

const about = (paths: string[], lead: string) => paths.length > 0 && { message: `${lead}: ${listSome(paths)}`, paths };

function whyUnreported({ signals, facts }: Case) {
  if (signals.landed.answer === 'yes' && signals.landed.paths.length === 0) return ' (it names no paths)';
  if (signals.landed.answer === 'absent') return ' (it has no field for writes)';
  return commandsThatRan(facts).length > 0 ? ' (shell commands ran)' : '';
}
