import type { GateOutcome } from '../judging/policy.ts';
import type { Report, Run } from './report.ts';

export interface GateResult extends GateOutcome {
  run: Run;
  report: Report;
}

export type Store = 'builds' | 'records';

/** What one of the stores holds, or what was removed from it. */
export interface Stored {
  folder: string;
  items: { name: string; path: string; bytes: number }[];
}
