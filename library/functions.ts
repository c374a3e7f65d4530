import * as z from 'zod';
import { builtInAdapters, defaultAgents } from '../adapters/index.ts';
import type { Adapter } from '../core/agent/types.ts';
import type { Messages } from '../core/logs/messages.ts';
import { type Format, type RenderOptions, type Result, render as renderResult } from '../core/render/render.ts';
import type { Source } from '../core/system/source.ts';
import { audit as runAudit } from '../core/workflows/audit.ts';
import { compare as runCompare } from '../core/workflows/compare/compare.ts';
import type { Task } from '../core/workflows/compare/tasks.ts';
import { diff as runDiff } from '../core/workflows/diff.ts';
import { discover as runDiscover } from '../core/workflows/discover.ts';
import type { GatedFunction } from '../core/workflows/gate/call-function.ts';
import { gate as runGate } from '../core/workflows/gate/gate.ts';
import { gateSince as runGateSince, snapshot as runSnapshot } from '../core/workflows/gate/since.ts';
import { grade as runGrade } from '../core/workflows/grade/grade.ts';
import {
  type OwnScenario,
  withScriptedAgent as runScriptedAgent,
  type ScriptedAgent,
} from '../core/workflows/grade/scripted-agent.ts';
import { history as runHistory } from '../core/workflows/history/history.ts';
import { inspect as runInspect, inspectLog as runInspectLog } from '../core/workflows/inspect.ts';
import { rehearse as runRehearse } from '../core/workflows/rehearse/rehearse.ts';
import { rehearseWorkflow as runRehearseWorkflow } from '../core/workflows/rehearse/workflow/rehearse-workflow.ts';
import { signals as lookUpSignals } from '../core/workflows/signals.ts';
import { checkArgument, checkOptions, type OptionSchemas } from './check.ts';
import * as schemas from './options.ts';

/** Checks the options, and fills in the adapters, since the core knows no vendor. */
function prepare<Options extends { adapters?: readonly Adapter[] }>(
  functionName: string,
  optionSchemas: OptionSchemas<Options>,
  options: Options | undefined,
) {
  const checked = checkOptions(functionName, optionSchemas, options);
  return { ...checked, adapters: checked.adapters ?? builtInAdapters };
}

const text = (subject: string, value: string) => checkArgument(subject, schemas.text, value);
const words = (subject: string, value: readonly string[]) => checkArgument(subject, schemas.texts, value);

/** Looks up what each `name[@version][:format]` tells a pipeline, in the shipped data. With none, it ranks every agent. */
export const signals = async (agents: readonly string[] = [], options?: schemas.SignalsOptions) =>
  lookUpSignals(words('The list of agents', agents), prepare('signals', schemas.signalsOptions, options));

/** Reads one log, from a string, bytes, a `{ path }`, a stream or an SDK's messages. The result is what the agent claims. */
export const inspectLog = async (log: Source | Messages, options?: schemas.InspectOptions) =>
  runInspectLog(checkArgument('The log', schemas.source, log), prepare('inspectLog', schemas.inspectOptions, options));

/** Reads log files, folders and record folders into one report. */
export const inspect = async (paths: readonly string[], options?: schemas.InspectOptions) =>
  runInspect(words('The list of paths', paths), prepare('inspect', schemas.inspectOptions, options));

/** Runs a command, or calls a function that runs an agent, and says whether work happened. */
export const gate = async (command: readonly string[] | GatedFunction, options?: schemas.GateOptions) =>
  runGate(
    typeof command === 'function' ? command : words('The command', command),
    prepare('gate', schemas.gateOptions, options),
  );

/** Measures the tree into a file, before another step runs the agent. */
export const snapshot = async (file: string, options?: schemas.SnapshotOptions) =>
  runSnapshot(text('The path of the snapshot', file), checkOptions('snapshot', schemas.snapshotOptions, options));

/** Says whether work happened since a `snapshot`. */
export const gateSince = async (file: string, options?: schemas.GateSinceOptions) =>
  runGateSince(text('The path of the snapshot', file), prepare('gateSince', schemas.gateSinceOptions, options));

/** Tries what an agent's command can and cannot do, with the user's settings and a scripted model. */
export const rehearse = async (command: readonly string[], options?: schemas.RehearseOptions) =>
  runRehearse(words('The command', command), prepare('rehearse', schemas.rehearseOptions, options));

/** Really runs a program of yours around an agent, through each scenario, and says whether its exit code is right. */
export const grade = async (agent: string, command: readonly string[], options?: schemas.GradeOptions) =>
  runGrade(text('The agent', agent), words('The command', command), prepare('grade', schemas.gradeOptions, options));

/** Sets up a real agent on your own steps while a function runs, and then says what the agent really did. */
export const withScriptedAgent = async <T>(
  agent: string,
  scenario: OwnScenario,
  use: (agent: ScriptedAgent) => T | Promise<T>,
  options?: schemas.ScriptedAgentOptions,
) => {
  checkArgument('The function', z.function(), use);
  const prepared = prepare('withScriptedAgent', schemas.scriptedAgentOptions, options);
  return runScriptedAgent(text('The agent', agent), scenario, use, prepared);
};

/** Rehearses each agent step of a GitHub workflow as it is written, with a blank home and an untrusted checkout. */
export async function rehearseWorkflow(file: string, options?: schemas.RehearseWorkflowOptions) {
  checkArgument('The workflow file', schemas.text, file);
  return runRehearseWorkflow(file, prepare('rehearseWorkflow', schemas.rehearseWorkflowOptions, options));
}

/** Grades real binaries against the scripted model. */
export const audit = async (options?: schemas.AuditOptions) =>
  runAudit({ ...prepare('audit', schemas.auditOptions, options), agents: options?.agents ?? defaultAgents.audit });

/** Runs agents on tasks with the user's own logins, each run in a copy of the repository. */
export async function compare(tasks: readonly Task[], options?: schemas.CompareOptions) {
  checkArgument('The list of tasks', z.array(z.object({ prompt: schemas.text })), tasks);
  for (const task of tasks) checkOptions('task', schemas.taskFields, task);
  const agents = options?.agents ?? defaultAgents.compare;
  return runCompare(tasks, { ...prepare('compare', schemas.compareOptions, options), agents });
}

/** Says what moved between two audits: record folders, JSON reports, or agents to audit now. */
export const diff = async (old: string, now: string, options?: schemas.DiffOptions) =>
  runDiff(text('The old audit', old), text('The new audit', now), prepare('diff', schemas.diffOptions, options));

/** Finds the releases at which an agent's contract moved. It takes `name[@from..to][:format]`. */
export const history = async (target: string, options?: schemas.HistoryOptions) =>
  runHistory(text('The agent', target), prepare('history', schemas.historyOptions, options));

/** Finds an agent's signals from its raw output alone. */
export const discover = async (agent: string, options?: schemas.DiscoverOptions) =>
  runDiscover(text('The agent', agent), prepare('discover', schemas.discoverOptions, options));

/** Gives a result as the text that the command line would print or save. */
export const render = (result: Result, format: Format, options?: RenderOptions): string =>
  renderResult(result, format, checkOptions('render', schemas.renderOptions, options));
