import { dirname } from 'node:path';
import { clip, listSome } from '../../../base/text.ts';
import { succeeded } from '../../../model/schemas/observed.ts';
import type { GateResult } from '../../../model/schemas/results.ts';
import type { Presentation } from '../../formats/document.ts';
import { oneLine } from '../../formats/plain.ts';
import { code, section } from '../pieces.ts';
import { describeChange, describeFinding } from '../words.ts';
import { mergeByCause } from './findings.ts';
import { viewRun, viewVerdict } from './run.ts';
import { runCase } from './test-cases.ts';

function headline({ passed, reason, run }: GateResult) {
  if (!passed) return `The gate failed: ${reason}.`;
  return run.policy?.review ? 'The gate passed: the review finished, and changed nothing.' : 'The gate passed.';
}

export const presentGate = (result: GateResult): Presentation => ({
  title: headline(result),
  date: result.run.startedAt ?? undefined,
  data: result.report,
  blocks(medium) {
    const [next, command] = result.passed ? [] : nextSteps(result);
    return [
      { heading: headline(result), level: 1 },
      { ...viewVerdict(result.run), tone: result.passed ? 'good' : 'bad' },
      section('Next', next, code(command)),
      viewRun(command ? { ...result.run, resumeCommand: null } : result.run, medium),
    ];
  },
  cases: () => [runCase(result.run, result)],
});

const CHECK_LINES = 8;
const MESSAGE_LINES = 8;

/** A few lines for the end of a job's log. They are not wrapped, so that a command can be pasted. */
export function describeGate(result: GateResult, stored: string | undefined): string {
  const { verdict, tree, findings, checks, source, signals } = result.run;
  const { text, stance } = signals.prose;
  const { passedOver } = result.report;
  const changes = tree?.changes ?? [];
  const aside = (tree?.setAside ?? []).map((change) => `${change.path} (${change.aside})`);
  const failedOutput = checks.find(({ exit }) => !succeeded(exit))?.output.trimEnd();
  const sections = {
    work: [listSome(changes.filter(({ unexplained }) => !unexplained).map(describeChange), 10) || 'none'],
    'no work': aside.length > 0 ? [listSome(aside, 3)] : [],
    skipped: passedOver ? [`not taken for logs: ${listSome(passedOver)}`] : [],
    finding: mergeByCause(findings).map(describeFinding),
    check: failedOutput ? failedOutput.split(/\r?\n/).slice(-CHECK_LINES) : [],
    message: text && (!result.passed || stance === 'admits-failure') ? shorten(text) : [],
    next: result.passed ? [] : nextSteps(result),
    records: [dirname(source)],
    stored: stored ? [stored] : [],
  };
  const body = Object.entries(sections)
    .flatMap(([label, lines]) => lines.map((text) => `  ${`${label}:`.padEnd(9)}${oneLine(text)}\n`))
    .join('');
  return `\nagent-envelope: ${verdict}. ${oneLine(headline(result))}\n${body}`;
}

function shorten(message: string) {
  const lines = message
    .split(/\r?\n/)
    .filter((line) => line.trim())
    .map((line) => clip(line, 400));
  return lines.length > MESSAGE_LINES ? [...lines.slice(0, MESSAGE_LINES), '… The record has the rest.'] : lines;
}

// These findings come with many failures and cause none, so their advice is never the next step.
const symptoms = [
  'silent-success',
  'unbacked-claim',
  'unreported-change',
  'phantom-change',
  'head-moved',
  'work-elsewhere',
  'tests-edited',
  'missing-stderr',
  'diverted-output',
];

function nextSteps({ run: { retryable, resumeCommand, findings, verdict } }: GateResult): string[] {
  if (retryable) return ["The model's service failed before anything was attempted. Run it again."];
  const first = findings.find(({ id, followsFrom }) => !followsFrom && !symptoms.includes(id));
  if (first?.id === 'action-refused' && resumeCommand)
    return ['If it should have that access, resume it with:', resumeCommand];
  if (first) return [first.advice];
  return [`Read the agent's final message for why. If this outcome is fine, add "${verdict}" to --accept.`];
}
