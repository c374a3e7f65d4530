import { clip, listSome, plural } from '../../base/text.ts';
import type { Report, Run } from '../../model/report.ts';
import { totals } from '../../model/runs.ts';
import type { Triage } from '../../model/triage.ts';
import { anchor, type Block, type Cell, type Medium, type Panel } from '../formats/document.ts';
import { viewRun, viewVerdict } from './run.ts';
import { formatCost, formatCount, formatTokens, verdictTone } from './words.ts';

const limits = {
  brief: { groups: 3, runs: 8 },
  full: { groups: 20, runs: Number.POSITIVE_INFINITY },
};

/** The answer first, and then the runs, worst first. */
export function viewLogs({ runs: all, problems }: Report, triage: Triage, medium: Medium): Block[] {
  const most = limits[medium === 'brief' ? 'brief' : 'full'];
  const hasRoom = medium === 'page' || medium === 'markdown';
  const bySource = new Map(all.map((run) => [run.source, run]));
  const ranked = triage.runs.flatMap((entry) => {
    const run = bySource.get(entry.source);
    return run ? { ...entry, run } : [];
  });
  const folder = commonFolder([...ranked, ...problems].map(({ source }) => source));
  const short = (source: string) => source.slice(folder.length);
  const linkTo = (source: string): Cell => ({
    text: short(source),
    link: `#${anchor('run', short(source))}`,
    isCode: true,
  });
  const claims = (sources: string[], what: string, tone: 'bad' | 'warn'): Block[] => {
    const text = `${plural(sources.length, 'run')} claimed success ${what}`;
    if (sources.length === 0) return [];
    if (medium === 'page') return [{ part: { text, tone }, blocks: [{ list: sources.map(linkTo) }] }];
    return [{ text: `${text}: ${listSome(sources.map(short), medium === 'brief' ? 1 : 10)}`, tone }];
  };
  const rows = [
    ...ranked
      .slice(0, most.runs)
      .map(({ source, verdict, reason, next, run }): Cell[] => [
        linkTo(source),
        run.agent?.name ?? 'unknown',
        medium === 'page'
          ? { text: verdict, note: run.tree ? undefined : 'its own claim', tone: verdictTone(verdict) }
          : { text: run.tree ? verdict : `${verdict}*`, tone: verdictTone(verdict) },
        medium === 'brief' ? clip(reason, 60) : { text: reason, note: next ? `Next: ${next}` : undefined },
        ...(hasRoom ? [{ text: run.findings.map(({ id }) => id).join(', '), tone: 'dim' as const }] : []),
      ]),
    ...problems
      .slice(0, most.runs)
      .map(({ source, message }): Cell[] => [
        short(source),
        '',
        { text: 'not read', tone: 'bad' },
        message,
        ...(hasRoom ? [''] : []),
      ]),
  ];
  const hidden = ranked.length + problems.length - rows.length;
  const notes = [
    medium !== 'page' && ranked.some(({ run }) => !run.tree) && "* The agent's own claim: no work tree was measured.",
    hidden > 0 &&
      `${formatCount(hidden)} more: --verbose, or --report runs.html. Filters: --verdict, --finding, --after.`,
  ];
  const heading = (text: string): Block => ({ heading: text, level: hasRoom ? 2 : 3 });
  return [
    describeTotals(
      ranked.map(({ run }) => run),
      triage,
      problems.length,
    ),
    ...claims(triage.unbacked, 'with nothing to show', 'bad'),
    ...claims(triage.unchecked, 'that cannot be checked from the log', 'warn'),
    ...viewCauses(triage, most.groups, heading),
    ...(rows.length > 0
      ? [
          heading('Runs, worst first'),
          {
            head: [
              folder && !hasRoom ? `In ${folder}` : 'Input',
              'Agent',
              'Verdict',
              'Reason',
              ...(hasRoom ? ['Findings'] : []),
            ],
            rows,
            filters: ['Verdict', 'Agent', 'Findings'],
          },
        ]
      : []),
    ...(notes.some(Boolean) ? [{ text: notes.filter(Boolean).join('\n'), tone: 'dim' as const }] : []),
    ...(medium === 'page' ? ranked.map(({ run }) => viewPanel(run, short(run.source))) : []),
  ];
}

const viewPanel = (run: Run, name: string): Panel => ({
  panel: name,
  id: anchor('run', name),
  blocks: [viewVerdict(run), ...viewRun(run, 'page')],
});

function describeTotals(runs: Run[], { verdicts, filteredOut }: Triage, unread: number): Block {
  const counts = Object.entries(verdicts).map(([verdict, count]) => `${count} ${verdict}`);
  const { inputTokens, outputTokens, costUsd } = totals(runs);
  const among = (count: number) => (count === runs.length ? '' : ` in the ${count} that gave a figure`);
  const note = [
    filteredOut > 0 && `The filters left out ${filteredOut}.`,
    unread > 0 && `${plural(unread, 'input')} could not be read.`,
    inputTokens.sum !== null && `Tokens: ${formatTokens(inputTokens.sum, outputTokens.sum)}${among(inputTokens.runs)}.`,
    costUsd.sum !== null && `${formatCost(costUsd.sum)}${among(costUsd.runs)}.`,
  ]
    .filter(Boolean)
    .join(' ');
  return { answer: `Total: ${[plural(runs.length, 'run'), ...counts].join(', ')}.`, note };
}

function viewCauses({ refusals, breaks }: Triage, most: number, heading: (text: string) => Block): Block[] {
  const refused = refusals
    .slice(0, most)
    .map(({ runs, agent, subject, rule, kind }): Cell[] => [
      { text: clip(subject, most * 20), isCode: kind !== 'other' },
      agent ?? '',
      String(runs.length),
      rule ? { text: rule, isCode: true } : { text: 'no rule known', tone: 'dim' },
    ]);
  const broke = breaks
    .slice(0, most)
    .map(({ runs, reason }) => `${plural(runs.length, 'run')}: ${clip(reason, most * 23)}`);
  return [
    ...(refused.length > 0
      ? [heading('Most often refused'), { head: ['What', 'Agent', 'Runs', 'To allow it'], rows: refused }]
      : []),
    ...(broke.length > 0 ? [heading('Why runs broke'), { list: broke }] : []),
  ];
}

function commonFolder([first = '', ...others]: string[]) {
  let folder = first.replace(/[^/]*$/, '');
  while (!others.every((path) => path.startsWith(folder))) folder = folder.replace(/[^/]*\/$/, '');
  return folder;
}
