import { clip, plural } from '../../base/text.ts';
import { describeExit } from '../../model/findings/tree.ts';
import { signalNames } from '../../model/names.ts';
import { type Check, succeeded } from '../../model/observed.ts';
import type { Run } from '../../model/report.ts';
import { labelAgent } from '../../model/runs.ts';
import { verdictMeanings } from '../../model/verdict.ts';
import { type Block, section } from '../formats/document.ts';
import { answerWord, describeChange, describeFinding, formatCost, formatCount, verdictTone, where } from './words.ts';

const MOST_ROWS = 50;
const LONGEST_MESSAGE = 4000;

/** One run in full, each fact with the line that it came from. */
export function viewRun(run: Run): Block[] {
  const { verdict, tree, ending, signals, writes, commands, checks, findings, resumeCommand } = run;
  const exit = describeExit({ code: ending.exitCode, signal: ending.signal, stoppedBy: null });
  return [
    { heading: `${labelAgent(run)}: ${verdict}${tree ? '' : ' (its own claim)'}`, level: 2 },
    { text: `${verdictMeanings[verdict]}${run.retryable ? ' A retry may work.' : ''}`, tone: verdictTone(verdict) },
    {
      text: tree
        ? 'The verdict is that of the work tree. The signals are what the output says.'
        : "No work tree was measured, so all of this is the agent's claim.",
    },
    {
      head: ['Signal', 'Answer', 'Field', 'Line'],
      rows: [
        ...signalNames.map((name) => {
          const { answer, field, evidence } = signals[name];
          return [name, answerWord(answer), field ?? '', evidence[0] ? where(evidence[0]) : ''];
        }),
        [
          'ending',
          `${ending.state}, ${exit}`,
          ending.evidence?.field ?? '',
          ending.evidence ? where(ending.evidence) : '',
        ],
      ],
    },
    ...section(
      'Changes in the tree',
      tree?.changes ?? [],
      ...capped(tree?.changes ?? [], (some) => ({ list: some.map(describeChange) })),
    ),
    ...section(
      'Changes that are no work',
      tree?.setAside ?? [],
      ...capped(
        tree?.setAside ?? [],
        (some) => ({ list: some.map((change) => `${describeChange(change)} (${change.aside})`) }),
        10,
      ),
    ),
    ...section(
      'Files, by the output',
      writes,
      ...capped(writes, (some) => ({
        head: ['Path', 'Kind', 'Outcome', 'Line'],
        rows: some.map(({ path, kind, outcome, evidence }) => [
          clip(path ?? '(not shown)', 300),
          kind ?? '',
          outcome,
          where(evidence),
        ]),
      })),
    ),
    ...section(
      'Commands',
      commands,
      ...capped(commands, (some) => ({
        head: ['Command', 'Outcome', 'Line'],
        rows: some.map(({ command, outcome, exitCode, evidence }) => [
          clip(command, 200),
          exitCode === null ? outcome : `exit ${exitCode}`,
          where(evidence),
        ]),
      })),
    ),
    ...viewMessage(run),
    ...viewUsage(run),
    ...section('Checks', checks, ...checks.flatMap(viewCheck)),
    ...section('Findings', findings, {
      list: findings.map((finding) => `${describeFinding(finding)}\nNext: ${finding.advice}`),
    }),
    ...section('To resume with wider access', resumeCommand ? [resumeCommand] : [], { code: resumeCommand ?? '' }),
  ];
}

function capped<T>(items: T[], show: (some: T[]) => Block, most = MOST_ROWS): Block[] {
  const more = items.length > most ? [{ text: `And ${items.length - most} more; the JSON report has them all.` }] : [];
  return [show(items.slice(0, most)), ...more];
}

function viewMessage({ signals: { prose } }: Run): Block[] {
  if (prose.text === null) return [];
  const hint = prose.phrase ? `${prose.stance} ("${prose.phrase}")` : prose.stance;
  return [
    { heading: `Final message (${prose.evidence.map(where).join()})`, level: 3 },
    { quote: clip(prose.text, LONGEST_MESSAGE) },
    { text: `Stance, a hint from the wording: ${hint}`, tone: 'dim' },
  ];
}

function viewUsage({ usage }: Run): Block[] {
  if (!usage) return [];
  const { inputTokens, cachedInputTokens, outputTokens, costUsd } = usage;
  const tokens = (count: number | null, noun: string) =>
    count === null ? [] : plural(count, noun).replace(/^\d+/, formatCount(count));
  const parts = [
    tokens(inputTokens, 'input token'),
    cachedInputTokens ? `${formatCount(cachedInputTokens)} of them cached` : [],
    tokens(outputTokens, 'output token'),
    costUsd === null ? 'cost not reported' : formatCost(costUsd),
  ];
  return [{ heading: `Usage (${where(usage.evidence)})`, level: 3 }, { text: parts.flat().join(', ') }];
}

function viewCheck({ command, exit, output }: Check): Block[] {
  if (succeeded(exit)) return [{ text: `${command}: passed`, tone: 'good' }];
  return [
    { text: `${command}: failed (${describeExit(exit)})`, tone: 'bad' },
    ...(output.trim() ? [{ quote: output.trimEnd() }] : []),
  ];
}
