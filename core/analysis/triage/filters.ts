import { statSync } from 'node:fs';
import type { Verdict } from '../../model/names.ts';
import type { Run } from '../../model/schemas/report.ts';

/** A run must pass every filter that is given, and may match any of a filter's values. */
export interface Filters {
  verdicts?: readonly Verdict[] | undefined;
  findings?: readonly string[] | undefined;
  /** Only runs that went on until this time or later. */
  after?: Date | undefined;
}

export const hasFilters = ({ verdicts, findings, after }: Filters): boolean => Boolean(verdicts ?? findings ?? after);

export const passes = (run: Run, { verdicts, findings, after }: Filters): boolean =>
  (!verdicts || verdicts.includes(run.verdict)) &&
  (!findings || run.findings.some(({ id }) => findings.includes(id))) &&
  (!after || endOf(run) >= after.getTime());

/** For a log with no timestamps, the file's modification time is used. */
function endOf({ source, startedAt, durationMs }: Run) {
  if (startedAt) return Date.parse(startedAt) + (durationMs ?? 0);
  return source === '-' ? Date.now() : statSync(source).mtimeMs;
}
