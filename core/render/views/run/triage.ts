import { clip, listSome, plural } from '../../../base/text.ts';
import { verdicts as verdictNames } from '../../../model/names.ts';
import type { Report, Run } from '../../../model/schemas/report.ts';
import { totals } from '../../../model/schemas/runs.ts';
import type { Triage } from '../../../model/schemas/triage.ts';
import {
  anchor,
  type Block,
  type Cell,
  type Content,
  type Medium,
  type Span,
  type Tone,
} from '../../formats/document.ts';
import { codeCell, dim, list, section, table } from '../pieces.ts';
import { formatCost, formatCount, formatTokens, verdictCell, verdictTone } from '../words.ts';
import { mergeByCause } from './findings.ts';
import { viewRun, viewVerdict } from './run.ts';

const BRIEF_RUNS = 6;

/** An input, by its name within the folder that holds them all. One that could not be read has no run. */
interface Row {
  name: string;
  reason: string;
  next?: string | null;
  run?: Run | undefined;
}

/** The answer first, and then the runs, worst first. */
export function viewLogs({ runs: all, problems }: Report, triage: Triage, medium: Medium): Content {
  const bySource = new Map(all.map((run) => [run.source, run]));
  const folder = commonFolder([...triage.runs, ...problems].map(({ source }) => source));
  const short = (source: string) => source.slice(folder.length);
  const rows: Row[] = [
    ...problems.map(({ source, message }) => ({ name: short(source), reason: message })),
    ...triage.runs.map((ranked) => ({ ...ranked, name: short(ranked.source), run: bySource.get(ranked.source) })),
  ];
  const runs = rows.flatMap(({ run }) => run ?? []);
  const isTerminal = medium === 'brief' || medium === 'verbose';
  const hidden = medium === 'brief' ? rows.length - BRIEF_RUNS : 0;
  const notes = [
    medium !== 'page' && runs.some(({ tree }) => !tree) && "* The agent's own claim: no work tree was measured.",
    hidden > 0 && `${formatCount(hidden)} more: --verbose or --report runs.html. Filter with --verdict or --finding.`,
  ].filter(Boolean);
  const heading = `Runs${folder && isTerminal ? ` in ${folder}` : ''}, worst first`;
  return [
    viewTotals(runs, triage, problems.length, medium),
    viewClaims(triage.unbacked.map(short), 'with nothing to show', 'bad', medium),
    viewClaims(triage.unchecked.map(short), 'that cannot be checked from the log', 'warn', medium),
    viewCauses(triage, medium === 'brief'),
    rows.length > 0 && [{ heading, id: 'runs' }, viewRows(rows, medium)],
    notes.length > 0 && dim(notes.join('\n')),
    medium === 'page' && rows.map(viewPanel),
  ];
}

const linkTo = (name: string): Span => ({ text: name, link: `#${anchor('run', name)}`, isCode: true });

const viewPanel = ({ name, run }: Row): Content =>
  run && { panel: name, id: anchor('run', name), blocks: [viewVerdict(run), viewRun(run, 'page')] };

function viewRows(rows: Row[], medium: Medium): Block {
  const starred = ({ run }: Row) => (run ? `${run.verdict}${run.tree ? '' : '*'}` : 'not read');
  const nextOf = ({ next }: Row) => (next ? `Next: ${next}` : undefined);
  const agentOf = ({ run }: Row) => (run ? (run.agent?.name ?? 'unknown') : '');
  const line = (row: Row) => `${row.name}${row.run ? ` (${agentOf(row)})` : ''}: `;
  if (medium === 'brief')
    return { facts: rows.slice(0, BRIEF_RUNS).map((row) => [starred(row), line(row) + clip(row.reason, 80)]) };
  if (medium === 'verbose')
    return { facts: rows.map((row) => [starred(row), { text: line(row) + row.reason, note: nextOf(row) }]) };
  const cellsOf = (row: Row): Cell[] => {
    const { name, run, reason } = row;
    const verdict: Span =
      run && medium === 'page'
        ? { ...verdictCell(run.verdict), note: run.tree ? undefined : 'its own claim' }
        : { text: starred(row), tone: run ? verdictTone(run.verdict) : 'bad' };
    const findings = mergeByCause(run?.findings ?? []).map(({ id }) => id);
    return [
      run ? linkTo(name) : name,
      agentOf(row),
      verdict,
      { text: reason, note: nextOf(row) },
      dim(findings.join(', ')),
    ];
  };
  const head = ['Input', 'Agent', 'Verdict', 'Reason', 'Findings'];
  return { head, rows: rows.map(cellsOf), filters: ['Verdict', 'Agent', 'Findings'] };
}

function viewClaims(names: string[], what: string, tone: Tone, medium: Medium): Content {
  const text = `${plural(names.length, 'run')} claimed success ${what}`;
  if (names.length === 0) return [];
  if (medium === 'page') return { part: { text, tone }, blocks: list(names.map(linkTo)) };
  return { text: `${text}: ${listSome(names, medium === 'brief' ? 1 : 10)}`, tone };
}

function viewTotals(runs: Run[], triage: Triage, unread: number, medium: Medium): Content {
  const { verdicts, filteredOut, withoutTurns } = triage;
  const counts = Object.entries(verdicts).map(([verdict, count]) => `${count} ${verdict}`);
  const { inputTokens, outputTokens, costUsd } = totals(runs);
  const among = (count: number) => (count === runs.length ? '' : ` in the ${count} that gave a figure`);
  const note = [
    filteredOut > 0 && `The filters left out ${filteredOut}.`,
    withoutTurns.length > 0 && `${plural(withoutTurns.length, 'session file')} had no turn to judge.`,
    unread > 0 && `${plural(unread, 'input')} could not be read.`,
    inputTokens.sum !== null && `Tokens: ${formatTokens(inputTokens.sum, outputTokens.sum)}${among(inputTokens.runs)}.`,
    costUsd.sum !== null && `${formatCost(costUsd.sum)}${among(costUsd.runs)}.`,
    inputTokens.isPartial && 'Some subagents used more, and gave no figure.',
  ]
    .filter(Boolean)
    .join(' ');
  if (medium !== 'page') return [{ answer: `Total: ${[plural(runs.length, 'run'), ...counts].join(', ')}.`, note }];
  const chips = verdictNames
    .filter((verdict) => verdicts[verdict])
    .map((name) => ({ ...verdictCell(name), text: `${verdicts[name]} ${name}`, link: `?verdict=${name}#runs` }));
  return [{ answer: plural(runs.length, 'run'), note }, { chips }];
}

function viewCauses({ refusals, breaks }: Triage, isBrief: boolean): Content {
  const [most, longest] = isBrief ? [3, 68] : [20, 300];
  const line = (runs: string[], text: string) => `${plural(runs.length, 'run')}: ${clip(text, longest)}`;
  const refused = refusals.slice(0, most);
  const rows = refused.map(({ runs, agent, subject, rule, kind }) => [
    { text: subject, isCode: kind !== 'other' },
    agent ?? '',
    String(runs.length),
    rule ? codeCell(rule) : dim('no rule known'),
  ]);
  const items = refused.map(({ runs, agent, subject, rule }) => ({
    text: line(runs, `${agent ?? 'unknown'}, ${subject}`),
    note: rule ? `To allow it: ${rule}` : undefined,
  }));
  const shown = isBrief ? list(items) : table(['What', 'Agent', 'Runs', 'To allow it'], rows);
  const broke = breaks.slice(0, most).map(({ runs, reason }) => line(runs, reason));
  return [
    section({ heading: 'Most often refused', id: 'refused' }, shown),
    section({ heading: 'Why runs broke', id: 'broke' }, list(broke)),
  ];
}

function commonFolder([first = '', ...others]: string[]) {
  let folder = first.replace(/[^/]*$/, '');
  while (!others.every((path) => path.startsWith(folder))) folder = folder.replace(/[^/]*\/$/, '');
  return folder;
}
