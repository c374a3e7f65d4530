import { plural } from '../../base/text.ts';
import { verdicts } from '../../model/names.ts';
import type { Report, Run } from '../../model/report.ts';
import { totals } from '../../model/runs.ts';
import type { Block } from '../formats/document.ts';
import { formatCost, formatTokens, verdictTone } from './words.ts';

/** One row for each input, and a total. */
export function viewLogs(runs: Run[], problems: Report['problems']): Block[] {
  const counts = verdicts.flatMap((verdict) => {
    const { length } = runs.filter((run) => run.verdict === verdict);
    return length > 0 ? `${length} ${verdict}` : [];
  });
  const { inputTokens, outputTokens, costUsd } = totals(runs);
  const among = (count: number) => (count === runs.length ? '' : ` in the ${count} that gave a figure`);
  const spent = [
    inputTokens.sum === null
      ? []
      : `Tokens: ${formatTokens(inputTokens.sum, outputTokens.sum)}${among(inputTokens.runs)}.`,
    costUsd.sum === null ? [] : `${formatCost(costUsd.sum)}${among(costUsd.runs)}.`,
  ];
  const folder = commonFolder([...runs, ...problems].map(({ source }) => source));
  const unread = problems.length > 0 ? `${plural(problems.length, 'input')} could not be read.` : [];
  return [
    {
      head: [folder ? `In ${folder}` : 'Input', 'Agent', 'Verdict', 'Findings'],
      rows: [
        ...runs.map(({ source, agent, verdict, tree, findings }) => [
          source.slice(folder.length),
          agent?.name ?? 'unknown',
          { text: tree ? verdict : `${verdict}*`, tone: verdictTone(verdict) },
          findings.map(({ id }) => id).join(', '),
        ]),
        ...problems.map(({ source, message }) => [
          source.slice(folder.length),
          '',
          { text: 'not read', tone: 'bad' as const },
          message,
        ]),
      ],
    },
    {
      text: [
        `Total: ${plural(runs.length, 'run')}${counts.length > 0 ? `, ${counts.join(', ')}` : ''}.`,
        unread,
        ...spent,
      ]
        .flat()
        .join(' '),
    },
    ...(runs.some(({ tree }) => !tree)
      ? [{ text: "* The agent's own claim: no work tree was measured.", tone: 'dim' as const }]
      : []),
  ];
}

function commonFolder([first = '', ...others]: string[]) {
  let folder = first.replace(/[^/]*$/, '');
  while (!others.every((path) => path.startsWith(folder))) folder = folder.replace(/[^/]*\/$/, '');
  return folder;
}
