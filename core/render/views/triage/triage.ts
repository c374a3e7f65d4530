import { groupsOf, sum } from '../../../base/lists.ts';
import { plural } from '../../../base/text.ts';
import { verdictMeanings } from '../../../model/judging/verdict.ts';
import { verdicts as verdictNames } from '../../../model/names.ts';
import type { Report } from '../../../model/schemas/report.ts';
import { totals } from '../../../model/schemas/runs.ts';
import { type Cause, type Concern, deservesLook, type Triage } from '../../../model/schemas/triage.ts';
import type { Content, Medium } from '../../formats/document.ts';
import { codeCell, dim, list, section, table, withRestFolded } from '../pieces.ts';
import { formatCost, formatCount, formatTokens, verdictCell } from '../words.ts';
import { viewCauses, viewRefusals, viewRunsByCause } from './groups.ts';
import { type Row, rowsOf, viewPanel, viewTable } from './rows.ts';

/** The answer first, then each cause with its next step, then the runs. What could not be read comes last. */
export function viewLogs(report: Report, triage: Triage, medium: Medium): Content {
  const folder = commonFolder([...triage.runs, ...report.problems].map(({ source }) => source));
  const rows = rowsOf(report, triage, folder);
  const bySource = new Map(rows.map((row) => [row.source, row]));
  const withRows = <Group extends { runs: string[] }>(group: Group) => ({
    ...group,
    rows: group.runs.flatMap((source) => bySource.get(source) ?? []),
  });
  const causes = (triage.causes ?? causesByVerdict(triage)).map(withRows);
  const refusals = viewRefusals(triage.refusals.map(withRows), medium);
  const isTerminal = medium === 'brief' || medium === 'verbose';
  const notes = [
    medium !== 'page' && rows.some(({ run }) => !run.tree) && "* The agent's own claim: no work tree was measured.",
    isTerminal && folder && `The files are in ${folder}`,
  ].filter(Boolean);
  return [
    viewTotals(rows, causes, triage, report.problems.length, medium),
    isTerminal
      ? [viewRunsByCause(causes, medium), refusals]
      : [
          viewCauses(causes, medium),
          refusals,
          section({ heading: 'Runs, worst first', id: 'runs' }, rows.length > 0 && viewTable(rows, medium)),
        ],
    medium !== 'brief' && viewUnjudged(report, triage, folder, medium),
    notes.length > 0 && dim(notes.join('\n')),
    medium === 'page' && rows.map(viewPanel),
  ];
}

/** A stored report may have no causes. */
const causesByVerdict = ({ runs }: Triage): Cause[] =>
  groupsOf(runs, ({ verdict, next }) => `${verdict} ${next}`).map((group) => {
    const [{ verdict, next }] = group;
    return { concern: verdict, reason: verdictMeanings[verdict], next, runs: group.map(({ source }) => source) };
  });

function viewTotals(rows: Row[], causes: Cause[], triage: Triage, unread: number, medium: Medium): Content {
  const { verdicts, filteredOut, withoutTurns } = triage;
  const count = (isCounted: (concern: Concern) => boolean) =>
    sum(causes.map(({ concern, runs }) => (isCounted(concern) ? runs.length : 0))) ?? 0;
  const [pressing, stopped] = [count(deservesLook), count((concern) => concern === 'stopped')];
  const { inputTokens, outputTokens, costUsd } = totals(rows.map(({ run }) => run));
  const among = (runs: number) => (runs === rows.length ? '' : ` in the ${runs} that gave a figure`);
  const look = `${pressing > 0 ? `${pressing} of ${plural(rows.length, 'run')}` : 'No run'} ${pressing > 1 ? 'deserve' : 'deserves'} a look.`;
  const counts = Object.entries(verdicts).map(([verdict, runs]) => `${runs} ${verdict}`);
  const total = `Total: ${[plural(rows.length, 'run'), ...counts].join(', ')}.`;
  const unsure = count((concern) => concern === 'unknown');
  const note = [
    unread > 0 && `${plural(unread, 'input')} could not be read.`,
    unsure > 0 && `${plural(unsure, pressing > 0 ? 'other run' : 'run')} cannot be judged from the log.`,
    stopped > 0 && `The user closed, interrupted or declined ${stopped}, which is no failure.`,
    filteredOut > 0 && `The filters left out ${filteredOut}.`,
    withoutTurns.length > 0 && `${plural(withoutTurns.length, 'session file')} had no turn to judge.`,
    inputTokens.sum !== null && `Tokens: ${formatTokens(inputTokens.sum, outputTokens.sum)}${among(inputTokens.runs)}.`,
    costUsd.sum !== null && `${formatCost(costUsd.sum)}${among(costUsd.runs)}.`,
    inputTokens.isPartial && 'More was used, which the logs do not count.',
  ];
  const chips = verdictNames.flatMap((name) => {
    const runs = verdicts[name];
    return runs ? { ...verdictCell(name), text: `${formatCount(runs)} ${name}`, link: `?verdict=${name}#runs` } : [];
  });
  return [
    {
      answer: medium === 'page' ? look : `${look}\n${total}`,
      tone: pressing > 0 ? 'warn' : undefined,
      note: note.filter(Boolean).join(' '),
    },
    medium === 'page' && chips.length > 0 && { chips },
  ];
}

function viewUnjudged({ problems }: Report, { withoutTurns }: Triage, folder: string, medium: Medium): Content {
  const nameOf = (source: string) => codeCell(source.startsWith(folder) ? source.slice(folder.length) : source);
  const rows = problems.map(({ source, message }) => [nameOf(source), message]);
  return section(
    { heading: 'Files that gave no run', id: 'not-read' },
    withRestFolded(rows, (some) => table(['Not read', 'Why'], some), medium, 10),
    withoutTurns.length > 0 && {
      part: `${plural(withoutTurns.length, 'session file')} with no turn to judge`,
      blocks: withRestFolded(withoutTurns.map(nameOf), list, medium),
    },
  );
}

function commonFolder([first = '', ...others]: string[]) {
  let folder = first.replace(/[^/]*$/, '');
  while (!others.every((path) => path.startsWith(folder))) folder = folder.replace(/[^/]*\/$/, '');
  return folder;
}
