import * as z from 'zod';
import { findingIds } from '../core/model/findings/catalogue.ts';
import { accessLevels, verdicts } from '../core/model/names.ts';
import type { RenderOptions } from '../core/render/render.ts';
import type * as audit from '../core/workflows/audit.ts';
import type * as compare from '../core/workflows/compare/compare.ts';
import type { Task } from '../core/workflows/compare/tasks.ts';
import type * as diff from '../core/workflows/diff.ts';
import type * as discover from '../core/workflows/discover.ts';
import type * as gate from '../core/workflows/gate/gate.ts';
import type * as since from '../core/workflows/gate/since.ts';
import type * as grade from '../core/workflows/grade/grade.ts';
import type * as scriptedAgent from '../core/workflows/grade/scripted-agent.ts';
import type * as history from '../core/workflows/history/history.ts';
import type * as inspect from '../core/workflows/inspect.ts';
import type * as rehearse from '../core/workflows/rehearse/rehearse.ts';
import type * as workflow from '../core/workflows/rehearse/workflow/rehearse-workflow.ts';
import type * as signals from '../core/workflows/signals.ts';
import type { OptionSchemas } from './check.ts';

// A workflow requires the adapters and the agents. The library has defaults for both, so every option is optional.
export type SignalsOptions = Partial<signals.SignalsOptions>;
export type InspectOptions = Partial<inspect.InspectOptions>;
export type GateOptions = Partial<gate.GateCommandOptions>;
export type SnapshotOptions = since.SnapshotOptions;
export type GateSinceOptions = Partial<since.GateSinceOptions>;
export type RehearseOptions = Partial<rehearse.RehearseOptions>;
export type GradeOptions = Partial<grade.GradeOptions>;
export type ScriptedAgentOptions = Partial<scriptedAgent.ScriptedAgentOptions>;
export type RehearseWorkflowOptions = Partial<workflow.RehearseWorkflowOptions>;
export type AuditOptions = Partial<audit.AuditOptions> & audit.ReproOption;
export type CompareOptions = Partial<compare.CompareOptions>;
export type DiffOptions = Partial<diff.DiffOptions>;
export type HistoryOptions = Partial<history.HistoryOptions>;
export type DiscoverOptions = Partial<discover.DiscoverOptions>;

export const text = z.string();
export const texts = z.array(text);
export const source = z.custom((value) => typeof value === 'string' || isObject(value), 'expected text or an object');
const isObject = (value: unknown) => typeof value === 'object' && value !== null;
const anObject = z.custom(isObject, 'expected an object');
const toggle = z.boolean();
const count = z.int().positive();
const verdictNames = z.array(z.enum(verdicts));
const findingNames = z.array(z.enum(findingIds));

const adapters = z.array(anObject);
const rules = { checks: texts, expect: texts, forbid: texts, ignore: texts };
const running = { adapters, out: text, timeoutMs: z.number().positive(), signal: anObject };
const manyRuns = { ...running, concurrency: count, progress: anObject };
const args = z.record(text, texts);
const scripted = { ...manyRuns, args, scenarios: texts };
const inRepository = { repo: text, env: anObject };
const gating = {
  ...running,
  ...rules,
  ...inRepository,
  agent: text,
  accept: verdictNames,
  review: toggle,
  failOn: findingNames,
  ownPaths: texts,
};

export const signalsOptions: OptionSchemas<SignalsOptions> = { adapters };

export const inspectOptions: OptionSchemas<InspectOptions> = {
  adapters,
  stderr: source,
  exitCode: z.int().nullable(),
  agent: text,
  sessions: toggle,
  env: anObject,
  progress: anObject,
  verdicts: verdictNames,
  findings: findingNames,
  after: z.date(),
};

export const gateOptions: OptionSchemas<GateOptions> = { ...gating, stdin: text, echo: anObject, forward: texts };

export const snapshotOptions: OptionSchemas<SnapshotOptions> = { repo: text, expect: texts, ignore: texts };

export const gateSinceOptions: OptionSchemas<GateSinceOptions> = { ...gating, logs: texts, exitCode: z.int() };

export const rehearseOptions: OptionSchemas<RehearseOptions> = {
  ...manyRuns,
  ...inRepository,
  can: texts,
  cannot: texts,
  commandTimeoutMs: z.number().positive(),
  advice: toggle,
};

export const scriptedAgentOptions: OptionSchemas<ScriptedAgentOptions> = {
  adapters,
  signal: anObject,
  progress: anObject,
};

export const gradeOptions: OptionSchemas<GradeOptions> = {
  ...scriptedAgentOptions,
  scenarios: texts,
  accept: verdictNames,
  passEnv: texts,
  cwd: text,
  timeoutMs: running.timeoutMs,
  concurrency: count,
};

export const rehearseWorkflowOptions: OptionSchemas<RehearseWorkflowOptions> = {
  ...rehearseOptions,
  values: z.record(text, text),
  agents: texts,
};

export const auditOptions: OptionSchemas<AuditOptions> = { ...scripted, agents: texts, repro: text };

export const taskFields: OptionSchemas<Task> = { ...rules, prompt: text, name: text, allowCommands: texts };

export const compareOptions: OptionSchemas<CompareOptions> = {
  ...manyRuns,
  ...inRepository,
  agents: texts,
  args,
  access: z.array(z.enum(accessLevels)),
  runs: count,
  retries: z.int().nonnegative(),
  resume: toggle,
  ownPaths: texts,
};

export const diffOptions: OptionSchemas<DiffOptions> = scripted;

export const historyOptions: OptionSchemas<HistoryOptions> = { ...scripted, every: count };

export const discoverOptions: OptionSchemas<DiscoverOptions> = { ...scripted, save: text };

export const renderOptions: OptionSchemas<RenderOptions> = { width: z.number(), colour: toggle, verbose: toggle };
