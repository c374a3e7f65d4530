import { existsSync, statSync } from 'node:fs';
import { parseAgent } from '../agent/spec.ts';
import { requireAudited } from '../analysis/audit/scorecard.ts';
import { findDrift } from '../analysis/drift/drift.ts';
import { InputError } from '../base/errors.ts';
import type { Drift } from '../model/schemas/drift.ts';
import type { Report } from '../model/schemas/report.ts';
import { appliesTo, checkArgs } from '../store/agents.ts';
import { readReport } from '../store/read-record.ts';
import { type AuditOptions, audit } from './audit.ts';
import { inspect } from './inspect.ts';

export type DiffOptions = Omit<AuditOptions, 'agents'>;

/** Compares two audits, each a record folder, a saved JSON report, or an agent to audit now. */
export async function diff(old: string, now: string, options: DiffOptions): Promise<Drift> {
  const { adapters, args = {} } = options;
  const agents = [old, now].filter((side) => !existsSync(side) && !/\/|\.json$/.test(side));
  checkArgs({ ...options, agents });
  // Stored sides come first, so that a bad path costs no audit.
  const stored = await Promise.all(
    [old, now].map((side) => (agents.includes(side) ? undefined : readSide(side, options))),
  );
  const auditSide = async (agent: string) => {
    const own = Object.entries(args).filter(([key]) => appliesTo(key, parseAgent(agent, adapters), adapters));
    return requirePlayed(agent, await audit({ ...options, agents: [agent], args: Object.fromEntries(own) }));
  };
  const before = stored[0] ?? (await auditSide(old));
  const after = stored[1] ?? (await auditSide(now));
  options.signal?.throwIfAborted();
  return findDrift(before, after, adapters);
}

async function readSide(path: string, { adapters, scenarios = [] }: DiffOptions) {
  const report = statSync(path).isDirectory() ? await inspect([path], { adapters }) : readReport(path);
  const problem = report.problems.find(({ source }) => existsSync(`${source}/record.json`));
  if (problem) throw new InputError(problem.message);
  const isWhole = scenarios.length === 0 || scenarios.some((name) => existsSync(name));
  return requirePlayed(path, isWhole ? report : keepScenarios(report, scenarios));
}

const keepScenarios = (report: Report, names: readonly string[]): Report => ({
  ...report,
  scorecards: report.scorecards.map((card) => ({
    ...card,
    scenarios: card.scenarios.filter((name) => names.includes(name)),
  })),
});

function requirePlayed(side: string, report: Report) {
  if (report.scorecards.length === 0)
    throw new InputError(`${side} holds no audit. Name the --out folder or the JSON report of one.`);
  requireAudited(report);
  return report;
}
