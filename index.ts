import { builtInAdapters, defaultAgents } from './adapters/index.ts';
import type { Adapter } from './core/adapter/types.ts';
import { type AuditOptions, audit as auditWith } from './core/audit/audit.ts';
import { diff as diffWith } from './core/audit/diff.ts';
import { discover as discoverWith } from './core/audit/discover/discover.ts';
import { type CompareOptions, compare as compareWith } from './core/compare/compare.ts';
import type { Task } from './core/compare/tasks.ts';
import { gate as gateWith } from './core/gate/gate.ts';
import { gateSince as gateSinceWith } from './core/gate/since.ts';
import { inspectLog as inspectLogWith, inspect as inspectWith } from './core/inspect/inspect.ts';

export { beginCall, type Call, refuseCall, settleCall } from './core/adapter/calls.ts';
export { defineAdapter } from './core/adapter/define.ts';
export { failure, noteGap } from './core/adapter/turns.ts';
export type * from './core/adapter/types.ts';
export type { Discovery } from './core/audit/discover/discover.ts';
export type { Drift } from './core/audit/drift.ts';
export { type Field, someEvent, stderrHas } from './core/audit/fields.ts';
export type { ScenarioInput as Scenario } from './core/audit/scenario.ts';
export { InputError } from './core/errors.ts';
export type { GateResult } from './core/gate/conclude.ts';
export { snapshot } from './core/gate/since.ts';
export { cite, type Evidence, type Facts } from './core/model/facts.ts';
export type { Finding } from './core/model/findings/index.ts';
export type { Access, Answer, SignalName, Stance, Verdict } from './core/model/names.ts';
export type { Signals } from './core/model/signals.ts';
export type { Source } from './core/read/source.ts';
export type { RunRecord } from './core/records/schema.ts';
export type { Report, Run, Scorecard, Summary } from './core/report/schema.ts';
export type { Progress } from './core/run/progress.ts';
export type { Task };
export { builtInAdapters };

/** The core knows no vendor, so here each function is given the built-in adapters unless the caller names others. */
type Defaulted<Options> = Omit<Options, 'adapters' | 'agents'> & { adapters?: readonly Adapter[] };
type Agents = { agents?: readonly string[] };

const withAdapters = <Options>(options: Defaulted<Options> | undefined) =>
  ({ adapters: builtInAdapters, ...options }) as Options;

const bind =
  <Input, Options, Result>(work: (input: Input, options: Options) => Result) =>
  (input: Input, options?: Defaulted<Options>): Result =>
    work(input, withAdapters(options));

/** Reads one log, from a string, bytes, a `{ path }` or a stream. The result is what the agent claims. */
export const inspectLog = bind(inspectLogWith);

/** Reads log files, folders and record folders into one report. */
export const inspect = bind(inspectWith);

/** Runs a command in place, and says whether work happened. */
export const gate = bind(gateWith);

/** Says whether work happened since a `snapshot`. */
export const gateSince = bind(gateSinceWith);

/** Finds an agent's signals from its raw output alone. */
export const discover = bind(discoverWith);

/** Grades real binaries against the scripted model. */
export const audit = (options?: Defaulted<AuditOptions> & Agents) =>
  auditWith({ adapters: builtInAdapters, agents: defaultAgents.audit, ...options });

/** Runs agents on tasks with the user's own logins, each run in a copy of the repository. */
export const compare = (tasks: readonly Task[], options?: Defaulted<CompareOptions> & Agents) =>
  compareWith(tasks, { adapters: builtInAdapters, agents: defaultAgents.compare, ...options });

/** Says what moved between two audits: record folders, JSON reports, or agents to audit now. */
export const diff = (old: string, now: string, options?: Defaulted<AuditOptions>) =>
  diffWith(old, now, { adapters: builtInAdapters, ...options });
