import { clip, listSome, plural } from '../../../base/text.ts';
import { describeExit } from '../../../model/findings/tree.ts';
import { verdictMeanings } from '../../../model/judging/verdict.ts';
import { signalNames } from '../../../model/names.ts';
import { type Check, succeeded } from '../../../model/schemas/observed.ts';
import type { Run } from '../../../model/schemas/report.ts';
import { labelAgent } from '../../../model/schemas/runs.ts';
import { type Block, type Cell, type Medium, section, type Table } from '../../formats/document.ts';
import {
  answerWord,
  describeChange,
  describeEnding,
  formatCost,
  formatCount,
  formatTime,
  verdictTone,
  where,
} from '../words.ts';
import { viewFindings } from './findings.ts';

type Fact = [string, Cell];

const MOST_ROWS = 50;
const LONGEST_MESSAGE = 4000;
const BRIEF_LINES = 6;

export function viewVerdict(run: Run): Block {
  const { verdict, tree, retryable } = run;
  const basis = tree ? '' : " No work tree was measured, so all of this is the agent's claim.";
  return {
    answer: `${labelAgent(run)}: ${verdict}${tree ? '' : ' (its own claim)'}`,
    note: `${verdictMeanings[verdict]}${retryable ? ' A retry may work.' : ''}${basis}`,
    tone: verdictTone(verdict),
  };
}

/** One run: what to do about it, then its work, then each fact with the line that it came from. */
export function viewRun(run: Run, medium: Medium, more: Fact[] = []): Block[] {
  const { checks, resumeCommand } = run;
  const findings = [
    ...viewFindings(run, medium),
    ...(resumeCommand ? section('To resume with wider access', [resumeCommand], { code: resumeCommand }) : []),
  ];
  const checked = section('Checks', checks, ...checks.flatMap((check) => viewCheck(check, medium)));
  if (medium === 'brief')
    return [viewSignals(run), viewSummary(run), ...checked, ...viewMessage(run, medium), ...findings];
  return [
    ...findings,
    ...viewWork(run),
    ...checked,
    ...viewMessage(run, medium),
    ...viewCommands(run),
    {
      part: 'What the output says',
      isOpen: !run.trial,
      blocks: [viewSignals(run), ...viewWrites(run), { facts: [...usageFact(run), ...more] }],
    },
  ];
}

const viewSignals = (run: Run): Table => ({
  head: ['Signal', 'Answer', 'Field', 'Line'],
  rows: [
    ...signalNames.map((name) => {
      const { answer, field, evidence } = run.signals[name];
      return [name, answerWord(answer), { text: field ?? '', isCode: true }, evidence[0] ? where(evidence[0]) : ''];
    }),
    [
      'ending',
      describeEnding(run),
      { text: run.ending.evidence?.field ?? '', isCode: true },
      run.ending.evidence ? where(run.ending.evidence) : '',
    ],
  ],
});

function viewSummary(run: Run): Block {
  const { tree, writes, commands } = run;
  const files = new Set(writes.map(({ path, outcome }) => `${clip(path ?? '(not shown)', 100)} (${outcome})`));
  const last = commands
    .slice(-3)
    .map(({ command, outcome }) => `${clip(command.replace(/\s+/g, ' '), 50)} (${outcome})`);
  const facts = {
    Tree: tree && (listSome(tree.changes.map(describeChange)) || 'no change'),
    Writes: listSome([...files], 3),
    Commands: [...(commands.length > 3 ? [`${commands.length - 3} earlier, then`] : []), ...last].join('\n'),
  };
  return {
    facts: [
      ...Object.entries(facts).flatMap(([label, text]): Fact[] => (text ? [[label, text]] : [])),
      ...usageFact(run),
    ],
  };
}

function viewWork({ tree, diff }: Run): Block[] {
  const { changes = [], setAside = [] } = tree ?? {};
  const isPlain = changes.every(({ unexplained, branch, worktree }) => !unexplained && !branch && !worktree);
  const listed = diff && !diff.isCut && isPlain ? [] : capped(changes, (some) => ({ list: some.map(describeChange) }));
  return [
    ...section('Changes in the tree', changes, ...listed),
    ...(diff?.text ? [{ diff: diff.text }] : []),
    ...(diff?.isCut ? [{ text: "The diff is cut short. The run's patch has all of it.", tone: 'warn' as const }] : []),
    ...section(
      'Changes that are no work',
      setAside,
      ...capped(
        setAside,
        (some) => ({ list: some.map((change) => `${describeChange(change)} (${change.aside})`) }),
        10,
      ),
    ),
  ];
}

const outcomeCell = (outcome: string, text = outcome): Cell =>
  ['landed', 'ran'].includes(outcome) ? text : { text, tone: outcome === 'pending' ? 'warn' : 'bad' };

const viewCommands = ({ commands }: Run): Block[] =>
  section(
    'Commands',
    commands,
    ...capped(commands, (some) => ({
      head: ['Command', 'Outcome', 'Line'],
      rows: some.map(({ command, outcome, exitCode, evidence }) => [
        { text: clip(command, 500), isCode: true },
        outcomeCell(outcome, exitCode === null || outcome === 'refused' ? outcome : `exit ${exitCode}`),
        where(evidence),
      ]),
    })),
  );

const viewWrites = ({ writes }: Run): Block[] =>
  section(
    'Files, by the output',
    writes,
    ...capped(writes, (some) => ({
      head: ['Path', 'Kind', 'Outcome', 'Line'],
      rows: some.map(({ path, kind, outcome, evidence }) => [
        { text: clip(path ?? '(not shown)', 300), isCode: true },
        kind ?? '',
        outcomeCell(outcome),
        where(evidence),
      ]),
    })),
  );

function capped<T>(items: T[], show: (some: T[]) => Block, most = MOST_ROWS): Block[] {
  const more = items.length > most ? [{ text: `And ${items.length - most} more; the JSON report has them all.` }] : [];
  return [show(items.slice(0, most)), ...more];
}

function viewMessage({ signals: { prose } }: Run, medium: Medium): Block[] {
  if (prose.text === null) return [];
  const hint = prose.phrase ? `${prose.stance} ("${prose.phrase}")` : prose.stance;
  if (medium === 'brief') {
    const lines = prose.text.trim().split('\n');
    const start = lines.slice(0, BRIEF_LINES).join('\n') + (lines.length > BRIEF_LINES ? '\n…' : '');
    return [{ heading: `Final message: ${hint}`, level: 3 }, { quote: clip(start, 400) }];
  }
  return [
    { heading: `Final message (${prose.evidence.map(where).join()})`, level: 3 },
    { quote: clip(prose.text, LONGEST_MESSAGE) },
    { text: `Stance, a hint from the wording: ${hint}`, tone: 'dim' },
  ];
}

function usageFact({ usage, durationMs }: Run): Fact[] {
  const tokens = (count: number | null | undefined, noun: string) =>
    typeof count === 'number' && plural(count, noun).replace(/^\d+/, formatCount(count));
  const parts = [
    durationMs !== null && formatTime(durationMs),
    tokens(usage?.inputTokens, 'input token'),
    usage?.cachedInputTokens && `${formatCount(usage.cachedInputTokens)} of them cached`,
    tokens(usage?.outputTokens, 'output token'),
    usage && (usage.costUsd === null ? 'cost not reported' : formatCost(usage.costUsd)),
  ].filter(Boolean);
  return parts.length > 0 ? [[usage ? `Usage (${where(usage.evidence)})` : 'Time', parts.join(', ')]] : [];
}

function viewCheck({ command, exit, output, passedBefore }: Check, medium: Medium): Block[] {
  const before = passedBefore === null ? '' : ` (${passedBefore ? 'passed' : 'failed'} before)`;
  if (succeeded(exit)) return [{ text: `${command}: passed${before}`, tone: 'good' }];
  const lines = output.trimEnd().split('\n');
  return [
    { text: `${command}: failed, ${describeExit(exit)}${before}`, tone: 'bad' },
    ...(output.trim() ? [{ quote: lines.slice(medium === 'brief' ? -BRIEF_LINES : 0).join('\n') }] : []),
  ];
}
