import type { Adapter } from '../../agent/types.ts';
import { compareText, groupBy, groupsOf } from '../../base/lists.ts';
import { clip, listSome } from '../../base/text.ts';
import { pathsOf } from '../../model/judging/signals.ts';
import { verdictMeanings } from '../../model/judging/verdict.ts';
import { type Verdict, verdicts } from '../../model/names.ts';
import type { Run } from '../../model/schemas/report.ts';
import type { RankedRun, Triage } from '../../model/schemas/triage.ts';
import { groupRefusals } from './refusals.ts';

/** The verdicts, worst first, each with the findings that can be its cause. */
const causes: Record<Verdict, RegExp> = {
  broke: /^(?:cut-off|run-failed|contradictory-status)$/,
  incomplete: /^(?:check-|expect-unmet|forbidden-change|blocked-path)/,
  refused: /^action-refused$/,
  'write-failed': /^(?:write-failed|blocked-path)$/,
  reverted: /^$/,
  unknown: /^(?!silent-success|unbacked-claim|several-sessions)/,
  unchanged: /^(?:ignored-write|outside-workspace|tools-withheld)$/,
  changed: /^$/,
};

export function triage(runs: Run[], adapters: readonly Adapter[]): Omit<Triage, 'filteredOut' | 'withoutTurns'> {
  const badness = (run: Run) => (isUnbacked(run) ? -1 : Object.keys(causes).indexOf(run.verdict));
  const sorted = runs.toSorted((a, b) => badness(a) - badness(b) || compareText(b.startedAt ?? '', a.startedAt ?? ''));
  const byVerdict = groupBy(runs, ({ verdict }) => verdict);
  const broken = sorted.filter(({ verdict }) => verdict === 'broke');
  return {
    verdicts: Object.fromEntries(
      verdicts.filter((verdict) => byVerdict.has(verdict)).map((verdict) => [verdict, byVerdict.get(verdict)?.length]),
    ),
    unbacked: sourcesOf(sorted.filter(isUnbacked)),
    unchecked: sourcesOf(sorted.filter(isUnchecked)),
    refusals: groupRefusals(sorted, adapters),
    breaks: groupsOf(broken, (run) => withoutParticulars(explain(run).reason))
      .map((group) => ({ reason: explain(group[0]).reason, runs: sourcesOf(group) }))
      .sort((a, b) => b.runs.length - a.runs.length),
    runs: sorted.map(rank),
  };
}

const sourcesOf = (runs: Run[]) => runs.map(({ source }) => source);

const isUnbacked = ({ findings }: Run) => findings.some(({ id }) => id === 'unbacked-claim');

const isUnchecked = (run: Run) =>
  run.signals.prose.stance === 'claims-success' && !isUnbacked(run) && workOf(run).length === 0 && !hasUnnamedWork(run);

const workOf = ({ tree, signals }: Run) =>
  tree ? pathsOf(tree.changes.filter(({ unexplained }) => !unexplained)) : signals.survived.paths;

const hasUnnamedWork = ({ tree, signals }: Run) => !tree && signals.survived.answer === 'yes';

/** Two reasons are the same if only their ids, addresses and figures differ. An HTTP status is no such figure. */
const withoutParticulars = (reason: string) =>
  reason
    .replace(/https?:\/\/\S+/g, '')
    .replace(/[\w-]*\d[\w-]*/g, (word) => (/^[45]\d\d$/.test(word) ? word : ''))
    .slice(0, 120);

function rank(run: Run): RankedRun {
  const { source, verdict, signals } = run;
  const { reason, next } = explain(run);
  const isClaim = isUnbacked(run) || isUnchecked(run);
  return { source, verdict, reason: isClaim ? `Claims success ("${signals.prose.phrase}"). ${reason}` : reason, next };
}

function explain(run: Run): Pick<RankedRun, 'reason' | 'next'> {
  const { verdict, findings, signals, ending } = run;
  const cause = findings.find(({ id }) => causes[verdict].test(id));
  if (cause) return { reason: clip(cause.message.replace(/\s+/g, ' '), 300), next: cause.advice };
  if (verdict === 'broke') return { reason: `It ended with ${ending.signal ?? ending.exitCode}.`, next: null };
  const paths = verdict === 'reverted' ? signals.landed.paths : workOf(run);
  const lead = verdict === 'reverted' ? 'Wrote and then undid' : 'Changed';
  return { reason: paths.length > 0 ? `${lead} ${listSome(paths, 3)}` : verdictMeanings[verdict], next: null };
}
