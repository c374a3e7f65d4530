import { join, relative, resolve } from 'node:path';
import { changeFlags, flagValues } from '../../../agent/flags.ts';
import type { Adapter } from '../../../agent/types.ts';
import type { ActionStart, VendorAction } from '../../../agent/vendor-action.ts';
import { InputError } from '../../../base/errors.ts';
import { readIfExists } from '../../../base/files.ts';
import { unique } from '../../../base/lists.ts';
import { isWithin } from '../../../base/paths.ts';
import { parseShell, valuesOf } from '../../../base/shell.ts';
import { clip } from '../../../base/text.ts';
import { isSecretName } from '../../../store/secrets/names.ts';
import { isFile, isFolder } from '../stage/files.ts';
import { rehearsingOf } from '../stage/usual-settings.ts';
import { settleArguments } from './arguments.ts';
import { evaluate, type Known, Unknowns } from './expressions.ts';
import { expandMatrix, type Job, type Workflow, type WorkflowStep } from './file.ts';
import { findSettingsChange, findStarts, findVersion } from './script.ts';

/** One start of an agent in a workflow, as a runner would make it. */
export interface PlannedStart extends Required<Pick<ActionStart, 'args' | 'env' | 'files' | 'notes'>> {
  adapter: Adapter;
  cwd: string;
  version: string | undefined;
  action: VendorAction | undefined;
}

export interface PlannedStep {
  job: string;
  name: string;
  line: number;
  /** The values of the matrix, where they make a difference. */
  matrix: Record<string, unknown>;
  /** What affects access, and cannot be worked out. */
  unknown: string[];
  /** Why else the step cannot be rehearsed. */
  problem?: string;
  start?: PlannedStart;
}

/** The folders of the runner, and what the user told us of its contexts. */
export interface Runner {
  workspace: string;
  home: string;
  temp: string;
  values: Record<string, string>;
  adapters: readonly Adapter[];
}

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

interface Place {
  workflow: Workflow;
  job: Job;
  step: WorkflowStep;
  earlier: WorkflowStep[];
  matrix: Record<string, unknown> | undefined;
}

type Planned = Pick<PlannedStep, 'unknown' | 'problem' | 'start'>;

function planStep(place: Place, runner: Runner): Planned[] {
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

/** The variables of a step, and the contexts that its expressions see. */
function readVariables({ workflow, job, step, earlier, matrix }: Place, runner: Runner, unknowns: Unknowns) {
  const { workspace, home, temp, values } = runner;
  const typed = (value: string) => (/^(?:true|false)$/.test(value) ? value === 'true' : value);
  const given = Object.entries(values).map(([name, value]): [string, unknown] => [
    name.toLowerCase(),
    name.startsWith('inputs.') ? typed(value) : value,
  ]);
  const known = new Map<string, unknown>([
    ...Object.entries(matrix ? { ...matrix, '*': null } : {}).map(([name, value]): [string, unknown] => [
      `matrix.${name.toLowerCase()}`,
      value,
    ]),
    ['github.workspace', workspace],
    ['runner.temp', temp],
    ...given,
  ]);
  const system = /ubuntu|macos|windows/i
    .exec(evaluate(JSON.stringify(job['runs-on'] ?? ''), known, unknowns))?.[0]
    .toLowerCase();
  if (system && !known.has('runner.os'))
    known.set('runner.os', { ubuntu: 'Linux', macos: 'macOS' }[system] ?? 'Windows');

  const env: Record<string, string> = {
    CI: 'true',
    GITHUB_ACTIONS: 'true',
    GITHUB_WORKSPACE: workspace,
    RUNNER_TEMP: temp,
    HOME: home,
  };
  const set = (entries: [string, string][]) => {
    for (const [name, value] of entries) {
      env[name] = values[`env.${name}`] ?? value;
      known.set(`env.${name.toLowerCase()}`, env[name]);
    }
  };
  const fromBlock = (block: WorkflowStep['env']): [string, string][] =>
    Object.entries(typeof block === 'string' ? { '*': block } : (block ?? {})).map(([name, value]) => [
      name,
      evaluate(value, known, unknowns),
    ]);
  // An earlier step may set any variable that it names beside GITHUB_ENV.
  const setEarlier = earlier.flatMap(({ run = '' }) =>
    run.includes('GITHUB_ENV') ? (run.match(/\b[A-Za-z_]\w*(?==|<<)/g) ?? []) : [],
  );
  set(
    Object.keys(values).flatMap((name): [string, string][] => (name.startsWith('env.') ? [[name.slice(4), '']] : [])),
  );
  for (const block of [workflow.env, job.env]) set(fromBlock(block));
  set(setEarlier.map((name) => [name, unknowns.mark(`env.${name}, which an earlier step sets`)]));
  set(fromBlock(step.env));
  return { env, known: known as Known };
}

interface Reading {
  env: Record<string, string>;
  /** Works out the expressions in a text. */
  text(value: string | undefined): string;
  unknowns: Unknowns;
  /** Gathers what affects access, and cannot be worked out. */
  needed: string[];
}

type Found = Omit<PlannedStart, 'cwd'> & { folders: string[]; earlier: ReturnType<typeof parseShell>['commands'] };

function findAgentStarts({ workflow, job, step }: Place, runner: Runner, reading: Reading): Found[] {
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
  const starts = findStarts(text(run), env, runner.adapters, unknowns);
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
  { env, text, unknowns, needed }: Reading,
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

/** Completes a start with its folder and its build, and names all that keeps it from being rehearsed. */
function settle(found: Found, { job, earlier }: Place, { workspace, home }: Runner, reading: Reading): Planned {
  const { adapter, action, files } = found;
  const { text, unknowns, needed } = reading;
  const rehearsing = rehearsingOf(adapter);
  const { args, unknown } = settleArguments(found.args, adapter, unknowns);
  const notes = [...found.notes];

  const env: Record<string, string> = {};
  for (const [name, value] of Object.entries(found.env)) {
    const missing = unknowns.in(value);
    if (missing.length === 0) env[name] = value;
    else if (isSecretName(name) || rehearsing.dropKeys.test(`env.${name}`) || /PROMPT|MODEL/.test(name)) continue;
    else if (name === '*' || name.startsWith(`${adapter.name.toUpperCase()}_`)) needed.push(...missing);
    else notes.push(`$${name} is left out, since we cannot work out ${missing.join(' and ')}.`);
  }

  const commands = [...earlier.flatMap(({ run }) => parseShell(text(run)).commands), ...found.earlier];
  const version =
    found.version ??
    findVersion(
      commands.flatMap(({ words }) => valuesOf(words)),
      adapter,
    );
  const isExact = version !== undefined && /^(?:\d+\.\d+\.\d+\S*|[a-z][\w-]*)$/.test(version) && version !== 'latest';
  if (version && !isExact && version !== 'latest')
    notes.push(`The build ${unknowns.restore(version)} is no exact version. Choose one with --agent.`);
  needed.push(...unknown, ...found.folders.flatMap((folder) => unknowns.in(folder)));
  if (needed.length > 0) return { unknown: unique(needed) };

  // `path` puts the checkout into a folder of the runner's workspace.
  const checkout = earlier.findLast((step) => step.uses?.startsWith('actions/checkout@') && !step.with.repository);
  const top = resolve(workspace, text(checkout?.with.path));
  const inCheckout = (path: string) => (isWithin(path, top) ? join(workspace, relative(top, path)) : undefined);
  const named = flagValues(args, rehearsing.flags?.folder ?? []).slice(-1);
  const cwd = inCheckout(resolve(workspace, ...found.folders, ...named));
  const change = findSettingsChange(commands, adapter);
  const problem =
    (change &&
      `An earlier command may change the agent's settings, and a rehearsal does not run it: ${clip(unknowns.restore(change), 120)}. Commit those settings, or pass them as flags.`) ||
    (!(cwd && isFolder(cwd)) &&
      `It works in ${relative(workspace, resolve(workspace, ...found.folders, ...named)) || 'the workspace'}, which is no folder of this repository. Rehearse the command where it runs.`) ||
    (/windows/i.test(text(JSON.stringify(job['runs-on'] ?? ''))) &&
      'It runs on Windows, whose shells and sandboxes differ. Rehearse the command in WSL or on Linux.');
  if (problem || !cwd) return { unknown: [], problem: problem || '' };

  if (job.container) notes.push('The job runs in a container, whose programs and settings are not rehearsed.');
  const inFolder = changeFlags(args, rehearsing.flags?.folder ?? [], () => undefined);
  const onRunner = { ...env, HOME: home, ...rehearsing.runnerVariables?.(args) };
  return {
    unknown: [],
    start: {
      adapter,
      action,
      args: inFolder,
      env: onRunner,
      files,
      notes,
      cwd,
      version: isExact ? version : undefined,
    },
  };
}
