import type { Adapter } from '../../agent/types.ts';
import { InputError } from '../../base/errors.ts';
import { groupsOf, unique } from '../../base/lists.ts';
import { shellLine } from '../../base/shell.ts';
import { ACCURACY_FLOOR, type Score, score } from '../../model/grading/score.ts';
import { type Answer, type Question, questions, signalNames } from '../../model/names.ts';
import type { Report, Run, Scorecard, SkippedRun } from '../../model/schemas/report.ts';
import { type AuditRun, buildKey, isAuditRun } from '../../model/schemas/runs.ts';
import { decideFeatures } from '../features/decide.ts';
import { writeCheckScript } from '../features/script.ts';

/** One scorecard for each build, format, system and set of flags. */
export function buildScorecards(runs: Run[], skipped: SkippedRun[], adapters: readonly Adapter[]): Scorecard[] {
  const audited = runs.filter(isAuditRun);
  const lists = groupsOf(audited, buildKey).map(scenariosOf);
  const isCommon = (scenario: string) => lists.every((list) => list.includes(scenario));
  return groupsOf([...audited, ...skipped], buildKey).map((group) => {
    const adapter = adapters.find(({ name }) => name === group[0].agent?.name);
    return buildScorecard(group, adapter, isCommon);
  });
}

const scenariosOf = (runs: AuditRun[]) => unique(runs.map(({ scenario }) => scenario));

type Entry = AuditRun | SkippedRun;

function buildScorecard(
  all: [Entry, ...Entry[]],
  adapter: Adapter | undefined,
  isCommon: (scenario: string) => boolean,
) {
  const [{ agent, flags, platform }] = all;
  const runs = all.filter((entry) => 'audit' in entry);
  const scenarios = scenariosOf(runs);
  const skips = all.flatMap((entry) => ('audit' in entry || scenarios.includes(entry.scenario) ? [] : entry));
  const format = adapter?.formats[agent?.format ?? ''];
  const fields = (runs[0]?.audit.fields ?? [])
    .map(({ holds, places, ...field }, index) => ({
      ...field,
      ...scoreOn(runs, field.question, (run) => run.audit.fields[index]?.holds ?? 'absent'),
    }))
    .sort((a, b) => questions.indexOf(a.question) - questions.indexOf(b.question) || byStrength(a, b));
  const recommend = (question: Question) => {
    const best = fields.findLast((field) => field.question === question);
    return { question, field: best && (best.accuracy ?? 0) >= ACCURACY_FLOOR ? best.name : null };
  };
  return {
    key: buildKey(all[0]),
    agent,
    flags,
    platform,
    permissions: unique(runs.map(({ audit }) => shellLine(audit.permissions ?? []))).filter(Boolean),
    features: decideFeatures({ runs, skips, adapter }),
    script: format?.files || format?.client ? undefined : writeCheckScript(runs),
    scenarios,
    comparedOn: scenarios.some(isCommon) ? scenarios.filter(isCommon) : scenarios,
    skipped: [...new Map(skips.map(({ agent, flags, platform, ...skip }) => [skip.scenario, skip])).values()],
    signals: signalNames.map((name) => ({
      name,
      field: format?.signals?.[name] ?? null,
      ...scoreOn(runs, name, (run) => run.signals[name].answer),
    })),
    fields,
    isRead: Boolean(adapter?.reading && format?.signals),
    title: adapter?.title ?? agent?.name ?? '',
    leaks: [
      ...Object.entries(adapter?.leaks ?? {}).map(([access, how]) => ({ access, how, isRefused: true })),
      ...(adapter?.unconfined ? [{ access: 'write', how: adapter.unconfined, isRefused: false }] : []),
    ],
    messageLine: format?.messageLine ?? null,
    // Where the truth never varied, a field that always gives one answer would look perfect.
    untested: questions.filter((question) => scoreOn(runs, question, () => true).accuracy === null),
    recommended: questions.filter((question) => question !== 'prose').map(recommend),
  };
}

function scoreOn(runs: AuditRun[], question: Question, answerOf: (run: AuditRun) => Answer | boolean): Score {
  // Shell writes are no excuse for a field that says yes even when no write was tried.
  const isBlind = runs.some((run) => !run.audit.truth.attempted && answerOf(run) === true);
  const answers = runs.map((run) => {
    const byShell = !isBlind && run.audit.byShell.includes(question);
    return { scenario: run.scenario, answer: answerOf(run), truth: run.audit.truth[question], byShell };
  });
  return score(answers);
}

/** Weakest first. */
const byStrength = (a: Score, b: Score) => (a.accuracy ?? 0) - (b.accuracy ?? 0) || a.right.length - b.right.length;

/** An agent that played nothing was not audited, and must not look like an agent that did not change. */
export function requireAudited({ scorecards }: Report): void {
  const failed = scorecards.find(
    ({ scenarios, skipped }) => scenarios.length === 0 && skipped.some(({ kind }) => kind === 'not-run'),
  );
  const reason = failed?.skipped.find(({ kind }) => kind === 'not-run')?.reason;
  if (failed) throw new InputError(`${failed.key} could not be audited. ${reason}`);
}
