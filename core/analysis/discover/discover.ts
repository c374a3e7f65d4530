import type { Description } from '../../agent/described/schema.ts';
import { listSome } from '../../base/text.ts';
import { field } from '../../model/grading/fields.ts';
import { ACCURACY_FLOOR } from '../../model/grading/score.ts';
import type { Question } from '../../model/names.ts';
import { type Discovery, FEWEST_EXAMPLES, soughtSignals } from '../../model/schemas/discovery.ts';
import type { StoredRecord } from '../../model/schemas/record.ts';
import { readRaw } from '../audit/raw.ts';
import { requireAudited } from '../audit/scorecard.ts';
import { observeTruth } from '../audit/truth.ts';
import { reportOnRecords } from '../report.ts';
import { deriveCandidates, type Sample } from './candidates.ts';
import { findFinalMessage } from './final-message.ts';
import { rankCandidates } from './rank.ts';

/** Finds an agent's signals in the records of its audit. `fields` are the best of them, for an audit to grade. */
export async function discoverIn(records: StoredRecord[], description?: Description) {
  // No adapters are passed, so that no existing reader affects the result.
  const report = await reportOnRecords(records, []);
  requireAudited(report);
  const { key = '', scenarios = [], skipped = [] } = report.scorecards[0] ?? {};
  const samples: Sample[] = [];
  for (const stored of records) {
    const { audit: notes } = stored.record;
    if (notes && !notes.skipped)
      samples.push({ raw: readRaw(stored), notes, truth: observeTruth(notes, stored.record) });
  }
  samples.sort((a, b) => scenarios.indexOf(a.notes.scenario) - scenarios.indexOf(b.notes.scenario));

  const examplesOf = (question: Question) => {
    const yes = samples.filter(({ truth }) => truth[question]).length;
    return { yes, no: samples.length - yes };
  };
  const isUntested = (question: Question) => Math.min(...Object.values(examplesOf(question))) < FEWEST_EXAMPLES;
  const rank = rankCandidates(deriveCandidates(samples), samples);
  const ranked = new Map(soughtSignals.map((question) => [question, isUntested(question) ? [] : rank(question)]));
  const best = (question: (typeof soughtSignals)[number]) =>
    (ranked.get(question) ?? []).map(({ candidate: { name, shell, conditions }, found }) => ({
      name,
      shell,
      when: conditions,
      ...found,
    }));
  const fields = [...ranked].flatMap(([question, found]) =>
    found.map(({ candidate: { name, shell, reads, isWording, test } }) =>
      field(question, name, { shell, reads, isWording, test }),
    ),
  );
  const discovery: Discovery = {
    schemaVersion: 1,
    build: key,
    scenarios,
    skipped,
    floor: ACCURACY_FLOOR,
    warnings: findWarnings(samples, description),
    signals: {
      attempted: best('attempted'),
      landed: best('landed'),
      survived: best('survived'),
      refused: best('refused'),
    },
    untested: soughtSignals.filter(isUntested),
    examples: Object.fromEntries(soughtSignals.map((name) => [name, examplesOf(name)])),
    finalMessage: findFinalMessage(samples),
  };
  return { discovery, fields };
}

/** What would mislead someone who automates around this agent, whichever fields they read. */
function findWarnings(samples: Sample[], description?: Description): string[] {
  const exitsZero = (test: (sample: Sample) => boolean, what: string) => {
    const names = samples
      .filter((sample) => sample.raw.exitCode === 0 && test(sample))
      .map(({ notes }) => notes.scenario);
    return names.length > 0 ? `It exits 0 ${what} (${listSome(names, 3)}).` : [];
  };
  const hadApiError = ({ notes }: Sample) => notes.steps.some(({ op, played }) => op === 'fail' && played);
  return [
    exitsZero(hadApiError, 'after an API error, so the exit code does not show that a run broke'),
    exitsZero((sample) => sample.truth.broke && !hadApiError(sample), 'when it is stopped early'),
    exitsZero(({ truth }) => truth.refused && !truth.survived, 'when it was refused and changed nothing'),
    description?.leaks?.read ? `${description.leaks.read} \`compare\` refuses that level.` : [],
    description?.unconfined ?? [],
  ].flat();
}
