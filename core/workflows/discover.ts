import { adapterFrom } from '../agent/described/adapter.ts';
import type { Description } from '../agent/described/schema.ts';
import { parseAgent } from '../agent/spec.ts';
import { readRaw } from '../analysis/audit/raw.ts';
import { observeTruth } from '../analysis/audit/truth.ts';
import { deriveCandidates, type Sample } from '../analysis/discover/candidates.ts';
import { findFinalMessage } from '../analysis/discover/final-message.ts';
import { rankCandidates } from '../analysis/discover/rank.ts';
import { findWarnings } from '../analysis/discover/warnings.ts';
import { dropWrongRules } from '../analysis/learn/check.ts';
import { summariseLearnt } from '../analysis/learn/summary.ts';
import { reportOnRecords } from '../analysis/report.ts';
import { InputError } from '../base/errors.ts';
import { ACCURACY_FLOOR } from '../model/grading/score.ts';
import type { Question } from '../model/names.ts';
import { type Discovery, FEWEST_EXAMPLES, soughtSignals } from '../model/schemas/discovery.ts';
import type { StoredRecord } from '../model/schemas/record.ts';
import { isAuditRun } from '../model/schemas/runs.ts';
import { loadScenarios } from '../scripted/load.ts';
import { checkSavePath, writeDescription } from '../store/write-description.ts';
import { type AuditOptions, recordAudit, requireAudited } from './audit/audit.ts';
import { learn } from './learn/learn.ts';

export interface DiscoverOptions extends Omit<AuditOptions, 'agents'> {
  /** Where to write the agent's description, with all that was learnt. */
  save?: string | undefined;
}

/** Plays the scenarios, and finds the agent's signals from its raw output alone. A description is filled in first. */
export async function discover(agent: string, options: DiscoverOptions): Promise<Discovery> {
  const { save, signal, adapters } = options;
  const { name, description: given } = parseAgent(agent, adapters).adapter;
  if (save && !given)
    throw new InputError(
      `${name} is written in code, so there is no description to save. Pass one with --adapter FILE.yaml.`,
    );
  if (save) checkSavePath(save);
  // A mistyped scenario is told before the learning, not after it.
  loadScenarios(options.scenarios ?? []);

  const learnt = given && !(given.tools && given.reader) ? await learn(given, { ...options, agents: [agent] }) : given;
  const records = await recordAudit({
    ...options,
    agents: [agent],
    adapters: learnt ? [adapterFrom(learnt)] : adapters,
  });
  signal?.throwIfAborted();
  const discovery = await discoverIn(records, learnt);
  if (!learnt) return discovery;

  const readWith = (description: Description) => reportOnRecords(records, [adapterFrom(description)]);
  const reader =
    given?.reader ?? (learnt.reader && dropWrongRules(learnt.reader, (await readWith(learnt)).runs.filter(isAuditRun)));
  const description = { ...learnt, reader, fields: learnt.fields ?? fieldsFor(discovery, reader) };
  if (save) writeDescription(save, description);
  return { ...discovery, described: summariseLearnt(description, await readWith(description), save) };
}

/** The best field for each signal, and the event that says that a run failed. */
function fieldsFor({ signals }: Discovery, reader: Description['reader']): Description['fields'] {
  const failure = reader?.rules.find(({ end }) => end?.state === 'failed')?.when;
  const best = soughtSignals.map((question) => ({ question, when: signals[question].find(({ when }) => when)?.when }));
  return [...best, { question: 'broke' as const, when: failure }].flatMap(({ question, when }) =>
    when ? { question, when } : [],
  );
}

export async function discoverIn(records: StoredRecord[], description?: Description): Promise<Discovery> {
  // With no adapters, no reader has a say.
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
  const best = (question: Question) => (isUntested(question) ? [] : rank(question));
  return {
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
}
