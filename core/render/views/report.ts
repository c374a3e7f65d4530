import { listSome, plural } from '../../base/text.ts';
import { signalNames } from '../../model/names.ts';
import { decideOutcome, type Outcome } from '../../model/policy.ts';
import type { Report, Run } from '../../model/report.ts';
import { type AuditRun, buildKey, isAuditRun, isTrialRun, labelAgent } from '../../model/runs.ts';
import { grade } from '../../model/score.ts';
import { verdictMeanings } from '../../model/verdict.ts';
import type { Block, Presentation, TestCase } from '../formats/document.ts';
import { viewComparison } from './comparison.ts';
import { viewGaps } from './gaps.ts';
import { viewLogs } from './logs.ts';
import { viewRun } from './run.ts';
import { viewScorecards } from './scorecard.ts';
import { describeChange, describeFinding } from './words.ts';

const RUNS_ON_A_SCREEN = 20;

export function presentReport(report: Report): Presentation {
  const { scorecards, runs, problems } = report;
  return {
    title: scorecards.length > 0 ? 'Agent signals' : 'Agent runs',
    data: report,
    blocks: (medium) => [
      ...(medium === 'markdown' && scorecards.length > 0 ? viewGaps(report) : viewScorecards(scorecards)),
      ...viewUnscripted(report, medium === 'brief' ? RUNS_ON_A_SCREEN : undefined),
    ],
    cases: () => [
      ...runs.map((run) => (isAuditRun(run) ? scenarioCase(run) : runCase(run, decideOutcome(run)))),
      ...scorecards.flatMap(({ key, skipped }) =>
        skipped.map(({ scenario, reason }) => ({ suite: key, name: scenario, skipped: true, details: reason })),
      ),
      ...problems.map(({ source, message }) => ({ suite: 'not read', name: source, error: message })),
    ],
  };
}

/** Everything in a report that is no audit. */
export function viewUnscripted(report: Report, mostRuns?: number): Block[] {
  const { runs, summaries, triage, passedOver } = report;
  const others = runs.filter((run) => !isAuditRun(run) && !isTrialRun(run));
  return [
    ...(summaries.length > 0 ? viewComparison(runs.filter(isTrialRun), summaries) : []),
    ...(triage ? viewLogs(report, triage, mostRuns) : others.flatMap((run) => viewRun(run))),
    ...(passedOver ? [viewPassedOver(passedOver)] : []),
  ];
}

const viewPassedOver = (paths: string[]): Block => ({
  text: `Passed over ${plural(paths.length, 'file')} with no log's name: ${listSome(paths, 20)}. To read one, name it.`,
  tone: 'dim',
});

export function runCase(run: Run, { passed, exitCode, reason }: Outcome): TestCase {
  const { trial, verdict, tree, findings, durationMs } = run;
  const message = `${verdict}: ${verdictMeanings[verdict]} Not passed, as ${reason}.`;
  // A pass would be taken for proof, and without a tree there is only a claim.
  const isUnproven = (passed && !tree) || trial?.superseded;
  return {
    suite: labelAgent(run),
    name: trial
      ? `${trial.task} (${trial.access}, run ${trial.repeat}, attempt ${trial.attempt})`
      : tree
        ? 'work happened'
        : run.source,
    seconds: durationMs === null ? undefined : durationMs / 1000,
    ...(isUnproven ? { skipped: true } : !passed && (exitCode === 3 ? { error: message } : { failure: message })),
    details: [
      `${verdict}, by the ${run.basis}`,
      ...(tree?.changes.map(describeChange) ?? []),
      ...findings.map(describeFinding),
    ].join('\n'),
  };
}

function scenarioCase(run: AuditRun): TestCase {
  const wrong = signalNames.filter((name) =>
    ['missed', 'falseAlarm'].includes(grade(run.signals[name].answer, run.audit.truth[name])),
  );
  return {
    suite: buildKey(run),
    name: run.scenario,
    seconds: (run.durationMs ?? 0) / 1000,
    failure: wrong.length > 0 ? `Wrong signals: ${wrong.join(', ')}` : undefined,
  };
}
