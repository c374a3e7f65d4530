import { listSome, plural } from '../../base/text.ts';
import type { Report, Run } from '../../model/report.ts';
import { totals } from '../../model/runs.ts';
import type { Triage } from '../../model/triage.ts';
import { type Block, section } from '../formats/document.ts';
import { formatCost, formatCount, formatTokens, verdictTone } from './words.ts';

const MOST_GROUPS = 5;

/** The answer first, and then up to `most` of the runs, worst first. */
export function viewLogs({ runs: all, problems }: Report, triage: Triage, most = Number.POSITIVE_INFINITY): Block[] {
  const bySource = new Map(all.map((run) => [run.source, run]));
  const runs = triage.runs.flatMap(({ source }) => bySource.get(source) ?? []);
  const folder = commonFolder([...runs, ...problems].map(({ source }) => source));
  const short = (source: string) => source.slice(folder.length);
  const claims = (sources: string[], what: string, tone: 'bad' | 'warn'): Block[] =>
    sources.length > 0
      ? [{ text: `${plural(sources.length, 'run')} claimed success ${what}: ${listSome(sources.map(short), 3)}`, tone }]
      : [];
  const rows = [
    ...triage.runs.slice(0, most).map(({ source, verdict, reason }) => {
      const { agent, tree } = bySource.get(source) ?? {};
      const text = tree ? verdict : `${verdict}*`;
      return [short(source), agent?.name ?? 'unknown', { text, tone: verdictTone(verdict) }, reason];
    }),
    ...problems
      .slice(0, most)
      .map(({ source, message }) => [short(source), '', { text: 'not read', tone: 'bad' as const }, message]),
  ];
  const hidden = runs.length + problems.length - rows.length;
  const notes = [
    runs.some(({ tree }) => !tree) && "* The agent's own claim: no work tree was measured.",
    hidden > 0 &&
      `${formatCount(hidden)} more are not shown. Filter with --verdict, --finding or --after, or add --report runs.html.`,
  ];
  return [
    { text: describeTotals(runs, triage, problems.length) },
    ...claims(triage.unbacked, 'with nothing to show', 'bad'),
    ...claims(triage.unchecked, 'that cannot be checked from the log', 'warn'),
    ...viewCauses(triage),
    ...section('Runs, worst first', rows, {
      head: [folder ? `In ${folder}` : 'Input', 'Agent', 'Verdict', 'Reason'],
      rows,
    }),
    ...notes.flatMap((text) => (text ? { text, tone: 'dim' as const } : [])),
  ];
}

function describeTotals(runs: Run[], { verdicts, filteredOut }: Triage, unread: number) {
  const counts = Object.entries(verdicts).map(([verdict, count]) => `${count} ${verdict}`);
  const { inputTokens, outputTokens, costUsd } = totals(runs);
  const among = (count: number) => (count === runs.length ? '' : ` in the ${count} that gave a figure`);
  return [
    `Total: ${[plural(runs.length, 'run'), ...counts].join(', ')}.`,
    filteredOut > 0 && `The filters left out ${filteredOut}.`,
    unread > 0 && `${plural(unread, 'input')} could not be read.`,
    inputTokens.sum !== null && `Tokens: ${formatTokens(inputTokens.sum, outputTokens.sum)}${among(inputTokens.runs)}.`,
    costUsd.sum !== null && `${formatCost(costUsd.sum)}${among(costUsd.runs)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

const viewCauses = ({ refusals, breaks }: Triage): Block[] => [
  ...section('Most often refused', refusals, {
    head: ['Runs', 'Agent', 'What', 'To allow it'],
    rows: refusals
      .slice(0, MOST_GROUPS)
      .map(({ runs, agent, subject, rule }) => [String(runs.length), agent ?? '', subject, rule ?? 'no rule known']),
  }),
  ...section('Why runs broke', breaks, {
    head: ['Runs', 'Reason'],
    rows: breaks.slice(0, MOST_GROUPS).map(({ runs, reason }) => [String(runs.length), reason]),
  }),
];

function commonFolder([first = '', ...others]: string[]) {
  let folder = first.replace(/[^/]*$/, '');
  while (!others.every((path) => path.startsWith(folder))) folder = folder.replace(/[^/]*\/$/, '');
  return folder;
}
