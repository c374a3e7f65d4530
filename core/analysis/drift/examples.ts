import { clip } from '../../base/text.ts';
import type { Example } from '../../model/schemas/drift.ts';
import { streamNames } from '../../model/schemas/record.ts';
import type { AuditRun } from '../../model/schemas/runs.ts';

const LAST_LINES = 20;
const LONGEST_LINE = 1000;

/** One scenario's old and new output. Where a side has several runs, a run that differs from the other side's is shown. */
export function showExample(
  scenario: string,
  old: AuditRun[],
  now: AuditRun[],
  outcomeOf: (run: AuditRun) => string,
  fields: string[],
): Example {
  const excerpt = (own: AuditRun[], others: AuditRun[]) => {
    const run = own.find((one) => !others.map(outcomeOf).includes(outcomeOf(one))) ?? own[0];
    return run ? excerptOf(run, fields) : [];
  };
  return { scenario, old: excerpt(old, now), new: excerpt(now, old) };
}

/** The end of each stream, and every line that one of the named fields matched. */
const excerptOf = ({ audit }: AuditRun, names: string[]): Example['old'] =>
  streamNames.flatMap((stream) =>
    audit.output[stream].flatMap((text, index, all) => {
      const line = index + 1;
      const fields = names.filter((name) =>
        audit.fields.some(
          (field) =>
            field.name === name && field.places.some((place) => place.stream === stream && place.line === line),
        ),
      );
      const isKept = fields.length > 0 || all.length - index <= LAST_LINES;
      return isKept ? { stream, line, text: clip(text, LONGEST_LINE), fields } : [];
    }),
  );
