import { join, resolve } from 'node:path';
import type { VendorAction } from '../../../agent/vendor-action.ts';
import { InputError } from '../../../base/errors.ts';
import { isFile, readIfExists } from '../../../base/files.ts';
import { unique } from '../../../base/lists.ts';
import { evaluate, Unknowns } from './expressions.ts';
import { expandMatrix, type Workflow, type WorkflowStep } from './file.ts';
import { findIndirectStart, findStarts, mayStartAgent } from './script.ts';
import { settle } from './settle.ts';
import type { FoundStart, Planned, PlannedStep, Runner, StepInJob, StepReading } from './types.ts';
import { readVariables } from './variables.ts';

/** Finds the agent steps of a workflow. A matrix gives a step once for each way in which it starts the agent. */
export function planWorkflow(workflow: Workflow, runner: Runner): PlannedStep[] {
  return workflow.jobs.flatMap((job) => {
    const called = findHiddenAgent(job.uses, runner);
    if (called) return { job: job.id, name: job.uses ?? '', line: job.line, matrix: {}, unknown: [], problem: called };
    return job.steps.flatMap((step, index) => {
      const all = (expandMatrix(job) ?? [undefined]).flatMap((matrix) =>
        planStep({ workflow, job, step, earlier: job.steps.slice(0, index), matrix }, runner).map((planned) => ({
          ...{ job: job.id, name: step.name ?? step.id ?? step.uses ?? `step ${index + 1}`, line: step.line },
          ...{ matrix: matrix ?? {}, ...planned },
        })),
      );
      const keyOf = ({ start, unknown, problem }: PlannedStep) =>
        JSON.stringify([{ ...start, adapter: start?.adapter.name, action: null }, unknown, problem]);
      const kinds = all.filter((one, at) => all.findIndex((other) => keyOf(other) === keyOf(one)) === at);
      return kinds.length > 1 ? kinds : kinds.map((one) => ({ ...one, matrix: {} }));
    });
  });
}

function planStep(place: StepInJob, runner: Runner): Planned[] {
  const unknowns = new Unknowns();
  const { env, known } = readVariables(place, runner, unknowns);
  const text = (value = '') => evaluate(value, known, unknowns);
  const needed: string[] = [];
  try {
    const starts = findAgentStarts(place, runner, { env, text, unknowns, needed });
    return starts.map((start) => settle(start, place, runner, { env, text, unknowns, needed: [...needed] }));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return [
      needed.length > 0 ? { unknown: unique(needed) } : { unknown: [], problem: unknowns.restore(error.message) },
    ];
  }
}

function findAgentStarts({ workflow, job, step }: StepInJob, runner: Runner, reading: StepReading): FoundStart[] {
  const { env, text, unknowns } = reading;
  const [uses = '', ref = ''] = (step.uses ?? '').split('@');
  for (const adapter of runner.adapters) {
    const action = adapter.rehearsal?.action;
    if (action?.name !== uses.toLowerCase()) continue;
    const start = startAction(action, ref, step, runner, reading);
    return start
      ? [
          {
            files: {},
            notes: [],
            version: undefined,
            ...start,
            env: { ...env, ...start.env },
            adapter,
            action,
            folders: [],
            earlier: [],
          },
        ]
      : [];
  }
  // Our own action runs its input `run` as a step would.
  const own = /(?:^|\/)agent-envelope$/.test(uses) ? step.with : undefined;
  const hidden = !own && findHiddenAgent(step.uses, runner);
  if (hidden) throw new InputError(hidden);
  const {
    run,
    shell = 'bash',
    'working-directory': folder,
  } = own ?? { ...workflow.defaults?.run, ...job.defaults?.run, ...step };
  const starts = findStarts(text(run), env, runner, unknowns);
  const runsInput = ([name, value]: [string, string]) =>
    /run|command|cmd|script/i.test(name) && mayStartAgent(text(value), runner.adapters, unknowns);
  const indirect =
    !own && Object.entries(step.with).some(runsInput)
      ? step.uses
      : findIndirectStart(text(run), resolve(runner.workspace, text(folder)), runner.adapters, unknowns);
  if (indirect)
    throw new InputError(
      `It may start an agent through ${indirect}, which could set any flag. Rehearse the agent's own command.`,
    );
  if (starts.length > 0 && !/^(?:\S*\/)?(?:ba|z)?sh\b/.test(shell))
    throw new InputError(`Its shell is ${shell}, and we read only sh and bash. Rehearse the command itself.`);
  return starts.map((start) => ({
    ...start,
    files: {},
    notes: [],
    action: undefined,
    folders: [text(folder), ...start.folders],
  }));
}

function startAction(
  action: VendorAction,
  ref: string,
  step: WorkflowStep,
  { workspace }: Runner,
  { env, text, unknowns, needed }: StepReading,
) {
  const inputs = new Map(Object.entries(step.with).map(([name, value]) => [name.toLowerCase(), text(value)]));
  const inputForArguments = (name: string) => inputs.get(name) ?? '';
  const input = (name: string) => {
    needed.push(...unknowns.in(inputForArguments(name)));
    return inputForArguments(name);
  };
  const hasInput = (name: string) => Unknowns.without(inputForArguments(name)) !== '' || input(name) !== '';
  const start = action.start({ ref, workspace, env, input, inputForArguments, hasInput, given: [...inputs.keys()] });
  // The action may have dropped a word that we cannot work out, and that may stand for any flags.
  const passed = unknowns.in(start?.args.join(' ') ?? '');
  for (const [name, value] of start ? inputs : [])
    if (/args$/.test(name)) needed.push(...unknowns.in(value).filter((one) => !passed.includes(one)));
  return start;
}

/** Says why we cannot follow a `uses` that seems to start an agent. */
function findHiddenAgent(uses: string | undefined, { workspace, adapters }: Runner) {
  if (!uses) return undefined;
  const files = uses.startsWith('./')
    ? ['', 'action.yml', 'action.yaml'].map((name) => join(workspace, uses, name))
    : [];
  const words = new Set(
    [uses, ...files.filter(isFile).map(readIfExists)]
      .join(' ')
      .toLowerCase()
      .split(/[^a-z\d]+/),
  );
  const adapter = adapters.find(({ bin }) => words.has(bin));
  if (!adapter || /(?:^|[/-])(?:setup|install)\b/.test(uses)) return undefined;
  const next = /\.ya?ml$/.test(uses)
    ? `Rehearse that file with --workflow ${uses}`
    : 'Rehearse the command that it starts';
  return `It may start ${adapter.bin}, and we do not know how. ${next}.`;
}
