import { groupBy } from '../../../base/lists.ts';
import { clip, plural } from '../../../base/text.ts';
import type { TrialRun } from '../../../model/schemas/runs.ts';
import { anchor, type Block, type Medium } from '../../formats/document.ts';
import { armsOf, type NamedRun, nameRuns } from './arms.ts';
import { describeChecks, viewOutcomes, viewStanding } from './outcomes.ts';
import { viewCauses, viewDiffs, viewPatches, viewRuns } from './runs.ts';
import { viewSignals } from './signals.ts';

type Attempts = [NamedRun, ...NamedRun[]];

/** The outcome for each agent, then what its output said, then each run's work. */
export function viewComparison(given: TrialRun[], medium: Medium): Block[] {
  const all = nameRuns(given.map(withoutCopyPaths));
  const tasks = [...groupBy(all, ({ trial }) => JSON.stringify([trial.task, trial.prompt])).values()];
  const [first] = tasks;
  if (!first) return [];
  const isBrief = medium === 'brief';
  const heading = (text: string, id: string): Block => ({ heading: text, id, level: isBrief ? 3 : 2 });
  const arms = armsOf(all);
  const title =
    tasks.length === 1 ? `Task: ${clip(first[0].trial.task, 200)}` : `Summary of ${plural(tasks.length, 'task')}`;
  const viewTask = (attempts: Attempts) => [...viewPrompt(attempts, medium), ...viewRuns(attempts, medium)];
  const diffs = tasks.length === 1 && (medium === 'page' || medium === 'markdown') ? viewDiffs(first) : [];
  const runs =
    tasks.length === 1
      ? [heading('Runs', 'runs'), ...viewTask(first)]
      : tasks.flatMap((attempts) => [
          heading(`Task: ${clip(attempts[0].trial.task, 200)}`, anchor('task', attempts[0].trial.task)),
          viewOutcomes(armsOf(attempts), medium),
          ...viewTask(attempts),
        ]);
  return [
    { heading: title, level: isBrief ? 3 : 1 },
    viewStanding(arms),
    ...(isBrief ? [] : [heading('Outcome', 'outcome')]),
    viewOutcomes(arms, medium),
    ...(isBrief && describeChecks(all) ? [{ facts: [['Checks', describeChecks(all)] as [string, string]] }] : []),
    ...(tasks.length > 1 ? [viewTasks(tasks, arms.length)] : []),
    heading('What each output said, and whether it was true', 'signals'),
    ...viewSignals(arms, medium),
    ...viewCauses(all, medium),
    ...(diffs.length > 0 ? [heading('The work', 'work'), ...diffs] : []),
    ...(isBrief ? [] : runs),
    ...(isBrief || medium === 'verbose' ? viewPatches(all, medium) : []),
    ...(isBrief
      ? [{ text: "Each run's diff, commands and message: --verbose, or --report compare.html", tone: 'dim' as const }]
      : []),
  ];
}

function viewTasks(tasks: Attempts[], armCount: number): Block {
  const rows = tasks.map((attempts) => {
    const { task } = attempts[0].trial;
    const arms = armsOf(attempts);
    const failed = arms.filter(({ runs, passed }) => passed < runs.length);
    const text = failed.map(({ label, runs, passed }) => `${label}: ${passed} of ${runs.length} passed`).join('\n');
    const isWhole = arms.length === armCount;
    return [
      { text: clip(task, 60), link: `#${anchor('task', task)}` },
      text
        ? { text, tone: 'bad' as const }
        : { text: `every run passed${isWhole ? '' : ', of those made'}`, tone: 'good' as const },
    ];
  });
  return { head: ['Task', 'Result'], rows };
}

const viewPrompt = ([{ trial }]: Attempts, medium: Medium): Block[] =>
  trial.prompt.trim() === trial.task || medium === 'brief'
    ? []
    : [{ part: 'The prompt', blocks: [{ quote: trial.prompt }] }];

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
