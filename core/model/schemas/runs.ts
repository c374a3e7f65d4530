import { sum } from '../../base/lists.ts';
import { shellLine } from '../../base/shell.ts';
import type { UsageFigure } from '../output/facts.ts';
import type { Run, Scorecard, Summary } from './report.ts';

export type AuditRun = Run & { scenario: string; audit: NonNullable<Run['audit']> };
export type TrialRun = Run & { trial: NonNullable<Run['trial']> };
export type BuildIdentity = Pick<Run, 'agent' | 'flags' | 'platform'>;

export const isAuditRun = (run: Run): run is AuditRun => run.audit !== null && run.scenario !== null;
export const isTrialRun = (run: Run): run is TrialRun => run.trial !== null;

export const labelAgent = ({ agent }: Pick<Run, 'agent'>): string =>
  agent?.name ? [agent.name, agent.version, agent.format].filter(Boolean).join(' ') : 'unknown agent';

/** Runs with the same key were made by the same build, in the same way. */
export const buildKey = (run: BuildIdentity): string =>
  [labelAgent(run), run.platform?.os, shellLine(run.flags)].filter(Boolean).join(' ');

/** The runs that a scorecard was made from. */
export const runsOf = ({ key }: Scorecard, runs: Run[]): AuditRun[] =>
  runs.filter(isAuditRun).filter((run) => buildKey(run) === key);

export const armKey = (run: TrialRun): string => `${buildKey(run)} ${run.trial.access}`;

export function totals(runs: Run[]): Pick<Summary, 'durationMs' | 'inputTokens' | 'outputTokens' | 'costUsd'> {
  const total = (figureOf: (run: Run) => number | null | undefined) => {
    const figures = runs.flatMap((run) => figureOf(run) ?? []);
    return { sum: sum(figures), runs: figures.length };
  };
  const isPartial = runs.some(({ usage }) => usage?.isPartial);
  const used = (figure: UsageFigure) => ({ ...total(({ usage }) => usage?.[figure]), ...(isPartial && { isPartial }) });
  return {
    durationMs: total(({ durationMs }) => durationMs),
    inputTokens: used('inputTokens'),
    outputTokens: used('outputTokens'),
    costUsd: used('costUsd'),
  };
}
