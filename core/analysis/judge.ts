import type { Envelope } from '../logs/envelope.ts';
import { buildCase, checksPassed } from '../model/case.ts';
import { listFindings } from '../model/findings/index.ts';
import { type Observed, observeOnly } from '../model/observed.ts';
import type { Run } from '../model/report.ts';
import { brokeIdle, decideVerdict } from '../model/verdict.ts';
import { resumeCommand } from './resume.ts';

const MOST_STRUCTURED_DEPTH = 200;

/** Holds an envelope against what was observed of its run. Every command's verdict comes from here. */
export function judge(
  source: string,
  { adapter, facts, fields }: Envelope,
  observed: Observed,
  command: string[] = [],
): Run {
  const run = buildCase(facts, fields, observed);
  const { ending, exit, work, tree } = run;
  const verdict = decideVerdict(run);
  const counted = new Set(work);
  const claim = tree ? buildCase(facts, fields, { ...observeOnly(exit), workspace: observed.workspace }) : run;
  return {
    source,
    agent: adapter && { name: adapter.name, version: facts.version, format: facts.format },
    flags: [],
    platform: null,
    model: facts.model,
    scenario: null,
    verdict,
    basis: tree ? 'tree' : 'envelope',
    retryable: ending.serviceFailed === true && brokeIdle(run),
    checksPassed: checksPassed(run),
    ending: { ...ending, exitCode: exit.code, signal: exit.signal },
    signals: run.signals,
    tree: tree &&
      work && {
        changes: work.map(({ path, kind }) => ({ path, kind })),
        setAside: tree.changes.filter((change) => !counted.has(change)),
      },
    findings: listFindings(run),
    writes: run.writes.map(({ path, kind, outcome, outside, evidence }) => ({
      path,
      kind,
      outcome,
      outside,
      evidence,
    })),
    commands: facts.commands,
    refusals: facts.refusals,
    checks: observed.checks,
    usage: facts.usage,
    sessionId: facts.sessionId,
    structuredOutput: isTooDeep(facts.structuredOutput) ? null : facts.structuredOutput,
    resumeCommand: adapter && resumeCommand(adapter, run, command),
    command,
    startedAt: null,
    durationMs: null,
    patch: null,
    otherFormats: [],
    claimed: decideVerdict(claim),
    trial: null,
    audit: null,
  };
}

// JSON.parse takes any depth, and JSON.stringify does not.
const isTooDeep = (value: unknown, depth = 0): boolean =>
  value instanceof Object &&
  (depth > MOST_STRUCTURED_DEPTH || Object.values(value).some((child) => isTooDeep(child, depth + 1)));
