import { builtInAdapters, defaultAgents } from './adapters/index.ts';
import type { Adapter } from './core/agent/types.ts';
import type { Source } from './core/system/source.ts';
import { type AuditOptions, type ReproOption, audit as runAudit } from './core/workflows/audit.ts';
import { type CompareOptions, compare as runCompare } from './core/workflows/compare/compare.ts';
import type { Task } from './core/workflows/compare/tasks.ts';
import { type DiffOptions, diff as runDiff } from './core/workflows/diff.ts';
import { type DiscoverOptions, discover as runDiscover } from './core/workflows/discover.ts';
import { type GateCommandOptions, gate as runGate } from './core/workflows/gate/gate.ts';
import {
  type GateSinceOptions,
  gateSince as runGateSince,
  snapshot as runSnapshot,
  type SnapshotOptions,
} from './core/workflows/gate/since.ts';
import { type HistoryOptions, history as runHistory } from './core/workflows/history/history.ts';
import { type InspectOptions, inspect as runInspect, inspectLog as runInspectLog } from './core/workflows/inspect.ts';
import { type RehearseOptions, rehearse as runRehearse } from './core/workflows/rehearse/rehearse.ts';

export { defineAdapter } from './core/agent/define.ts';
export { adapterFrom } from './core/agent/described/adapter.ts';
export type { Description } from './core/agent/described/schema.ts';
export { readEvents } from './core/agent/reading.ts';
export type { Rehearsing } from './core/agent/rehearsing.ts';
export { stepsFrom } from './core/agent/steps.ts';
export type * from './core/agent/types.ts';
export { InputError } from './core/base/errors.ts';
export type { Finding } from './core/model/findings/index.ts';
export { type Field, someEvent, stderrHas } from './core/model/grading/fields.ts';
export type { Signals } from './core/model/judging/signals.ts';
export type { Access, Answer, SignalName, Stance, Verdict } from './core/model/names.ts';
export { beginCall, type Call, refuseCall, settleCall } from './core/model/output/calls.ts';
export { failure } from './core/model/output/endings.ts';
export type { AgentEvent } from './core/model/output/events.ts';
export { cite, type Evidence, type Facts } from './core/model/output/facts.ts';
export { noteGap } from './core/model/output/flaws.ts';
export { harmless, type Tool, type Tools } from './core/model/output/tools.ts';
export type { Discovery } from './core/model/schemas/discovery.ts';
export type { Drift } from './core/model/schemas/drift.ts';
export type { History } from './core/model/schemas/history.ts';
export type { RunRecord } from './core/model/schemas/record.ts';
export type { Rehearsal } from './core/model/schemas/rehearsal.ts';
export type { Report, Run, Scorecard, Summary } from './core/model/schemas/report.ts';
export type { GateResult } from './core/model/schemas/results.ts';
export { type Format, type RenderOptions, type Result, render } from './core/render/render.ts';
export { loadAdapter } from './core/store/plug-ins.ts';
export type { Progress } from './core/system/progress.ts';
export type { Source, Task };
export { builtInAdapters };

// The core knows no vendor, so the adapters are filled in here.
const withAdapters = <Options extends { adapters?: readonly Adapter[] }>(options?: Options) => ({
  ...(options as Options),
  adapters: options?.adapters ?? builtInAdapters,
});

/** Reads one log, from a string, bytes, a `{ path }` or a stream. The result is what the agent claims. */
export const inspectLog = async (stdout: Source, options?: Partial<InspectOptions>) =>
  runInspectLog(stdout, withAdapters(options));

/** Reads log files, folders and record folders into one report. */
export const inspect = async (paths: readonly string[], options?: Partial<InspectOptions>) =>
  runInspect(paths, withAdapters(options));

/** Runs a command in place, and says whether work happened. */
export const gate = async (command: readonly string[], options?: Partial<GateCommandOptions>) =>
  runGate(command, withAdapters(options));

/** Measures the tree into a file, before another step runs the agent. */
export const snapshot = async (file: string, options?: SnapshotOptions) => runSnapshot(file, options);

/** Says whether work happened since a `snapshot`. */
export const gateSince = async (file: string, options?: Partial<GateSinceOptions>) =>
  runGateSince(file, withAdapters(options));

/** Tries what an agent's command can and cannot do, with the user's settings and a scripted model. */
export const rehearse = async (command: readonly string[], options?: Partial<RehearseOptions>) =>
  runRehearse(command, withAdapters(options));

/** Grades real binaries against the scripted model. */
export const audit = async (options?: Partial<AuditOptions> & ReproOption) =>
  runAudit({ ...withAdapters(options), agents: options?.agents ?? defaultAgents.audit });

/** Runs agents on tasks with the user's own logins, each run in a copy of the repository. */
export const compare = async (tasks: readonly Task[], options?: Partial<CompareOptions>) =>
  runCompare(tasks, { ...withAdapters(options), agents: options?.agents ?? defaultAgents.compare });

/** Says what moved between two audits: record folders, JSON reports, or agents to audit now. */
export const diff = async (old: string, now: string, options?: Partial<DiffOptions>) =>
  runDiff(old, now, withAdapters(options));

/** Finds the releases at which an agent's contract moved. It takes `name[@from..to][:format]`. */
export const history = async (target: string, options?: Partial<HistoryOptions>) =>
  runHistory(target, withAdapters(options));

/** Finds an agent's signals from its raw output alone. */
export const discover = async (agent: string, options?: Partial<DiscoverOptions>) =>
  runDiscover(agent, withAdapters(options));
