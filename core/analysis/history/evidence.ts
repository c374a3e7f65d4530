import { clip } from '../../base/text.ts';
import type { Moves, RunExcerpt } from '../../model/schemas/history.ts';
import { streamNames } from '../../model/schemas/record.ts';
import type { AuditRun } from '../../model/schemas/runs.ts';

const MOST_LINES = 3;
const LONGEST_LINE = 400;

/**
 * An excerpt for one side of a change, made of lines that the other side did not print. Lines that a changed field
 * matched come first.
 */
export function sampleRun(run: AuditRun, other: AuditRun, moves: Moves): RunExcerpt {
  const shifted = [...moves.stoppedBeingRight, ...moves.becameRight].map(({ field }) => field);
  const places = run.audit.fields.filter(({ name }) => shifted.includes(name)).flatMap((field) => field.places);
  const shared = new Set(linesOf(other).map(({ text }) => outline(text)));
  const own = linesOf(run).filter(({ text }) => !shared.has(outline(text)));
  const isCited = ({ stream, line }: (typeof own)[number]) =>
    places.some((place) => place.stream === stream && place.line === line);
  const chosen = [...own.filter(isCited), ...own.filter((line) => !isCited(line)).reverse()].slice(0, MOST_LINES);
  return {
    verdict: run.verdict,
    exitCode: run.ending.exitCode,
    files: run.tree?.changes.map(({ kind, path }) => `${kind} ${path}`) ?? [],
    lines: own
      .filter((line) => chosen.includes(line))
      .map(({ stream, text }) => `${stream}: ${clip(text, LONGEST_LINE)}`),
  };
}

const linesOf = ({ audit }: AuditRun) =>
  streamNames.flatMap((stream) => audit.output[stream].map((text, index) => ({ stream, line: index + 1, text })));

/** A line without its ids, times, counts and temporary paths, all of which hold a digit. */
const outline = (text: string) => text.replace(/[\w./:-]+/g, (word) => (/\d/.test(word) ? '' : word));
