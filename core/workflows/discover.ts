import { adapterFrom } from '../agent/described/adapter.ts';
import type { Description } from '../agent/described/schema.ts';
import { parseAgent } from '../agent/spec.ts';
import type { Adapter } from '../agent/types.ts';
import { discoverIn } from '../analysis/discover/discover.ts';
import { dropWrongRules } from '../analysis/learn/check.ts';
import { summariseLearnt } from '../analysis/learn/summary.ts';
import { reportOnRecords } from '../analysis/report.ts';
import { InputError } from '../base/errors.ts';
import type { Field } from '../model/grading/fields.ts';
import { type Discovery, soughtSignals } from '../model/schemas/discovery.ts';
import { isAuditRun } from '../model/schemas/runs.ts';
import { loadScenarios } from '../scripted/load.ts';
import { checkSavePath, writeDescription } from '../store/write-description.ts';
import { silent, withoutRepeats } from '../system/progress.ts';
import { type AuditOptions, recordAudit } from './audit.ts';
import { learn } from './learn/learn.ts';

export interface DiscoverOptions extends Omit<AuditOptions, 'agents'> {
  /** Where to write the agent's description, with all that was learnt. */
  save?: string | undefined;
}

/** Plays the scenarios, and finds the agent's signals from its raw output alone. A description is filled in first. */
export async function discover(agent: string, options: DiscoverOptions): Promise<Discovery> {
  const { save, signal, adapters } = options;
  const { adapter, format } = parseAgent(agent, adapters);
  const { name, description: given } = adapter;
  // A two-way interface has its reader already.
  const needsReader = !adapter.formats[format]?.client;
  if (save && !given)
    throw new InputError(
      `${name} is written in code, so there is no description to save. Pass one with --adapter FILE.yaml.`,
    );
  if (save) checkSavePath(save);
  // A mistyped scenario is told before the learning, not after it.
  loadScenarios(options.scenarios ?? []);

  // Learning and auditing each look for the agent, and would each say what they found.
  const shared = { ...options, agents: [agent], progress: withoutRepeats(options.progress ?? silent) };
  const learnt = given && !(given.tools && (given.reader || !needsReader)) ? await learn(given, shared) : given;
  const records = await recordAudit({ ...shared, adapters: learnt ? [adapterFrom(learnt)] : adapters });
  signal?.throwIfAborted();
  const { discovery, fields } = await discoverIn(records, learnt);
  // An agent on record keeps its own fields, so that its table is the one that `audit` and `signals` give.
  const scoreWith = async (used: Adapter) =>
    (await reportOnRecords(records, [adapter.measured?.() ? adapter : withFields(used, format, fields)])).scorecards;
  if (!learnt) return { ...discovery, scorecards: await scoreWith(adapter) };

  const readWith = (description: Description) => reportOnRecords(records, [adapterFrom(description)]);
  const reader =
    given?.reader ?? (learnt.reader && dropWrongRules(learnt.reader, (await readWith(learnt)).runs.filter(isAuditRun)));
  const description = {
    ...learnt,
    reader,
    fields: learnt.fields ?? (needsReader ? fieldsFor(discovery, reader) : undefined),
  };
  if (save) writeDescription(save, description);
  return {
    ...discovery,
    scorecards: await scoreWith(adapterFrom(description)),
    described: summariseLearnt(description, await readWith(description), save),
  };
}

function withFields(adapter: Adapter, name: string, found: Field[]): Adapter {
  const { fields = [], ...format } = adapter.formats[name] ?? {};
  const isNew = (one: Field) => !fields.some(({ name, question }) => name === one.name && question === one.question);
  return {
    ...adapter,
    formats: { ...adapter.formats, [name]: { ...format, fields: [...fields, ...found.filter(isNew)] } },
  };
}

/** The best field for each signal, and the event that says that a run failed. */
function fieldsFor({ signals }: Discovery, reader: Description['reader']): Description['fields'] {
  const failure = reader?.rules.find(({ end }) => end?.state === 'failed')?.when;
  const best = soughtSignals.map((question) => ({ question, when: signals[question].find(({ when }) => when)?.when }));
  return [...best, { question: 'broke' as const, when: failure }].flatMap(({ question, when }) =>
    when ? { question, when } : [],
  );
}
