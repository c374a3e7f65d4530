import type { GateOutcome } from '../../../model/judging/policy.ts';
import { meaningOf } from '../../../model/judging/verdict.ts';
import type { Run } from '../../../model/schemas/report.ts';
import { type AuditRun, buildKey, labelAgent } from '../../../model/schemas/runs.ts';
import type { TestCase } from '../../formats/document.ts';
import { wrongSignals } from '../audit/panels.ts';
import { describeChange, describeFinding } from '../words.ts';
import { mergeByCause } from './findings.ts';

export function runCase(run: Run, { passed, exitCode, reason }: GateOutcome): TestCase {
  const { trial, verdict, tree, findings, durationMs } = run;
  const message = `${verdict}: ${meaningOf(run)} Not passed, as ${reason}.`;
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
      ...mergeByCause(findings).map(describeFinding),
    ].join('\n'),
  };
}

export function scenarioCase(run: AuditRun): TestCase {
  const wrong = wrongSignals(run);
  return {
    suite: buildKey(run),
    name: run.scenario,
    seconds: (run.durationMs ?? 0) / 1000,
    failure: wrong.length > 0 ? `Wrong signals: ${wrong.join(', ')}` : undefined,
  };
}
