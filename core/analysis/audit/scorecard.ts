import type { Adapter } from '../../agent/types.ts';
import { groupBy, unique } from '../../base/lists.ts';
import { shellLine } from '../../base/shell.ts';
import { ACCURACY_FLOOR, type Score, score } from '../../model/grading/score.ts';
import { type Answer, type Question, questions, signalNames } from '../../model/names.ts';
import type { Run, Scorecard, SkippedRun } from '../../model/schemas/report.ts';
import { type AuditRun, buildKey, isAuditRun } from '../../model/schemas/runs.ts';

/** One scorecard for each build, format, system and set of flags. */
export function buildScorecards(runs: Run[], skipped: SkippedRun[], adapters: readonly Adapter[]): Scorecard[] {
  const played = groupBy(runs.filter(isAuditRun), buildKey);
  const left = groupBy(skipped, buildKey);
  const namesOf = (group: AuditRun[]) => unique(group.map(({ scenario }) => scenario));
  const lists = [...played.values()].map(namesOf);

  return [...new Map([...left, ...played] as [string, [SkippedRun | AuditRun]][])].map(
    ([key, [{ agent, flags, platform }]]) => {
      const group = played.get(key) ?? [];
      const scenarios = namesOf(group);
      const common = scenarios.filter((name) => lists.every((list) => list.includes(name)));
      const adapter = adapters.find(({ name }) => name === agent?.name);
      const format = adapter?.formats[agent?.format ?? ''];
      const scoreOn = (question: Question, answerOf: (run: AuditRun) => Answer | boolean): Score => {
        // A field that says yes when no write was tried is wrong by itself, so its errors are not put down to the shell.
        const isBlind = group.some((run) => !run.audit.truth.attempted && answerOf(run) === true);
        return score(
          group.map((run) => ({
            scenario: run.scenario,
            answer: answerOf(run),
            truth: run.audit.truth[question],
            byShell: !isBlind && run.audit.byShell.includes(question),
          })),
        );
      };

      const fields = (group[0]?.audit.fields ?? [])
        .map(({ name, question, shell }, index) => ({
          name,
          question,
          shell,
          ...scoreOn(question, (run) => run.audit.fields[index]?.holds ?? 'absent'),
        }))
        .sort((a, b) => questions.indexOf(a.question) - questions.indexOf(b.question) || byStrength(a, b));
      const skips = (left.get(key) ?? []).filter(({ scenario }) => !scenarios.includes(scenario));
      // Where the truth never varied, a field that always gives one answer would look perfect.
      const untested = questions.filter((question) => scoreOn(question, () => true).accuracy === null);
      return {
        key,
        agent,
        flags,
        platform,
        permissions: unique(group.map(({ audit }) => shellLine(audit.permissions ?? []))).filter(Boolean),
        scenarios,
        comparedOn: common.length > 0 ? common : scenarios,
        skipped: [
          ...new Map(skips.map(({ scenario, kind, reason }) => [scenario, { scenario, kind, reason }])).values(),
        ],
        signals: signalNames.map((name) => ({
          name,
          field: format?.signals?.[name] ?? null,
          ...scoreOn(name, (run) => run.signals[name].answer),
        })),
        fields,
        isRead: Boolean(adapter?.reading && format?.signals),
        title: adapter?.title ?? agent?.name ?? '',
        leaks: [
          ...Object.entries(adapter?.leaks ?? {}).map(([access, how]) => ({ access, how, isRefused: true })),
          ...(adapter?.unconfined ? [{ access: 'write', how: adapter.unconfined, isRefused: false }] : []),
        ],
        messageLine: format?.messageLine ?? null,
        untested,
        recommended: questions
          .filter((question) => question !== 'prose')
          .map((question) => {
            const best = fields.findLast((field) => field.question === question);
            const isGood = best && (best.accuracy ?? 0) >= ACCURACY_FLOOR;
            return { question, field: isGood ? best.name : null };
          }),
      };
    },
  );
}

/** Weakest first. */
const byStrength = (a: Score, b: Score) => (a.accuracy ?? 0) - (b.accuracy ?? 0) || a.right.length - b.right.length;
