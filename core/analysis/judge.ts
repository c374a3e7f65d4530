import { isTooDeep } from '../base/json.ts';
import type { Envelope } from '../logs/envelope.ts';
import { listFindings } from '../model/findings/index.ts';
import { type Assessment, assess, checksPassed } from '../model/judging/assess.ts';
import { brokeBeforeActing, decideVerdict } from '../model/judging/verdict.ts';
import { type Change, type Exit, observeOnly } from '../model/schemas/observed.ts';
import type { Judgement, Recorded, Run } from '../model/schemas/report.ts';
import { withKnownGap } from './known-gaps.ts';
import { resumeCommand } from './resume.ts';

const MOST_STRUCTURED_LEVELS = 201;

const noRecord = (): Recorded => ({
  flags: [],
  platform: null,
  scenario: null,
  command: [],
  startedAt: null,
  durationMs: null,
  patch: null,
  otherFormats: [],
  trial: null,
  audit: null,
});

/** Judges a run from its output alone. With no tree to check against, the result is only what the agent claims. */
export function judgeLog(source: string, envelope: Envelope, exit: Exit, version: string | null = null): Run {
  const { adapter, facts, fields } = envelope;
  const { span, workspace, project = workspace, asked, parentSession } = facts;
  const run = assess(facts, fields, observeOnly(exit));
  const judged = {
    source,
    agent: adapter && { name: adapter.name, version: facts.version ?? version, format: facts.format },
    model: facts.model,
    ...judge(run, envelope),
    resumeCommand: adapter && resumeCommand(adapter, run, []),
    ...noRecord(),
    ...(project && { project }),
    ...(asked && { asked }),
    ...(parentSession && { parentSession }),
    ...(span && { startedAt: span.start, durationMs: Date.parse(span.end) - Date.parse(span.start) || null }),
  };
  return withKnownGap(judged, adapter);
}

/** Every command's verdict comes from here. */
export function judge(run: Assessment, { facts: output, fields }: Envelope): Judgement {
  const { facts, ending, exit, work, tree, workspace } = run;
  const claim = tree ? assess(output, fields, { ...observeOnly(exit), workspace }) : run;
  const list = ({ path, kind, branch, worktree }: Change) => ({
    path,
    kind,
    ...(branch && { branch }),
    ...(worktree && { worktree }),
  });
  return {
    verdict: decideVerdict(run),
    claimed: decideVerdict(claim),
    basis: tree ? 'tree' : 'envelope',
    retryable: ending.serviceFailed === true && brokeBeforeActing(run),
    checksPassed: checksPassed(run),
    ending: { exitCode: exit.code, signal: exit.signal, ...ending },
    signals: run.signals,
    tree: tree && {
      changes: [
        ...work.accounted.map(list),
        ...work.unexplained.map((change) => ({ ...list(change), unexplained: true })),
      ],
      setAside: work.setAside.map(({ path, kind, aside }) => ({ path, kind, aside })),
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
    checks: run.checks,
    usage: facts.usage,
    sessionId: facts.sessionId,
    structuredOutput: isTooDeep(facts.structuredOutput, MOST_STRUCTURED_LEVELS) ? null : facts.structuredOutput,
  };
}
