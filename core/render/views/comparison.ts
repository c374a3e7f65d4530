import { groupBy, unique } from '../../base/lists.ts';
import { shellLine } from '../../base/shell.ts';
import { clip, listSome, plural } from '../../base/text.ts';
import { describeExit } from '../../model/findings/tree.ts';
import { signalNames, type Verdict } from '../../model/names.ts';
import { succeeded } from '../../model/observed.ts';
import type { Summary } from '../../model/report.ts';
import { armKey, type TrialRun, totals } from '../../model/runs.ts';
import type { Signals } from '../../model/signals.ts';
import { type Block, type Cell, section } from '../formats/document.ts';
import {
  answerWord,
  columnTitle,
  describeChange,
  describeFinding,
  formatCost,
  formatTime,
  formatTokens,
  labelAmong,
  NOT_REPORTED,
  tally,
  verdictTone,
} from './words.ts';

/** An arm's runs, as one format shows them. */
interface Column {
  title: string;
  attempts: TrialRun[];
  runs: TrialRun[];
  readings: { signals: Signals; claimed: Verdict }[];
  isDerived: boolean;
}

export function viewComparison(runs: TrialRun[], summaries: Summary[]): Block[] {
  const tasks = [...groupBy(runs, ({ trial }) => JSON.stringify([trial.task, trial.prompt])).values()];
  const isNamed =
    tasks.length > 1 || runs.some(({ trial }) => !trial.prompt.trim().replace(/\s+/g, ' ').startsWith(trial.task));
  return [...tasks.flatMap(viewTask), ...(isNamed ? viewSummaries(summaries, tasks.length) : [])];
}

function viewTask(attempts: [TrialRun, ...TrialRun[]]): Block[] {
  const arms = [...groupBy(attempts, armKey).values()];
  const columns = arms.flatMap((arm) => toColumns(arm, attempts));
  const row = (label: string, fill: (column: Column) => Cell) => [label, ...columns.map(fill)];
  const runRow = (label: string, fill: (column: Column) => Cell) =>
    row(label, (column) => (column.isDerived ? { text: 'same run', tone: 'dim' } : fill(column)));
  const count =
    (read: (run: TrialRun) => string) =>
    ({ runs }: Column) =>
      tally(runs.map(read)).join('\n');
  const checks = unique(attempts.flatMap((run) => run.checks.map(({ command }) => command)));
  const label = (run: TrialRun) =>
    `${labelAmong(run, attempts).join(' ')} ${run.trial.access}, run ${run.trial.repeat}${run.trial.superseded ? `, attempt ${run.trial.attempt}` : ''}`;
  const findings = attempts.flatMap((run) =>
    run.findings.map((finding) => `${label(run)}: ${describeFinding(finding)}`),
  );
  const patches = attempts.flatMap(({ patch }) => (patch ? shellLine(['git', 'apply', patch]) : []));

  return [
    { heading: `Task: ${clip(attempts[0].trial.task, 200)}`, level: 2 },
    {
      head: ['', ...columns.map(({ title }) => title)],
      rows: [
        runRow(
          'permissions',
          ({ attempts: [run] }) => [...(run?.trial.permissions ?? []), ...(run?.flags ?? [])].join(' ') || 'no flag',
        ),
        runRow('model', ({ runs }) => unique(runs.map(({ model }) => model ?? NOT_REPORTED)).join('\n')),
        ...signalNames.map((name) =>
          row(name, ({ readings }) => {
            const fields = unique(readings.flatMap(({ signals }) => signals[name].field ?? []));
            return [
              ...tally(readings.map(({ signals }) => answerWord(signals[name].answer))),
              ...fields.map((field) => `(${field})`),
            ].join('\n');
          }),
        ),
        runRow(
          'exit',
          count(({ ending }) => describeExit({ code: ending.exitCode, signal: ending.signal, stoppedBy: null })),
        ),
        row('output claims', ({ readings }) => tally(readings.map(({ claimed }) => claimed)).join('\n')),
        runRow(
          'tree',
          count(({ tree }) => (tree ? listSome(tree.changes.map(describeChange), 3) || 'no change' : 'not measured')),
        ),
        ...checks.map((command) => runRow(`check: ${clip(command, 60)}`, ({ runs }) => describeCheck(command, runs))),
        runRow('verdict', (column) => ({
          text: count(({ verdict }) => verdict)(column),
          tone: verdictTone(column.runs.find(({ verdict }) => verdict !== 'changed')?.verdict ?? 'changed'),
        })),
        runRow(
          'findings',
          ({ runs }) =>
            tally(
              runs.flatMap((run) => run.findings.map(({ id }) => id)),
              runs.length,
            ).join('\n') || 'none',
        ),
        ...(attempts.some(({ trial }) => trial.superseded)
          ? [runRow('retries', (column) => String(column.attempts.length - column.runs.length))]
          : []),
        ...spending.map(([name, describe]) =>
          runRow(name, (column) => describe(totals(column.attempts), column.attempts.length)),
        ),
      ],
    },
    { text: describeNotes(attempts), tone: 'dim' },
    ...section('Findings', findings, { list: findings }),
    ...section("To keep a run's work, at the top of your repository", patches, { code: patches.join('\n') }),
  ];
}

function describeNotes(attempts: TrialRun[]) {
  const shell = attempts.some(({ commands }) => commands.some(({ outcome }) => outcome !== 'refused'));
  return `The five signals are what each output says, with the field that says it. The verdict is that of the tree.${shell ? ' Shell commands ran, and the signals do not show what a command writes.' : ''}`;
}

function toColumns(attempts: [TrialRun, ...TrialRun[]], all: TrialRun[]): Column[] {
  const [first] = attempts;
  const runs = attempts.filter(({ trial }) => !trial.superseded);
  const title = (format = first.agent?.format ?? null) =>
    `${columnTitle({ ...first, flags: [], agent: first.agent && { ...first.agent, format } }, all)}\n${first.trial.access} access`;
  const others = groupBy(
    runs.flatMap(({ otherFormats }) => otherFormats),
    ({ format }) => format,
  );
  return [
    { title: title(), attempts, runs, readings: runs, isDerived: false },
    ...[...others].map(([format, readings]) => ({ title: title(format), attempts, runs, readings, isDerived: true })),
  ];
}

function describeCheck(command: string, runs: TrialRun[]) {
  const results = runs.flatMap(({ checks }) => checks.filter((check) => check.command === command));
  const before = unique(
    results.flatMap(({ passedBefore }) =>
      passedBefore === null ? [] : `(${passedBefore ? 'passed' : 'failed'} before)`,
    ),
  );
  return [
    ...tally(
      results.map(({ exit }) => (succeeded(exit) ? 'passed' : 'failed')),
      runs.length,
    ),
    ...before,
  ].join('\n');
}

type Totals = ReturnType<typeof totals>;

const total = ({ sum, runs }: Totals['costUsd'], of: number, format: (sum: number) => string) =>
  sum === null
    ? NOT_REPORTED
    : `${format(sum)}${of === 1 ? '' : runs === of ? `\nover ${of} runs` : `\nover ${runs} of ${of} runs`}`;

const spending: [string, (totals: Totals, runs: number) => string][] = [
  ['time', ({ durationMs }, runs) => total(durationMs, runs, formatTime)],
  [
    'tokens',
    ({ inputTokens, outputTokens: { sum } }, runs) => total(inputTokens, runs, (input) => formatTokens(input, sum)),
  ],
  ['cost', ({ costUsd }, runs) => total(costUsd, runs, formatCost)],
];

function viewSummaries(summaries: Summary[], tasks: number): Block[] {
  const row = (label: string, fill: (summary: Summary) => string) => [label, ...summaries.map(fill)];
  const counted = (counts: Record<string, number>, of: number) =>
    Object.entries(counts)
      .flatMap(([name, count]) => (count > 0 ? `${name}: ${count} of ${of}` : []))
      .join('\n');
  return [
    { heading: `Summary of ${plural(tasks, 'task')}` },
    {
      head: ['', ...summaries.map((summary) => `${columnTitle(summary, summaries)}\n${summary.access} access`)],
      rows: [
        row('verdicts', ({ verdicts, runs }) => counted(verdicts, runs)),
        row('survived signal against the tree', ({ survivedSignal: { agreed, disagreed, noAnswer }, runs }) =>
          counted({ agreed, disagreed, 'no answer': noAnswer }, runs),
        ),
        ...spending.map(([name, describe]) =>
          row(name, (summary) => describe(summary, summary.runs + summary.retried)),
        ),
      ],
    },
  ];
}
