import * as z from 'zod';
import type { Assessment } from '../judging/assess.ts';
import { evidenceSchema } from '../output/facts.ts';
import { advice, type FindingId, findingIds } from './catalogue.ts';
import { findCause } from './causes.ts';
import type { Checks, FindingDetails } from './checks.ts';
import { envelopeChecks } from './envelope.ts';
import { reviewChecks } from './review.ts';
import { treeChecks } from './tree.ts';

export const findingSchema = z.object({
  // Any text is read, so that a report still opens when a release adds or drops a finding.
  id: z.string().pipe(z.custom<FindingId>()),
  message: z.string(),
  advice: z.string(),
  paths: z.array(z.string()),
  evidence: z.array(evidenceSchema),
  followsFrom: z.string().optional().describe('The id of the finding that is its cause. Reports show the two as one'),
});
export type Finding = z.infer<typeof findingSchema>;

const checks: Checks = { ...envelopeChecks, ...treeChecks, ...reviewChecks };

export function listFindings(run: Assessment): Finding[] {
  const findings = findingIds.flatMap((id) => {
    const flaw = run.facts.flaws.find((candidate) => candidate.id === id);
    const found: FindingDetails | undefined = checks[id]?.(run) || (flaw && { message: flaw.message, proof: [flaw] });
    if (!found) return [];
    const evidence = (found.proof ?? []).slice(0, 3).flatMap((fact) => fact.evidence ?? []);
    return [{ id, message: found.message, advice: found.advice ?? advice[id], paths: found.paths ?? [], evidence }];
  });
  const ids = findings.map(({ id }) => id);
  return findings.map((finding) => {
    const cause = findCause(finding.id, ids, run.survived);
    return cause === finding.id ? finding : { ...finding, followsFrom: cause };
  });
}
