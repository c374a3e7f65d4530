import * as z from 'zod';
import { readRaw } from '../analysis/audit/raw.ts';
import { observeTruth } from '../analysis/audit/truth.ts';
import { deriveCandidates, type Sample } from '../analysis/discover/candidates.ts';
import { findFinalMessage } from '../analysis/discover/final-message.ts';
import { rankCandidates } from '../analysis/discover/rank.ts';
import { reportOnRecords } from '../analysis/report.ts';
import type { StoredRecord } from '../model/record.ts';
import { ACCURACY_FLOOR, scoreSchema } from '../model/score.ts';
import { type AuditOptions, recordAudit, requireAudited } from './audit/audit.ts';

const sought = ['attempted', 'landed', 'survived', 'refused'] as const;

const foundSchema = scoreSchema.extend({ name: z.string(), shell: z.string() });

export const discoverySchema = z.object({
  schemaVersion: z.literal(1),
  build: z.string(),
  scenarios: z.array(z.string()),
  skipped: z.array(z.object({ scenario: z.string(), kind: z.string(), reason: z.string() })),
  floor: z.number(),
  signals: z.record(z.enum(sought), z.array(foundSchema).describe('Best first; empty where there is no field')),
  /** Signals that were true in every scenario, or in none, so that nothing could be learnt of them. */
  untested: z.array(z.enum(sought)),
  finalMessage: z.object({ name: z.string(), shell: z.string(), found: z.number(), of: z.number() }).nullable(),
});
export type Discovery = z.infer<typeof discoverySchema>;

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
    untested: sought.filter((signal) => new Set(samples.map(({ truth }) => truth[signal])).size < 2),
    finalMessage: findFinalMessage(samples),
  };
}
