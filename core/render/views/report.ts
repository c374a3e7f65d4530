import { listSome, plural } from '../../base/text.ts';
import { decideOutcome } from '../../model/judging/policy.ts';
import type { Report } from '../../model/schemas/report.ts';
import { isAuditRun, isTrialRun } from '../../model/schemas/runs.ts';
import type { Content, Medium, Presentation } from '../formats/document.ts';
import { viewAudit } from './audit/audit.ts';
import { viewGaps } from './audit/gaps.ts';
import { viewComparison } from './compare/compare.ts';
import { codeCell, dim, list, withRestFolded } from './pieces.ts';
import { presentGate } from './run/gate.ts';
import { viewRun, viewSession, viewVerdict } from './run/run.ts';
import { runCase, scenarioCase } from './run/test-cases.ts';
import { viewLogs } from './triage/triage.ts';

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

function viewReport(report: Report, medium: Medium): Content {
  const { runs, scorecards, summaries, triage, passedOver: passed } = report;
  const others = runs.filter((run) => !isAuditRun(run) && !isTrialRun(run));
  const hint = medium === 'brief' && dim('Every file, command and cited line: --verbose');
  return [
    medium === 'markdown' && scorecards.length > 0 ? viewGaps(report) : viewAudit(report, medium),
    summaries.length > 0 && viewComparison(runs.filter(isTrialRun), medium),
    triage
      ? viewLogs(report, triage, medium)
      : others.map((run) => [viewVerdict(run), viewSession(run), viewRun(run, medium), hint]),
    passed && viewPassedOver(passed, medium),
  ];
}

function viewPassedOver(paths: string[], medium: Medium): Content {
  const lead = `Passed over ${plural(paths.length, 'file')} not taken for ${paths.length === 1 ? 'a run' : 'runs'}`;
  if (medium === 'brief') return dim(`${lead}: ${listSome(paths, 3)}. To read one, name it.`);
  return {
    part: { text: lead, note: 'To read one, name it.' },
    blocks: withRestFolded(paths.map(codeCell), list, medium),
  };
}
