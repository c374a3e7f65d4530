import { relative } from 'node:path';
import { judgeRecord } from '../../analysis/recorded.ts';
import { reportOnRecords } from '../../analysis/report.ts';
import { InputError } from '../../base/errors.ts';
import { unique } from '../../base/lists.ts';
import { clip, plural } from '../../base/text.ts';
import { readRecordedEnvelope } from '../../logs/recorded.ts';
import { buildCase } from '../../model/case.ts';
import type { Access } from '../../model/names.ts';
import type { Report } from '../../model/report.ts';
import { brokeIdle } from '../../model/verdict.ts';
import { checkRules } from '../../run/work/rules.ts';
import { type AgentOptions, type PreparedAgent, prepareAgents } from '../../store/agents.ts';
import { labelBuild } from '../../store/builds.ts';
import { noteRecords } from '../../store/stored.ts';
import { chooseOut } from '../../store/write-record.ts';
import { chooseCopiesParent } from '../../system/copy/clone.ts';
import { makeTemplate } from '../../system/copy/template.ts';
import { makeFolders, stateFolder } from '../../system/folders.ts';
import { isRepository, locateWorkspace, withoutRepositoryVariables } from '../../system/git.ts';
import { runPool } from '../../system/pool.ts';
import { type Progress, silent } from '../../system/progress.ts';
import { type Scope, withScope } from '../../system/scope.ts';
import { smokeTestBuild } from '../audit/smoke.ts';
import { attemptOf, findRecordFolders, planSlots, readRecordsIn, type Slot } from './plan.ts';
import { nameTask, type Task } from './tasks.ts';
import { type Bench, runBaseline, runTrial } from './trial.ts';

export interface CompareOptions extends AgentOptions {
  /** A git repository, or a folder in one. Default: here. */
  repo?: string | undefined;
  /** Each level is an arm. Default: `write`. */
  access?: readonly Access[] | undefined;
  runs?: number | undefined;
  /** How often to repeat a run that broke before it did anything. */
  retries?: number | undefined;
  /** Do only the runs that `out` does not hold yet. */
  resume?: boolean | undefined;
  /** The environment of the agents and the checks. Default: ours, with the user's logins. */
  env?: NodeJS.ProcessEnv | undefined;
}

const DEFAULT_TIMEOUT_MS = 30 * 60_000;
const MOST_AT_ONCE = 4;

/** Runs each agent on each task, each run in its own copy of the repository. */
export async function compare(given: readonly Task[], options: CompareOptions): Promise<Report> {
  const { repo = '.', runs = 1, retries = 0, timeoutMs = DEFAULT_TIMEOUT_MS, progress = silent, signal } = options;
  if (given.some(({ prompt }) => !prompt.trim()))
    throw new InputError('The task is empty. Say what the agents should do.');
  const { root, cwd } = await locateWorkspace(repo);
  if (!isRepository(root))
    throw new InputError(`${cwd} is not in a git repository. Run git init there, or pass --repo.`);
  const tasks = given.map((task) => checkRules(task, { root, cwd }));
  const out = chooseOut(options.out, 'compare');

  return withScope({ signal, parent: await chooseCopiesParent(root) }, async (scope) => {
    const agents = await prepareAgents(scope, options, { installMissing: false });
    const access = unique<Access>(options.access ?? ['write']);
    const slots = planSlots({ tasks, agents, access, runs }, options.resume ? readRecordsIn(out) : []);
    const due: Slot[] = [];
    for (const slot of slots) if (await isDue(slot, retries)) due.push(slot);

    if (due.length > 0) {
      const { concurrency = Math.min(agents.length * access.length, MOST_AT_ONCE) } = options;
      makeFolders(out, 0o700);
      await smokeTestAll(scope, agents, progress);
      const copying = {
        copies: Math.min(concurrency, due.length),
        leaveOut: [...findRecordFolders(out), stateFolder()],
      };
      const template = await progress.track('Copying the repository', () => makeTemplate(scope, root, copying));
      const { OLDPWD: _previous, ...env } = withoutRepositoryVariables(options.env ?? process.env);
      const bench = { scope, template, subfolder: relative(root, cwd), out, env, timeoutMs };
      const baselines = await runBaselines(bench, due, progress);

      const kept = slots.length > due.length ? `, besides ${slots.length - due.length} already on record` : '';
      progress.note(`${plural(due.length, 'run')} will follow, with your own logins and at your cost${kept}.`);
      await runPool(due, { concurrency, signal }, async (slot) => {
        do await attempt(bench, slot, baselines.get(checksKey(slot)) ?? [], progress);
        while (!signal?.aborted && (await isDue(slot, retries)));
      }).finally(() => noteRecords(progress, out));
    } else progress.note(`All ${plural(slots.length, 'run')} are already on record in ${out}.`);
    return reportOnRecords(
      slots.flatMap(({ attempts }) => attempts),
      options.adapters,
    );
  });
}

/** A run is due until it has an attempt that ran its course, or that did something, or no retries are left. */
async function isDue({ attempts, build }: Slot, retries: number) {
  const last = attempts.at(-1);
  const stops = [last?.record.exit, ...(last?.record.checks ?? []).map(({ exit }) => exit)].map(
    (exit) => exit?.stoppedBy,
  );
  if (!last || stops.includes('interrupt') || stops.includes('crash')) return true;
  if (attemptOf(last) > retries || last.record.exit.stoppedBy) return false;
  const { facts, fields } = await readRecordedEnvelope(last, [build.adapter]);
  return brokeIdle(buildCase(facts, fields, last.record));
}

async function smokeTestAll(scope: Scope, agents: PreparedAgent[], progress: Progress) {
  await runPool(agents, { concurrency: MOST_AT_ONCE, signal: scope.signal }, ({ build, flags }) =>
    progress.track(`Trying ${labelBuild(build)} on the free scripted model`, async () => {
      const problem = await smokeTestBuild(scope, build, flags);
      if (problem)
        throw new InputError(
          `${labelBuild(build)} cannot work here, so nothing was run or spent. Mend it, or choose other agents with --agent. ${problem}`,
        );
    }),
  );
  scope.signal?.throwIfAborted();
}

const checksKey = ({ task }: Slot) => JSON.stringify(task.checks);

async function runBaselines(bench: Bench, slots: Slot[], progress: Progress) {
  const baselines = new Map<string, boolean[]>();
  for (const slot of slots) {
    const { checks = [] } = slot.task;
    if (checks.length === 0 || baselines.has(checksKey(slot))) continue;
    baselines.set(
      checksKey(slot),
      await progress.track(`Checking before any run: ${checks.join(', ')}`, () => runBaseline(bench, checks)),
    );
  }
  return baselines;
}

async function attempt(bench: Bench, slot: Slot, passedBefore: boolean[], progress: Progress) {
  const { build, access, repeat, task, attempts } = slot;
  const label = `${labelBuild(build)} ${access}, run ${repeat}${attempts.length > 0 ? ' again' : ''}: ${clip(nameTask(task), 30)}`;
  const work = async () => {
    const stored = await runTrial(bench, slot, passedBefore);
    attempts.push(stored);
    return judgeRecord(stored, [build.adapter]);
  };
  await progress.track(label, work, ({ verdict }) => verdict);
}
