import { listSome, plural } from '../../base/text.ts';
import { decideOutcome } from '../../model/judging/policy.ts';
import type { Report, Run } from '../../model/schemas/report.ts';
import { isAuditRun, isTrialRun } from '../../model/schemas/runs.ts';
import type { Block, Medium, Presentation } from '../formats/document.ts';
import { viewAudit } from './audit/audit.ts';
import { viewGaps } from './audit/gaps.ts';
import { viewComparison } from './compare/compare.ts';
import { presentGate } from './run/gate.ts';
import { viewRun, viewVerdict } from './run/run.ts';
import { runCase, scenarioCase } from './run/test-cases.ts';
import { viewLogs } from './run/triage.ts';

export function presentReport(report: Report): Presentation {
  const { scorecards, runs, problems } = report;
  const [only] = runs;
  if (only?.policy && runs.length === 1 && !report.triage)
    return presentGate({ run: only, report, ...decideOutcome(only) });
  return {
    title: scorecards.length > 0 ? 'Agent signals' : report.summaries.length > 0 ? 'Agents compared' : 'Agent runs',
    data: report,
    date: runs
      .flatMap(({ startedAt }) => startedAt ?? [])
      .sort()
      .at(-1),
    blocks: (medium) => viewReport(report, medium),
    cases: () => [
      ...runs.map((run) => (isAuditRun(run) ? scenarioCase(run) : runCase(run, decideOutcome(run)))),
      ...scorecards.flatMap(({ key, skipped }) =>
        skipped.map(({ scenario, reason }) => ({ suite: key, name: scenario, skipped: true, details: reason })),
      ),
      ...problems.map(({ source, message }) => ({ suite: 'not read', name: source, error: message })),
    ],
  };
}

function viewReport(report: Report, medium: Medium): Block[] {
  const { runs, scorecards, summaries, triage, passedOver } = report;
  const others = runs.filter((run) => !isAuditRun(run) && !isTrialRun(run));
  const viewOne = (run: Run): Block[] => [
    viewVerdict(run),
    ...viewRun(run, medium),
    ...(medium === 'brief' ? [{ text: 'Every file, command and cited line: --verbose', tone: 'dim' as const }] : []),
  ];
  return [
    ...(medium === 'markdown' && scorecards.length > 0 ? viewGaps(report) : viewAudit(report, medium)),
    ...(summaries.length > 0 ? viewComparison(runs.filter(isTrialRun), medium) : []),
    ...(triage ? viewLogs(report, triage, medium) : others.flatMap(viewOne)),
    ...(passedOver ? [viewPassedOver(passedOver)] : []),
  ];
}

const viewPassedOver = (paths: string[]): Block => ({
  text: `Passed over ${plural(paths.length, 'file')} with no log's name: ${listSome(paths, 20)}. To read one, name it.`,
  tone: 'dim',
});
