import { sum, unique } from '../../../base/lists.ts';
import { clip, listSome, plural } from '../../../base/text.ts';
import { isAhead } from '../../../model/grading/chance.ts';
import { succeeded } from '../../../model/schemas/observed.ts';
import { type TrialRun, totals } from '../../../model/schemas/runs.ts';
import type { Block, Cell, Medium, Span, Table } from '../../formats/document.ts';
import { describeEnding, formatCost, formatTime, formatTokens, NOT_REPORTED, tally, verdictTone } from '../words.ts';
import type { Arm } from './arms.ts';

/** How often each arm passed. One is called better only where chance would seldom give such a lead. */
export function viewStanding(arms: Arm[]): Block {
  const scores = arms.map(({ label, passed, runs }) => ({ label, passed, runs: runs.length }));
  const [best, ...others] = scores.toSorted((a, b) => b.passed / b.runs - a.passed / a.runs);
  const isAll = scores.every(({ passed, runs }) => passed === runs);
  const isNone = scores.every(({ passed }) => passed === 0);
  const hasChecks = arms.some(({ runs }) => runs.some(({ checks }) => checks.length > 0));
  const caution = hasChecks
    ? 'Checks can pass on wrong work, so read the diffs.'
    : 'With no --check, any work passes, so read the diffs.';
  if (!best || isNone) return { answer: 'No run passed.', tone: 'bad' };
  if (others.length === 0)
    return {
      answer: `${best.label} passed ${best.passed} of ${plural(best.runs, 'run')}.`,
      note: caution,
      tone: isAll ? 'good' : 'warn',
    };
  if (isAll) return { answer: 'Every run passed, so the counts name no winner.', note: caution, tone: 'good' };
  const rivals = others.filter((other) => !isAhead(best, other)).map(({ label }) => label);
  return rivals.length === 0
    ? { answer: `${best.label} passed most often, by more than chance explains.`, note: caution, tone: 'good' }
    : {
        answer: `No winner: the runs are too few to tell ${best.label} from ${listSome(rivals, 3)}.`,
        note: caution,
        tone: 'warn',
      };
}

export function viewOutcomes(arms: Arm[], medium: Medium): Table {
  const isBrief = medium === 'brief';
  const hasChecks = arms.some(({ runs }) => runs.some(({ checks }) => checks.length > 0));
  const isRepeated = arms.some(({ attempts }) => attempts.length > 1);
  const rows = arms.map((arm): Cell[] => {
    const { durationMs, costUsd, inputTokens, outputTokens } = totals(arm.attempts);
    const spent = ({ sum, runs }: typeof costUsd, format: (figure: number) => string) =>
      sum === null
        ? isBrief
          ? 'unknown'
          : NOT_REPORTED
        : `${format(sum)}${runs < arm.attempts.length ? ` in ${plural(runs, 'run')}` : ''}`;
    const tokens =
      inputTokens.sum === null ? undefined : spent(inputTokens, (input) => `${formatTokens(input, outputTokens.sum)}`);
    const cells: Span[] = [
      { text: arm.label, note: describeBuild(arm) },
      viewVerdicts(arm),
      ...(hasChecks ? [viewChecks(arm)] : []),
      viewRefused(arm, isBrief ? 1 : 3),
      { text: spent(durationMs, formatTime) },
      {
        text: spent(costUsd, formatCost),
        note: tokens && `tokens: ${tokens}`,
        tone: costUsd.sum === null ? 'dim' : undefined,
      },
    ];
    return isBrief ? cells.map(({ text, tone }) => ({ text, tone })) : cells;
  });
  const inAll = isRepeated ? ' in all' : '';
  return {
    head: ['Agent', 'Verdict', ...(hasChecks ? ['Checks'] : []), 'Refused', `Time${inAll}`, `Cost${inAll}`],
    rows,
  };
}

function describeBuild({ attempts }: Arm) {
  const [{ agent, trial }] = attempts;
  const models = unique(attempts.flatMap(({ model }) => model ?? []));
  return [[agent?.version, `${trial.access} access`].filter(Boolean).join(', '), ...models].join('\n');
}

function viewVerdicts({ attempts, runs, passed }: Arm): Span {
  const verdicts = runs.map(({ verdict }) => verdict);
  const counts = unique(verdicts).map((verdict) =>
    runs.length === 1 ? verdict : `${verdict} ${verdicts.filter((other) => other === verdict).length}/${runs.length}`,
  );
  const retried = attempts.length - runs.length;
  return {
    text: [...counts, ...(retried > 0 ? [`${retried} retried`] : [])].join('\n'),
    note: tally(runs.map((run) => describeEnding(run).replace(/^.*, /, ''))),
    tone:
      passed === runs.length
        ? 'good'
        : passed > 0
          ? 'warn'
          : verdictTone(verdicts.find((verdict) => verdict !== 'changed') ?? 'incomplete'),
  };
}

function viewChecks({ runs }: Arm): Span {
  const checked = runs.filter(({ checks }) => checks.length > 0);
  const passed = checked.filter(({ checks }) => checks.every(({ exit }) => succeeded(exit))).length;
  if (checked.length === 0) return { text: 'not run', tone: 'dim' };
  return {
    text: checked.length > 1 ? `${passed}/${checked.length} passed` : passed > 0 ? 'passed' : 'failed',
    note: describeChecks(checked),
    tone: passed === checked.length ? 'good' : passed > 0 ? 'warn' : 'bad',
  };
}

/** A check that passed before any run shows little by passing after one. */
export function describeChecks(runs: TrialRun[]): string {
  const checks = runs
    .flatMap((run) => run.checks)
    .map(
      ({ command, passedBefore }) =>
        `${clip(command, 40)}${passedBefore === null ? '' : ` (${passedBefore ? 'passed' : 'failed'} before)`}`,
    );
  const all = unique(checks);
  return [...all.slice(0, 3), ...(all.length > 3 ? [`and ${all.length - 3} more`] : [])].join('\n');
}

function viewRefused({ runs }: Arm, most: number): Span {
  const named = unique(runs.flatMap(listRefused)).map((subject) => clip(subject, 20 * most));
  const count = sum(runs.map(({ refusals }) => refusals.length));
  if (count) return { text: listSome(named, most) || plural(count, 'call'), tone: 'warn' };
  return {
    text: runs.every(({ signals }) => signals.refused.answer === 'no') ? 'none seen' : 'not known',
    tone: 'dim',
  };
}

const listRefused = ({ signals, commands }: TrialRun) => [
  ...signals.refused.paths,
  ...commands.filter(({ outcome }) => outcome === 'refused').map(({ command }) => command),
];
