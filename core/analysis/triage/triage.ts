import { sessionFilesOf } from '../../agent/session-format.ts';
import type { Adapter } from '../../agent/types.ts';
import { compareText, groupBy, groupsOf } from '../../base/lists.ts';
import { holdsMask } from '../../base/masks.ts';
import { shellLine } from '../../base/shell.ts';
import { verdicts } from '../../model/names.ts';
import type { Run } from '../../model/schemas/report.ts';
import { type Concern, concerns, type Triage } from '../../model/schemas/triage.ts';
import { diagnose } from './diagnose.ts';
import { groupRefusals } from './refusals.ts';

/** Ranks runs by what deserves a look, and counts the repeats of each cause once. */
export function triage(runs: Run[], adapters: readonly Adapter[]): Omit<Triage, 'filteredOut' | 'withoutTurns'> {
  const newestFirst = runs.toSorted((a, b) => compareText(b.startedAt ?? '', a.startedAt ?? ''));
  const refusals = groupRefusals(newestFirst, adapters);
  const commonestRefusal = new Map(
    refusals.toReversed().flatMap((group) => group.runs.map((source) => [source, group])),
  );
  const ranked = newestFirst
    .map((run) => ({ run, ...diagnose(run, commonestRefusal.get(run.source)) }))
    .sort(byConcern);
  const causes = groupsOf(ranked, ({ concern, cause, key = cause }) => `${concern} ${key}`)
    .map((group) => {
      const [{ concern, cause, next }] = group;
      return { concern, reason: cause, next, runs: group.map(({ run }) => run.source) };
    })
    .sort((a, b) => byConcern(a, b) || b.runs.length - a.runs.length);
  const runsWith = (...wanted: Concern[]) =>
    causes.flatMap(({ concern, runs }) => (wanted.includes(concern) ? runs : []));
  const byVerdict = groupBy(runs, ({ verdict }) => verdict);
  return {
    verdicts: Object.fromEntries(
      verdicts.filter((verdict) => byVerdict.has(verdict)).map((verdict) => [verdict, byVerdict.get(verdict)?.length]),
    ),
    causes,
    unbacked: runsWith('unbacked-claim'),
    unchecked: runsWith('doubtful-claim', 'unchecked-claim'),
    refusals,
    breaks: causes.flatMap(({ concern, ...cause }) => (concern === 'broke' ? cause : [])),
    runs: ranked.map(({ run, concern, reason, next }) => {
      const { source, verdict } = run;
      return { source, verdict, concern, reason, next, resume: resumeLine(run, adapters) };
    }),
  };
}

const byConcern = (a: { concern: Concern }, b: { concern: Concern }) =>
  concerns.indexOf(a.concern) - concerns.indexOf(b.concern);

/** The id and the folder come from a log, so only plain ones go into a line that the user may paste. */
function resumeLine({ agent, sessionId, project = '', parentSession }: Run, adapters: readonly Adapter[]) {
  const adapter = adapters.find(({ name }) => name === agent?.name);
  const flag = agent?.format === 'session' && sessionFilesOf(adapter)?.resume;
  const id = parentSession ?? sessionId ?? '';
  if (!adapter || !flag || !/^\w[\w.-]*$/.test(id)) return null;
  const isPlainFolder = /^(?:\/|[a-z]:[\\/])\P{C}*$/iu.test(project) && !holdsMask(project);
  return [...(isPlainFolder ? [['cd', project]] : []), [adapter.bin, flag, id]].map(shellLine).join(' && ');
}
