import { groupsOf } from '../../../base/lists.ts';
import { clip, plural } from '../../../base/text.ts';
import type { TrialRun } from '../../../model/schemas/runs.ts';
import { anchor, type Block, type Cell, type Content, type Medium } from '../../formats/document.ts';
import { dim, facts, section } from '../pieces.ts';
import { armsOf, type NamedRun, nameRuns } from './arms.ts';
import { describeChecks, viewOutcomes, viewStanding } from './outcomes.ts';
import { viewCauses, viewDiffs, viewPatches, viewRuns } from './runs.ts';
import { viewSignals } from './signals.ts';

type Attempts = [NamedRun, ...NamedRun[]];

/** The outcome for each agent, then what its output said, then each run's work. */
export function viewComparison(given: TrialRun[], medium: Medium): Content {
  const all = nameRuns(given.map(withoutCopyPaths));
  const tasks = groupsOf(all, ({ taskName }) => taskName);
  const only = tasks.length === 1 && tasks[0];
  const arms = armsOf(all);
  const isBrief = medium === 'brief';
  const isTerminal = isBrief || medium === 'verbose';
  const viewTask = (attempts: Attempts): Content => {
    const [{ taskName, trial }] = attempts;
    const { task, prompt } = trial;
    return [
      only ? { heading: 'Runs', id: 'runs' } : { heading: titleOf(attempts), id: anchor('task', taskName) },
      !only && viewOutcomes(armsOf(attempts), medium),
      prompt.trim() !== task && { part: 'The prompt', blocks: { quote: prompt } },
      !only && !isTerminal && [section('The work', viewDiffs(attempts)), { heading: 'Runs', level: 3 }],
      viewRuns(attempts, medium),
    ];
  };
  return [
    { heading: only ? titleOf(only) : `Summary of ${plural(tasks.length, 'task')}`, level: 1 },
    viewStanding(arms),
    !isBrief && { heading: 'Outcome', id: 'outcome' },
    viewOutcomes(arms, medium),
    isBrief && facts({ Checks: describeChecks(all) }),
    !only && viewTasks(tasks, arms.length),
    { heading: 'What each output said, and whether it was true', id: 'signals' },
    viewSignals(arms, medium),
    viewCauses(all, medium),
    only && !isTerminal && section({ heading: 'The work', id: 'work' }, viewDiffs(only)),
    !isBrief && tasks.map(viewTask),
    isTerminal && viewPatches(all, medium),
    isBrief && dim("Each run's diff, commands and message: --verbose, or --report compare.html"),
  ];
}

const titleOf = ([{ taskName }]: Attempts) => `Task: ${clip(taskName, 200)}`;

function viewTasks(tasks: Attempts[], armCount: number): Block {
  const rows = tasks.map((attempts): Cell[] => {
    const [{ taskName }] = attempts;
    const arms = armsOf(attempts);
    const failed = arms.filter(({ runs, passed }) => passed < runs.length);
    const text = failed.map(({ label, runs, passed }) => `${label}: ${passed} of ${runs.length} passed`).join('\n');
    const isWhole = arms.length === armCount;
    return [
      { text: clip(taskName, 60), link: `#${anchor('task', taskName)}` },
      text ? { text, tone: 'bad' } : { text: `every run passed${isWhole ? '' : ', of those made'}`, tone: 'good' },
    ];
  });
  return { head: ['Task', 'Result'], rows };
}

/** The copy in which a run worked is gone, so paths in it are given from the top of the repository. */
function withoutCopyPaths(run: TrialRun): TrialRun {
  const { root } = run.trial;
  if (!root) return run;
  return JSON.parse(JSON.stringify(run), (_key, value) =>
    typeof value === 'string'
      ? value.replaceAll(`file://${root}`, root).replaceAll(`${root}/`, '').replaceAll(root, '.')
      : value,
  );
}
