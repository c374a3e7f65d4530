export { builtInAdapters } from './adapters/index.ts';
export { defineAdapter } from './core/agent/define.ts';
export { adapterFrom } from './core/agent/described/adapter.ts';
export type { Description } from './core/agent/described/schema.ts';
export { readEvents } from './core/agent/reading.ts';
export type { Problem, Rehearsing, SetupChange } from './core/agent/rehearsing.ts';
export type { SessionFiles } from './core/agent/sessions.ts';
export { stepsFrom } from './core/agent/steps.ts';
export type * from './core/agent/types.ts';
export { InputError } from './core/base/errors.ts';
export type { FeatureId, Support } from './core/model/features/catalogue.ts';
export type { FindingId } from './core/model/findings/catalogue.ts';
export type { Finding } from './core/model/findings/index.ts';
export { type Field, someEvent, stderrHas } from './core/model/grading/fields.ts';
export type { Signals } from './core/model/judging/signals.ts';
export type { Access, Answer, SignalName, Stance, Verdict } from './core/model/names.ts';
export type { AgentEvent } from './core/model/output/events.ts';
export type { Evidence, Facts, LogPosition } from './core/model/output/facts.ts';
export { harmless, type Tool, type Tools } from './core/model/output/tools.ts';
export type { Discovery } from './core/model/schemas/discovery.ts';
export type { Drift } from './core/model/schemas/drift.ts';
export type { BuildFeatures, FeatureCell, SignalsData, SignalsTable } from './core/model/schemas/features.ts';
export type { GradedScenario, Grading } from './core/model/schemas/grading.ts';
export type { History } from './core/model/schemas/history.ts';
export type { RunRecord } from './core/model/schemas/record.ts';
export type { Rehearsal, WorkflowRehearsal } from './core/model/schemas/rehearsal.ts';
export type { Report, Run, Scorecard, Summary } from './core/model/schemas/report.ts';
export type { GateResult } from './core/model/schemas/results.ts';
export type { Format, RenderOptions, Result } from './core/render/render.ts';
export { loadAdapter } from './core/store/plug-ins.ts';
export type { Progress } from './core/system/progress.ts';
export type { Source } from './core/system/source.ts';
export type { Task } from './core/workflows/compare/tasks.ts';
export type { GatedFunction } from './core/workflows/gate/call-function.ts';
export type { OwnScenario, ScriptedAgent, ScriptedRun } from './core/workflows/grade/scripted-agent.ts';
export * from './library/functions.ts';
export type {
  AuditOptions,
  CompareOptions,
  DiffOptions,
  DiscoverOptions,
  GateOptions,
  GateSinceOptions,
  GradeOptions,
  HistoryOptions,
  InspectOptions,
  RehearseOptions,
  RehearseWorkflowOptions,
  ScriptedAgentOptions,
  SignalsOptions,
  SnapshotOptions,
} from './library/options.ts';
