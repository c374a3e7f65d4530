import { sum, unique } from '../../../base/lists.ts';
import { clip, listSome, plural } from '../../../base/text.ts';
import { isAhead } from '../../../model/grading/chance.ts';
import { succeeded } from '../../../model/schemas/observed.ts';
import { type TrialRun, totals } from '../../../model/schemas/runs.ts';
import type { Block, Cell, Content, Medium, Span, Tone } from '../../formats/document.ts';
import { dim, table } from '../pieces.ts';
import { describeBefore, describeEnding, formatCost, formatTime, formatTokens, tally, verdictTone } from '../words.ts';
import type { Arm } from './arms.ts';

/** How often each arm passed. An arm is called better only if its lead is unlikely to be chance. */
export function viewStanding(arms: Arm[]): Block {
  const scores = arms.map(({ label, passed, runs }) => ({ label, passed, runs: runs.length }));
  const [best, ...others] = scores.toSorted((a, b) => b.passed / b.runs - a.passed / a.runs);
  const isAll = scores.every(({ passed, runs }) => passed === runs);
  const note = `${hasChecks(arms) ? 'Checks can pass on wrong work' : 'With no --check, any work passes'}, so read the diffs.`;
  const say = (answer: string, isGood: boolean): Block => ({ answer, note, tone: isGood ? 'good' : 'warn' });
  if (!best?.passed) return { answer: 'No run passed.', tone: 'bad' };
  if (others.length === 0) return say(`${best.label} passed ${best.passed} of ${plural(best.runs, 'run')}.`, isAll);
  if (isAll) return say('Every run passed, so the counts name no winner.', true);
  const rivals = others.filter((other) => !isAhead(best, other)).map(({ label }) => label);
  if (rivals.length === 0) return say(`${best.label} passed most often, by more than chance explains.`, true);
  return say(`No winner: the runs are too few to tell ${best.label} from ${listSome(rivals, 3)}.`, false);
}

const hasChecks = (arms: Arm[]) => arms.some(({ runs }) => runs.some(({ checks }) => checks.length > 0));

const toneOf = (passed: number, of: number, none: Tone): Tone => (passed === of ? 'good' : passed > 0 ? 'warn' : none);

export function viewOutcomes(arms: Arm[], medium: Medium): Content {
  const isBrief = medium === 'brief';
  const isRepeated = arms.some(({ attempts }) => attempts.length > 1);
  const rows = arms.map((arm): Cell[] => {
    const { durationMs, costUsd, inputTokens, outputTokens } = totals(arm.attempts);
    const spent = ({ sum, runs, isPartial }: typeof costUsd, format: (figure: number) => string) => {
      if (sum === null) return isBrief ? 'unknown' : 'not reported';
      return `${isPartial ? 'at least ' : ''}${format(sum)}${runs < arm.attempts.length ? ` in ${plural(runs, 'run')}` : ''}`;
    };
    const tokens = spent(inputTokens, (input) => formatTokens(input, outputTokens.sum));
    const cells: Span[] = [
      { text: arm.label, note: describeBuild(arm) },
      viewVerdicts(arm),
      ...(hasChecks(arms) ? [viewChecks(arm)] : []),
      viewRefused(arm, isBrief ? 1 : 3),
      { text: spent(durationMs, formatTime) },
      {
        text: spent(costUsd, formatCost),
        note: inputTokens.sum === null ? undefined : `tokens: ${tokens}`,
        tone: costUsd.sum === null ? 'dim' : undefined,
      },
    ];
    return isBrief ? cells.map(({ text, tone }) => ({ text, tone })) : cells;
  });
  const inAll = isRepeated ? ' in all' : '';
  return table(
    ['Agent', 'Verdict', ...(hasChecks(arms) ? ['Checks'] : []), 'Refused', `Time${inAll}`, `Cost${inAll}`],
    rows,
  );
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
    tone: toneOf(passed, runs.length, verdictTone(verdicts.find((verdict) => verdict !== 'changed') ?? 'incomplete')),
  };
}

function viewChecks({ runs }: Arm): Span {
  const checked = runs.filter(({ checks }) => checks.length > 0);
  const passed = checked.filter(({ checks }) => checks.every(({ exit }) => succeeded(exit))).length;
  if (checked.length === 0) return dim('not run');
  return {
    text: checked.length > 1 ? `${passed}/${checked.length} passed` : passed > 0 ? 'passed' : 'failed',
    note: describeChecks(checked),
    tone: toneOf(passed, checked.length, 'bad'),
  };
}

/** Says how each check fared before the runs, since a check that already passed proves little. */
export function describeChecks(runs: TrialRun[]): string {
  const all = unique(
    runs.flatMap(({ checks }) => checks).map((check) => clip(check.command, 40) + describeBefore(check)),
  );
  return [...all.slice(0, 3), ...(all.length > 3 ? [`and ${all.length - 3} more`] : [])].join('\n');
}

function viewRefused({ runs }: Arm, most: number): Span {
  const named = unique(runs.flatMap(listRefused)).map((subject) => clip(subject, 20 * most));
  const count = sum(runs.map(({ refusals }) => refusals.length));
  if (count) return { text: listSome(named, most) || plural(count, 'call'), tone: 'warn' };
  return dim(runs.every(({ signals }) => signals.refused.answer === 'no') ? 'none seen' : 'not known');
}

const listRefused = ({ signals, commands }: TrialRun) => [
  ...signals.refused.paths,
  ...commands.filter(({ outcome }) => outcome === 'refused').map(({ command }) => command),
];
