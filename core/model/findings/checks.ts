import type { Assessment } from '../judging/assess.ts';
import type { Evidence } from '../output/facts.ts';
import type { FindingId } from './catalogue.ts';

/** For each finding, the function that looks for it in a run. */
export type Checks = Partial<Record<FindingId, (run: Assessment) => FindingDetails | false | undefined>>;

export interface FindingDetails {
  message: string;
  /** Advice for this very run, in place of the catalogue's. */
  advice?: string;
  paths?: string[];
  proof?: { evidence?: Evidence | undefined }[];
}
