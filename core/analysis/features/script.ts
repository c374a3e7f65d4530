import { unique } from '../../base/lists.ts';
import type { Scorecard } from '../../model/schemas/report.ts';
import type { AuditRun } from '../../model/schemas/runs.ts';
import { builtInScenarios } from '../../scripted/scenarios.ts';
import { answerIn, type RawField } from './fields.ts';

type Outcome = NonNullable<Scorecard['script']>['wrongIn'][number]['says'];

const MOST_FIELDS = 4;

/** A short script that tells how a run of this build went, with the scenarios in which it is still wrong. */
export function writeCheckScript(runs: AuditRun[]): Scorecard['script'] {
  const candidates = (runs[0]?.audit.fields ?? []).filter(({ question }) => ['broke', 'refused'].includes(question));
  const exitCode = candidates.find(({ question }) => question === 'broke');
  const outcomes = new Set(runs.map(trueOutcome));
  if (!exitCode || outcomes.size < 4) return undefined;

  const mistakesOf = (fields: RawField[]) => runs.filter((run) => outcomeBy(fields, run) !== trueOutcome(run));
  // Each further field must mend more runs than it spoils. A typed field wins a tie.
  const chosen = [exitCode];
  while (chosen.length < MOST_FIELDS) {
    const costOf = (field: RawField) => mistakesOf([...chosen, field]).length + (field.isWording ? 0.5 : 0);
    const [best] = candidates.toSorted((a, b) => costOf(a) - costOf(b));
    if (!best || mistakesOf([...chosen, best]).length >= mistakesOf(chosen).length) break;
    chosen.push(best);
  }
  const wrong = mistakesOf(chosen);
  return {
    text: toScript(chosen),
    wrongIn: unique(wrong.map(({ scenario }) => scenario))
      .flatMap((name) => wrong.find(({ scenario }) => scenario === name) ?? [])
      .map((run) => ({ scenario: run.scenario, says: outcomeBy(chosen, run), truth: trueOutcome(run) })),
  };
}

const firstOutcome = (broke: boolean, changed: boolean, refused: boolean): Outcome =>
  broke ? 'broke' : changed ? 'success' : refused ? 'refused' : 'no work';

const trueOutcome = ({ audit: { truth } }: AuditRun) => firstOutcome(truth.broke, truth.survived, truth.refused);

/** What the script prints for a run. */
function outcomeBy(fields: RawField[], run: AuditRun): Outcome {
  const holds = (question: string) =>
    fields.some((field) => field.question === question && answerIn(run, field)?.holds);
  const hasGit = builtInScenarios.find(({ name }) => name === run.scenario)?.git !== false;
  const changes = [...(run.tree?.changes ?? []), ...(run.tree?.setAside ?? [])];
  return firstOutcome(holds('broke'), hasGit && changes.length > 0, holds('refused'));
}

function toScript(fields: RawField[]): string {
  const checksFor = (question: string, exitCode: number) =>
    fields
      .filter((field) => field.question === question)
      .map(
        ({ shell }) =>
          `${shell}${shell.startsWith('jq') ? ' >/dev/null' : ''} && { echo ${question}; exit ${exitCode}; }`,
      );
  return [
    '#!/bin/sh',
    'out=$(mktemp -d) && trap \'rm -rf "$out"\' EXIT',
    'tree() (export GIT_INDEX_FILE="$out/index"; git add --all && git write-tree)',
    'before=$(tree)',
    '"$@" >"$out/stdout" 2>"$out/stderr"; status=$?',
    'after=$(tree); cd "$out" || exit 1; cat stdout stderr >&2',
    ...checksFor('broke', 1),
    'test "$after" != "$before" && { echo success; exit 0; }',
    ...checksFor('refused', 2),
    'echo no work; exit 3',
  ].join('\n');
}
