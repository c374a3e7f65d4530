import { unique } from '../../../base/lists.ts';
import { clip } from '../../../base/text.ts';
import type { Report, Run } from '../../../model/schemas/report.ts';
import { deservesLook, type RankedRun, type Triage } from '../../../model/schemas/triage.ts';
import { anchor, type Block, type Cell, type Medium, type Panel, type Span } from '../../formats/document.ts';
import { code, dim, facts, section } from '../pieces.ts';
import { mergeByCause } from '../run/findings.ts';
import { viewRun, viewSession, viewVerdict } from '../run/run.ts';
import { formatLocalTime, runTone } from '../words.ts';

const LONGEST_TITLE = 120;

/** A run in the list. `name` is its path within the folder that holds all the inputs. */
export interface Row extends RankedRun {
  run: Run;
  name: string;
}

export function rowsOf({ runs }: Report, triage: Triage, folder: string): Row[] {
  const bySource = new Map(runs.map((run) => [run.source, run]));
  return triage.runs.flatMap((ranked) => {
    const run = bySource.get(ranked.source);
    return run ? { run, name: ranked.source.slice(folder.length), ...ranked } : [];
  });
}

export const linkTo = ({ name }: Row): string => `#${anchor('run', name)}`;

/** A log that does not say what was asked is known by its path. */
export const titleOf = ({ run, name }: Row, length = LONGEST_TITLE): string =>
  run.asked ? clip(run.asked, length) : name;

const whenOf = ({ run }: Row) => (run.startedAt ? formatLocalTime(run.startedAt) : '');
const projectOf = ({ run }: Row) => run.project?.split(/[\\/]/).findLast(Boolean) ?? '';
const agentOf = ({ run }: Row) => run.agent?.name ?? 'unknown';
const starred = ({ run }: Row) => `${run.verdict}${run.tree ? '' : '*'}`;

export const nextOf = ({ next }: { next?: string | null | undefined }): string | undefined =>
  next ? `Next: ${next}` : undefined;

/** When, which project and which agent. */
export const describeRow = (row: Row): string =>
  [whenOf(row), projectOf(row), agentOf(row)].filter(Boolean).join(' · ');

/** A run in a terminal, beneath its cause. */
export function viewLine(row: Row, cause: string, medium: Medium): Span {
  const isBrief = medium === 'brief';
  const notes = [
    row.reason !== cause && (isBrief ? clip(row.reason, 78) : row.reason),
    row.run.asked && (!isBrief || !row.resume) && row.name,
  ];
  return {
    text: `${describeRow(row)} · ${starred(row)}: ${titleOf(row, isBrief ? 100 : undefined)}`,
    note: notes.filter(Boolean).join('\n'),
    command: row.resume ?? undefined,
  };
}

export function viewTable(rows: Row[], medium: Medium): Block {
  const isPage = medium === 'page';
  const columns: Record<string, (row: Row) => Cell> = {
    Run: (row) => ({
      text: titleOf(row),
      isCode: !row.run.asked,
      link: linkTo(row),
      note: !isPage && row.run.asked ? row.name : undefined,
      command: row.resume ?? undefined,
    }),
    ...(rows.some(({ run }) => run.startedAt) && { When: whenOf }),
    ...(rows.some(({ run }) => run.project) && { Project: projectOf }),
    Agent: agentOf,
    Verdict: (row) => ({
      text: isPage ? row.verdict : starred(row),
      tone: row.concern === 'stopped' ? 'dim' : runTone(row.run),
      note: row.concern === 'stopped' ? 'no failure' : isPage && !row.run.tree ? 'its own claim' : undefined,
    }),
    Reason: (row) => ({ text: row.reason, note: !row.concern || deservesLook(row.concern) ? nextOf(row) : undefined }),
    Findings: ({ run }) =>
      dim(
        mergeByCause(run.findings)
          .map(({ id }) => id)
          .join(', '),
      ),
  };
  const head = Object.keys(columns);
  return {
    head,
    rows: rows.map((row) => Object.values(columns).map((cellOf) => cellOf(row))),
    filters: ['Project', 'Verdict', 'Agent', 'Findings'].filter((title) => head.includes(title)),
    keywords: rows.map(keywordsOf),
  };
}

/** The row shows only the start of what was refused, and nothing of the file's path. */
function keywordsOf({ run, name }: Row) {
  const commands = run.commands.filter(({ outcome }) => outcome === 'refused').map(({ command }) => command);
  const refused = run.refusals.map(({ subject, reason }) => subject ?? reason);
  return unique([name, run.project, run.asked, ...commands, ...refused, ...run.signals.attempted.paths]).join(' ');
}

export const viewPanel = (row: Row): Panel => ({
  panel: titleOf(row),
  id: linkTo(row).slice(1),
  get blocks() {
    const { run, name, concern, reason, next, resume } = row;
    return [
      concern === 'stopped'
        ? { answer: `No failure. ${reason}`, note: `The verdict is ${run.verdict}.` }
        : viewVerdict(run),
      viewSession(run),
      facts({ File: { text: name, isCode: true }, Next: next }),
      section('To resume it', code(resume)),
      viewRun(run, 'page'),
    ];
  },
});
