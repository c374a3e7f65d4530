import { relative } from 'node:path';
import { requireCommandLine } from '../../agent/spec.ts';
import { judgeRecord } from '../../analysis/judge-record.ts';
import { reportOnRecords } from '../../analysis/report.ts';
import { findingsFor } from '../../analysis/saved-work.ts';
import { explain, InputError } from '../../base/errors.ts';
import { unique } from '../../base/lists.ts';
import { isWithin } from '../../base/paths.ts';
import { clip, plural } from '../../base/text.ts';
import { assessRecord, readRecordedEnvelope } from '../../logs/recorded.ts';
import { brokeBeforeActing, decideVerdict } from '../../model/judging/verdict.ts';
import type { Access } from '../../model/names.ts';
import type { Report } from '../../model/schemas/report.ts';
import { checkRules } from '../../run/rules.ts';
import { type AgentOptions, checkArgs, prepareAgents } from '../../store/agents.ts';
import { labelBuild } from '../../store/builds.ts';
import { Masker } from '../../store/secrets/masker.ts';
import { noteRecords } from '../../store/stored.ts';
import { chooseOut } from '../../store/write-record.ts';
import { chooseCopiesParent } from '../../system/copy/clone.ts';
import { prepareCopies } from '../../system/copy/copies.ts';
import { stateFolder } from '../../system/folders.ts';
import { withoutRepositoryVariables } from '../../system/git/git.ts';
import { locateRepository } from '../../system/git/locate.ts';
import { lockPath, withLock } from '../../system/lock.ts';
import { runPool } from '../../system/process/pool.ts';
import { withScope } from '../../system/process/scope.ts';
import { type Progress, silent } from '../../system/progress.ts';
import { digestCode } from './code-state.ts';
import { findRecordFolders, type PlannedRun, planRuns, readRecordsIn } from './plan.ts';
import { rehearseArms } from './rehearse-arms.ts';
import { nameTask, type Task } from './tasks.ts';
import { type Comparison, checkStart, runBaseline, runTrial } from './trial.ts';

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
  /** Files such as the task list and reports. A change to them does not stop earlier records from being reused. */
  ownPaths?: readonly string[] | undefined;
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
  for (const spec of checkArgs(options)) requireCommandLine(spec, 'compare');
  const original = await locateRepository(repo);
  const { root, cwd } = original;
  const tasks = given.map((task) => checkRules(task, { root, cwd }));
  const out = chooseOut(options.out, 'compare');

  return withScope({ signal, parent: await chooseCopiesParent(root) }, async (scope) => {
    const agents = await prepareAgents(scope, options, { installMissing: false });
    const access = unique<Access>(options.access ?? ['write']);
    for (const { name, unconfined } of access.includes('write') ? agents.map(({ build }) => build.adapter) : [])
      if (unconfined) options.progress?.note(`${name} is not confined to its copy. ${unconfined}`);
    const { concurrency = Math.min(agents.length * access.length, MOST_AT_ONCE), ownPaths = [] } = options;

    return withLock(out, signal, async () => {
      const leaveOut = [...findRecordFolders(out), lockPath(out), stateFolder()];
      const code = await digestCode(root, [...leaveOut, ...ownPaths]);
      const earlier = options.resume ? readRecordsIn(out) : [];
      const plan = planRuns({ tasks, agents, access, runs, code }, earlier);
      const due: PlannedRun[] = [];
      for (const planned of plan) if (!(await isDone(planned))) due.push(planned);
      const unused = earlier.length - plan.flatMap(({ attempts }) => attempts).length;
      if (unused > 0)
        progress.note(`Not used, being of other code, tasks or agents: ${plural(unused, 'record')} in ${out}.`);

      const problems: Report['problems'] = [];
      if (due.length > 0) {
        const env = withoutRepositoryVariables(options.env ?? process.env);
        for (const planned of due) await checkStart({ scope, original, env }, planned);
        const copying = { copies: Math.min(concurrency, due.length), leaveOut, progress };
        const copies = await progress.track('Copying the repository', () => prepareCopies(scope, root, copying));
        const comparison = { scope, copies, original, subfolder: relative(root, cwd), out, env, timeoutMs };
        await rehearseArms(comparison, due, copying.copies, progress);
        const baselines = await runBaselines(comparison, due, progress);

        const kept = plan.length > due.length ? `, besides ${plan.length - due.length} already on record` : '';
        progress.note(`${plural(due.length, 'run')} will follow, with your own logins and at your cost${kept}.`);
        await runPool(due, { concurrency, signal }, async (planned) => {
          let left = retries;
          try {
            do await runAttempt(comparison, planned, baselines.get(checksKey(planned)) ?? [], progress);
            while (!signal?.aborted && left-- > 0 && (await mayRetry(planned)));
          } catch (error) {
            // One run's trouble must not cost the user the others.
            if (error !== signal?.reason) problems.push({ source: labelRun(planned), message: explain(error) });
          }
        }).finally(() => noteRecords(progress, out));
      } else progress.note(`All ${plural(plan.length, 'run')} are already on record in ${out}.`);
      const records = plan.flatMap(({ attempts }) => attempts);
      const report = await reportOnRecords(records, options.adapters);
      return { ...report, problems: new Masker(process.env).data(problems) };
    });
  });
}

async function readLastAttempt({ attempts, build }: PlannedRun) {
  const last = attempts.at(-1);
  if (!last) return undefined;
  return assessRecord(last.record, await readRecordedEnvelope(last, [build.adapter]), [build.adapter]);
}

/** A run is not done if it was interrupted, or if it broke with nothing to show, as it does without a login. */
async function isDone(planned: PlannedRun) {
  const last = await readLastAttempt(planned);
  if (!last) return false;
  const { exit, checks, facts, survived } = last;
  const stops = [exit, ...checks.map((check) => check.exit)].map(({ stoppedBy }) => stoppedBy);
  if (stops.includes('interrupt') || stops.includes('crash')) return false;
  const calls = facts.writes.length + facts.commands.length + facts.opaqueCalls.length;
  return decideVerdict(last) !== 'broke' || survived || calls > 0 || Boolean(facts.usage?.outputTokens);
}

/** An automatic retry needs proof that the attempt did nothing, or it might do something twice. */
async function mayRetry(planned: PlannedRun) {
  const last = await readLastAttempt(planned);
  return last !== undefined && !last.exit.stoppedBy && brokeBeforeActing(last);
}

const mask = (texts: readonly string[]) => new Masker(process.env).withCommands([texts]).text(texts.join(', '));

const checksKey = ({ task }: PlannedRun) => JSON.stringify(task.checks);

async function runBaselines(comparison: Comparison, plan: PlannedRun[], progress: Progress) {
  const baselines = new Map<string, boolean[]>();
  for (const planned of plan) {
    const { checks = [] } = planned.task;
    if (checks.length === 0 || baselines.has(checksKey(planned))) continue;
    const label = `Checking before any run: ${mask(checks)}`;
    baselines.set(checksKey(planned), await progress.track(label, () => runBaseline(comparison, checks)));
  }
  return baselines;
}

const labelRun = ({ build, access, repeat, task, attempts }: PlannedRun) =>
  `${labelBuild(build)} ${access}, run ${repeat}${attempts.length > 0 ? ' again' : ''}: ${clip(mask([nameTask(task)]), 30)}`;

async function runAttempt(comparison: Comparison, planned: PlannedRun, passedBefore: boolean[], progress: Progress) {
  const work = async () => {
    const stored = await runTrial(comparison, planned, passedBefore);
    planned.attempts.push(stored);
    const { folder, record } = stored;
    if (!isWithin(folder, comparison.out))
      progress.note(`A record could not be written in ${comparison.out}, so it is in ${folder}`);
    // Said at once, so that an interrupt or a later failure cannot hide where the work is.
    for (const { message } of record.saved ? findingsFor(record.saved) : []) progress.note(message);
    return judgeRecord(stored, [planned.build.adapter]);
  };
  await progress.track(labelRun(planned), work, ({ verdict }) => verdict);
}
