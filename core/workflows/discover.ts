import { readRaw } from '../analysis/audit/raw.ts';
import { observeTruth } from '../analysis/audit/truth.ts';
import { deriveCandidates, type Sample } from '../analysis/discover/candidates.ts';
import { findFinalMessage } from '../analysis/discover/final-message.ts';
import { rankCandidates } from '../analysis/discover/rank.ts';
import { reportOnRecords } from '../analysis/report.ts';
import { type Discovery, soughtSignals } from '../model/discovery.ts';
import type { StoredRecord } from '../model/record.ts';
import { ACCURACY_FLOOR } from '../model/score.ts';
import { type AuditOptions, recordAudit, requireAudited } from './audit/audit.ts';

/** Plays the scenarios, and finds the agent's signals from its raw output alone. */
export async function discover(agent: string, options: Omit<AuditOptions, 'agents'>): Promise<Discovery> {
  const records = await recordAudit({ ...options, agents: [agent] });
  options.signal?.throwIfAborted();
  return discoverIn(records);
}

export async function discoverIn(records: StoredRecord[]): Promise<Discovery> {
  // With no adapters, no reader has a say.
  const report = await reportOnRecords(records, []);
  requireAudited(report);
  const { key = '', scenarios = [], skipped = [] } = report.scorecards[0] ?? {};
  const samples: Sample[] = [];
  for (const stored of records) {
    const { audit: notes } = stored.record;
    if (notes && !notes.skipped)
      samples.push({ raw: readRaw(stored), notes, truth: observeTruth(notes, stored.record) });
  }
  samples.sort((a, b) => scenarios.indexOf(a.notes.scenario) - scenarios.indexOf(b.notes.scenario));

  const best = rankCandidates(deriveCandidates(samples), samples);
  return {
    schemaVersion: 1,
    build: key,
    scenarios,
    skipped,
    floor: ACCURACY_FLOOR,
    signals: {
      attempted: best('attempted'),
      landed: best('landed'),
      survived: best('survived'),
      refused: best('refused'),
    },
    untested: soughtSignals.filter((signal) => new Set(samples.map(({ truth }) => truth[signal])).size < 2),
    finalMessage: findFinalMessage(samples),
  };
}
