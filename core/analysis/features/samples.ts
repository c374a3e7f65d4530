import { clip } from '../../base/text.ts';
import type { LogPosition } from '../../model/output/facts.ts';
import type { FeatureCell } from '../../model/schemas/features.ts';
import { describeExit } from '../../model/schemas/observed.ts';
import type { AuditRun } from '../../model/schemas/runs.ts';

const LONGEST_SAMPLE = 240;
const START_KEPT = 48;
const BEFORE_FIELD = 40;

export const sampleOf = ({ agent, scenario }: AuditRun, text: string): FeatureCell['sample'] => ({
  version: agent?.version ?? null,
  scenario,
  text,
});

/** The event or message that starts at a line. An indented event is joined into one line. */
export function textAt({ audit: { output } }: AuditRun, { stream, line }: LogPosition): string {
  const lines = output[stream === 'stderr' ? 'stderr' : 'stdout'].slice(line - 1);
  return lines[0] === '{' ? lines.map((part) => part.trim()).join('') : (lines[0] ?? '');
}

/** One line of output. Of a long line it keeps the start, and the part with the last field or value that `reads` names. */
export function sampleLine(run: AuditRun, place: LogPosition, reads = ''): FeatureCell['sample'] {
  const text = textAt(run, place);
  const found = (reads.match(/\w+/g) ?? []).map((word) => text.indexOf(`"${word}"`));
  const from = Math.max(-1, ...found) - BEFORE_FIELD;
  const isFar = text.length > LONGEST_SAMPLE && from > LONGEST_SAMPLE / 2;
  return sampleOf(run, clip(isFar ? `${text.slice(0, START_KEPT)}…${text.slice(from)}` : text, LONGEST_SAMPLE));
}

export const describeExitOf = ({ ending }: AuditRun): string =>
  describeExit({ code: ending.exitCode, signal: ending.signal, stoppedBy: null });

/** What a run printed in place of a signal: the last line about its call, or else the last line of all. */
export function sampleInstead(run: AuditRun): FeatureCell['sample'] {
  const calls = [...run.commands, ...run.writes].map(({ evidence }) => evidence);
  const { stdout } = run.audit.output;
  const last = { stream: 'stdout', line: stdout[0] === '{' ? 1 : stdout.length } as const;
  return stdout.length > 0 ? sampleLine(run, calls.at(-1) ?? last) : sampleOf(run, '(nothing on stdout)');
}
