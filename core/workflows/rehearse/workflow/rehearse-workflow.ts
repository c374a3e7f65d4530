import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import which from 'which';
import { parseAgent } from '../../../agent/spec.ts';
import { InputError, succeeds } from '../../../base/errors.ts';
import { listFiles, writeFiles } from '../../../base/files.ts';
import { unique } from '../../../base/lists.ts';
import { foldersAbove, isWithin } from '../../../base/paths.ts';
import { listSome } from '../../../base/text.ts';
import type { RehearsedStep, WorkflowRehearsal } from '../../../model/schemas/rehearsal.ts';
import { askVersion } from '../../../store/install.ts';
import { Masker } from '../../../store/secrets/masker.ts';
import { slug } from '../../../store/write-record.ts';
import { removeFolder } from '../../../system/disk.ts';
import { gitBytes, gitPaths } from '../../../system/git/git.ts';
import { locateRepository } from '../../../system/git/locate.ts';
import { type Scope, withScope } from '../../../system/process/scope.ts';
import { silent } from '../../../system/progress.ts';
import { parseActions } from '../actions.ts';
import { refuseWrapper } from '../command.ts';
import { chooseParent, type RehearseOptions, rehearseAs } from '../rehearse.ts';
import type { UserCommand } from '../stage/user-command.ts';
import { rehearsingOf } from '../stage/usual-settings.ts';
import { readWorkflow } from './file.ts';
import { planWorkflow } from './plan.ts';
import type { PlannedStart, PlannedStep } from './types.ts';

export interface RehearseWorkflowOptions extends RehearseOptions {
  /** The values of expressions that only a run would know, such as `{ 'inputs.mode': 'review' }`. */
  values?: Record<string, string> | undefined;
  /** The builds to use, as `NAME@VERSION`, in place of those that the workflow pins or that are on PATH. */
  agents?: readonly string[] | undefined;
}

/** Rehearses each agent step of a GitHub workflow as it is written, with a blank home and an untrusted checkout. */
export async function rehearseWorkflow(file: string, options: RehearseWorkflowOptions): Promise<WorkflowRehearsal> {
  const { adapters, values = {}, signal, progress = silent } = options;
  const startedAt = new Date().toISOString();
  const workflow = readWorkflow(file);
  const original = await locateRepository(resolve(options.repo ?? dirname(file))).catch((error: unknown) =>
    options.repo ? Promise.reject(error) : locateRepository(resolve('.')),
  );
  parseActions(options, original.root);
  for (const agent of options.agents ?? []) parseAgent(agent, adapters);

  return withScope({ signal, parent: chooseParent(original.root) }, async (scope) => {
    const folder = await scope.makeFolder();
    const runner = {
      workspace: original.root,
      home: join(folder, 'home'),
      temp: join(folder, 'temp'),
      values,
      adapters,
    };
    const planned = planWorkflow(workflow, runner);
    if (planned.length === 0) {
      const actions = adapters.flatMap(({ rehearsal }) => rehearsal?.action?.name ?? []);
      throw new InputError(
        `${file} has no agent step. We know ${actions.join(', ')}, and a \`run\` with an agent's own command. If a script starts the agent, rehearse that command after --.`,
      );
    }
    const steps: RehearsedStep[] = [];
    for (const { start, ...step } of planned) {
      const described = { ...step, action: null, notes: [], problem: step.problem ?? null, rehearsal: null };
      if (start) progress.note(`${step.job}: ${step.name}`);
      await removeFolder(runner.home);
      await writeFiles(folder, { 'home/.keep': '', 'temp/.keep': '' });
      steps.push({ ...described, ...(start && (await rehearseStart(scope, { ...step, start }, original, options))) });
    }
    const failed = steps.some(({ rehearsal }) => rehearsal?.asWanted === false);
    const exitCode = failed ? 1 : steps.every(({ rehearsal }) => rehearsal) ? 0 : 2;
    const result: WorkflowRehearsal = {
      schemaVersion: 1,
      workflow: file,
      asWanted: exitCode === 0,
      exitCode,
      startedAt,
      steps,
    };
    return new Masker(options.env ?? process.env).data(result);
  });
}

async function rehearseStart(
  scope: Scope,
  { start, job, line }: PlannedStep & { start: PlannedStart },
  original: UserCommand['original'],
  options: RehearseWorkflowOptions,
): Promise<Partial<RehearsedStep>> {
  const { action, cwd, args, files } = start;
  const { PATH, LANG } = options.env ?? process.env;
  const env = { LANG, ...start.env, PATH };
  await writeFiles(start.env.HOME ?? '', files);
  const absent = await findNotCheckedOut(start, original);
  const untracked = absent.filter((path) => isWithin(path, original.root)).map((path) => relative(original.root, path));
  const described = {
    action: action ? { name: action.name, version: action.version, adviceGoes: action.adviceGoes } : null,
    notes: [
      ...start.notes,
      ...(untracked.length > 0 ? [`A runner lacks these, since git does not track them: ${listSome(untracked)}.`] : []),
    ],
  };
  try {
    const program = await chooseProgram(scope, start, options.agents ?? [], PATH, options);
    const out = options.out && join(options.out, slug(`${job} ${line}`));
    const rehearsal = await rehearseAs(
      [program, ...args],
      { ...options, repo: cwd, env, out },
      { absent, canPass: action?.canPass },
    );
    return { ...described, rehearsal };
  } catch (error) {
    if (!(error instanceof InputError) || scope.signal?.aborted) throw error;
    return { ...described, problem: error.message };
  }
}

/** The user's choice, or else the build that the workflow pins, the one on PATH, or the one that we verified. */
async function chooseProgram(
  scope: Scope,
  { adapter, version }: PlannedStart,
  agents: readonly string[],
  path: string | undefined,
  { adapters }: RehearseOptions,
) {
  const { name, bin, npm } = adapter;
  const chosen = agents.map((agent) => parseAgent(agent, adapters)).findLast((spec) => spec.adapter.name === name);
  const wanted = chosen ? chosen.version : version;
  const onPath = await which(bin, { path: path ?? '', nothrow: true });
  if (!npm || (onPath && !wanted)) return bin;
  const isSame =
    onPath && succeeds(() => refuseWrapper(onPath, adapter)) && (await askVersion(scope, onPath)) === wanted;
  return isSame ? bin : `${name}@${wanted ?? npm.verified}`;
}

/** The agent's settings on this machine that a fresh checkout lacks: those that git does not track, and those above it. */
async function findNotCheckedOut({ adapter, cwd }: PlannedStart, { root, mainRoot }: UserCommand['original']) {
  const tracked = new Set(
    gitPaths(await gitBytes(root, ['ls-files', '-z', '--recurse-submodules'])).map((path) => join(root, path)),
  );
  const isTracked = (path: string) => [...foldersAbove(path), path].some((part) => tracked.has(part));
  const found = unique([...foldersAbove(cwd), cwd, mainRoot])
    .flatMap((folder) => rehearsingOf(adapter).projectSettings.map((name) => join(folder, name)))
    .filter((path) => existsSync(path));
  return found.flatMap((path) =>
    isWithin(path, root) ? [...listFiles(path)].filter((one) => !isTracked(one)) : isWithin(root, path) ? [] : path,
  );
}
