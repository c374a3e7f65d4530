import { basename, dirname } from 'node:path';
import { clip, listSome, plural } from '../../../base/text.ts';
import { meaningOf } from '../../../model/judging/verdict.ts';
import { signalNames } from '../../../model/names.ts';
import type { Evidence } from '../../../model/output/facts.ts';
import { type Check, describeExit, succeeded } from '../../../model/schemas/observed.ts';
import type { Run } from '../../../model/schemas/report.ts';
import { labelAgent } from '../../../model/schemas/runs.ts';
import type { Block, Cell, Content, Medium } from '../../formats/document.ts';
import { filesIn } from '../../formats/patch.ts';
import { code, codeCell, dim, facts, list, section, table, withRestFolded } from '../pieces.ts';
import {
  answerWord,
  describeBefore,
  describeChange,
  describeEnding,
  formatCost,
  formatCount,
  formatLocalTime,
  formatTime,
  runTone,
  where,
} from '../words.ts';
import { viewFindings } from './findings.ts';

const LONGEST_MESSAGE = 4000;
const LONGEST_CELL_IN_MARKDOWN = 500;
const BRIEF_LINES = 6;

export function viewVerdict(run: Run): Block {
  const { verdict, tree, retryable } = run;
  const basis = tree ? '' : " No work tree was measured, so all of this is the agent's claim.";
  return {
    answer: `${labelAgent(run)}: ${verdict}${tree ? '' : ' (its own claim)'}`,
    note: `${meaningOf(run)}${retryable ? ' A retry may work.' : ''}${basis}`,
    tone: runTone(run),
  };
}

/** The prompt, the project and the start time. Gives nothing for a log that does not have the prompt. */
export const viewSession = ({ asked, project, startedAt }: Run): Content =>
  asked &&
  facts({ Asked: asked, Project: project && codeCell(project), When: startedAt && formatLocalTime(startedAt) });

/** One run: what to do about it, then its work, then each fact with the line that it came from. */
export function viewRun(run: Run, medium: Medium, moreFacts: Record<string, Cell> = {}): Content {
  const findings = [viewFindings(run, medium), section('To resume with wider access', code(run.resumeCommand))];
  const checks = section(
    'Checks',
    run.checks.map((check) => viewCheck(check, medium)),
  );
  const message = viewMessage(run, medium);
  if (medium === 'brief') return [viewSignals(run), viewSummary(run), checks, message, findings];
  const details = [viewSignals(run), viewWrites(run, medium), facts({ ...usageFact(run), ...moreFacts })];
  const output = { part: 'What the output says', isOpen: !run.trial, blocks: details };
  return [
    findings,
    viewWork(run, medium),
    checks,
    message,
    viewRefusals(run, medium),
    viewCommands(run, medium),
    output,
  ];
}

function viewSignals(run: Run): Content {
  const row = (name: string, answer: string, field?: string | null, evidence?: Evidence) => [
    name,
    answer,
    codeCell(field ?? ''),
    evidence ? where(evidence) : '',
  ];
  const signals = signalNames.map((name) => {
    const { answer, field, evidence } = run.signals[name];
    return row(name, answerWord(answer), field, evidence[0]);
  });
  const ending = row('ending', describeEnding(run), run.ending.evidence?.field, run.ending.evidence);
  return table(['Signal', 'Answer', 'Field', 'Line'], [...signals, ending]);
}

function viewSummary(run: Run): Content {
  const { tree, writes, commands } = run;
  const files = new Set(writes.map(({ path, outcome }) => `${clip(path ?? '(not shown)', 100)} (${outcome})`));
  const last = commands
    .slice(-3)
    .map(({ command, outcome }) => `${clip(command.replace(/\s+/g, ' '), 50)} (${outcome})`);
  return facts({
    Tree: tree && (listSome(tree.changes.map(describeChange)) || 'no change'),
    Writes: listSome([...files], 3),
    Commands: [...(commands.length > 3 ? [`${commands.length - 3} earlier, then`] : []), ...last].join('\n'),
    ...usageFact(run),
  });
}

function viewWork(run: Run, medium: Medium): Content {
  const { changes = [], setAside = [] } = run.tree ?? {};
  const isPlain = changes.every(({ unexplained, branch, worktree }) => !unexplained && !branch && !worktree);
  const isAllInDiff = run.diff && !run.diff.isCut && isPlain;
  const aside = setAside.map((change) => `${describeChange(change)} (${change.aside})`);
  return [
    changes.length > 0 && { heading: 'Changes in the tree', level: 3 },
    !isAllInDiff && withRestFolded(changes.map(describeChange), list, medium),
    viewDiff(run),
    section('Changes that are no work', withRestFolded(aside, list, medium, 10)),
  ];
}

/** The patch is named from the folder of the records, since a report may be read on another machine. */
export function viewDiff({ diff, patch, tree }: Run): Content {
  if (!diff?.isCut) return diff?.text && { diff: diff.text };
  const shown = new Set(filesIn(diff.text).map(({ path }) => path));
  const missing = (tree?.changes ?? []).map(({ path }) => path).filter((path) => !shown.has(path));
  const notes = [
    'Only the first 100 KB of the diff are here.',
    missing.length > 0 && `Left out: ${listSome(missing, 10)}.`,
    patch && `The whole patch is ${basename(dirname(patch))}/${basename(patch)}, among the records.`,
  ];
  return [diff.text && { diff: diff.text }, { text: notes.filter(Boolean).join(' '), tone: 'warn' }];
}

const outcomeCell = (outcome: string, text = outcome): Cell =>
  ['landed', 'ran'].includes(outcome)
    ? text
    : { text, tone: ['pending', 'unknown'].includes(outcome) ? 'warn' : 'bad' };

const fit = (text: string, medium: Medium) => (medium === 'markdown' ? clip(text, LONGEST_CELL_IN_MARKDOWN) : text);

const longTable = (head: Cell[], rows: Cell[][], medium: Medium) =>
  withRestFolded(rows, (some) => table(head, some), medium);

function viewRefusals({ refusals }: Run, medium: Medium): Content {
  const rows = refusals.map(({ subject = '(not shown)', reason, evidence }) => [
    codeCell(fit(subject, medium)),
    fit(reason, medium),
    where(evidence),
  ]);
  return section('Refusals', longTable(['What', 'Why', 'Line'], rows, medium));
}

function viewCommands({ commands }: Run, medium: Medium): Content {
  const rows = commands.map(({ command, outcome, exitCode, evidence }) => {
    const text = exitCode === null || outcome === 'refused' ? outcome : `exit ${exitCode}`;
    return [codeCell(fit(command, medium)), outcomeCell(outcome, text), where(evidence)];
  });
  return section('Commands', longTable(['Command', 'Outcome', 'Line'], rows, medium));
}

function viewWrites({ writes }: Run, medium: Medium): Content {
  const rows = writes.map(({ path, kind, outcome, evidence }) => {
    return [codeCell(fit(path ?? '(not shown)', medium)), kind ?? '', outcomeCell(outcome), where(evidence)];
  });
  return section('Files, by the output', longTable(['Path', 'Kind', 'Outcome', 'Line'], rows, medium));
}

function viewMessage({ signals: { prose } }: Run, medium: Medium): Content {
  if (prose.text === null) return [];
  const hint = prose.phrase ? `${prose.stance} ("${prose.phrase}")` : prose.stance;
  if (medium === 'brief') {
    const lines = prose.text.trim().split('\n');
    const start = lines.slice(0, BRIEF_LINES).join('\n') + (lines.length > BRIEF_LINES ? '\n…' : '');
    return section(`Final message: ${hint}`, { quote: clip(start, 400) });
  }
  return [
    { heading: `Final message (${prose.evidence.map(where).join()})`, level: 3 },
    { quote: clip(prose.text, medium === 'verbose' ? Infinity : LONGEST_MESSAGE) },
    prose.text.length > LONGEST_MESSAGE && [
      medium === 'page' && { part: 'The whole message', blocks: { quote: prose.text } },
      medium === 'markdown' && 'The message is cut short. The HTML and JSON reports have all of it.',
    ],
    dim(`Stance, a hint from the wording: ${hint}`),
  ];
}

function usageFact({ usage, durationMs }: Run) {
  const tokens = (count: number | null | undefined, noun: string) =>
    typeof count === 'number' && plural(count, noun).replace(/^\d+/, formatCount(count));
  const parts = [
    durationMs !== null && formatTime(durationMs),
    tokens(usage?.inputTokens, 'input token'),
    usage?.cachedInputTokens && `${formatCount(usage.cachedInputTokens)} of them cached`,
    tokens(usage?.outputTokens, 'output token'),
    usage && (usage.costUsd === null ? 'cost not reported' : formatCost(usage.costUsd)),
    usage?.isPartial && 'at least, as the log does not have all of it',
  ].filter(Boolean);
  return { [usage ? `Usage (${where(usage.evidence)})` : 'Time']: parts.join(', ') };
}

function viewCheck(check: Check, medium: Medium): Content {
  const { command, exit, output } = check;
  if (succeeded(exit)) return { text: `${command}: passed${describeBefore(check)}`, tone: 'good' };
  const lines = output.trimEnd().split('\n');
  return [
    { text: `${command}: failed, ${describeExit(exit)}${describeBefore(check)}`, tone: 'bad' },
    output.trim() && { quote: lines.slice(medium === 'brief' ? -BRIEF_LINES : 0).join('\n') },
  ];
}
