import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { prepareStart } from '../../agent/start.ts';
import type { TrustRequest } from '../../agent/types.ts';
import { explain, InputError, orUndefined } from '../../base/errors.ts';
import { succeeded } from '../../model/schemas/observed.ts';
import type { StoredRecord } from '../../model/schemas/record.ts';
import { runChecks } from '../../run/checks.ts';
import { run } from '../../run/run.ts';
import { describeBuild, labelBuild } from '../../store/builds.ts';
import { readRecord } from '../../store/read-record.ts';
import { type RecordWriter, slug } from '../../store/write-record.ts';
import type { Copies, Copy } from '../../system/copy/copies.ts';
import type { Scope } from '../../system/process/scope.ts';
import { attemptOf, type PlannedRun } from './plan.ts';
import { nameTask, type Task } from './tasks.ts';

/** What all the runs of one comparison share. */
export interface Comparison {
  scope: Scope;
  copies: Copies;
  original: TrustRequest['original'];
  /** Where in the repository the agents start. */
  subfolder: string;
  out: string;
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
}

/** Lends a copy, with the working folder and the environment that lead into it. */
const inCopy = <T>(
  { copies, subfolder, env }: Comparison,
  use: (copy: Copy, cwd: string, env: NodeJS.ProcessEnv) => Promise<T>,
) =>
  copies.lend(async (copy) => {
    const cwd = join(copy.root, subfolder);
    await mkdir(cwd, { recursive: true });
    return use(copy, cwd, copy.relocateVariables(env));
  });

export const commandsOf = ({ allowCommands = [], checks = [] }: Task) => [...allowCommands, ...checks];

/** Throws for a run that cannot be given its access or its trust, so that nothing is spent on the others. */
export async function checkStart(
  { scope, original, env }: Pick<Comparison, 'scope' | 'original' | 'env'>,
  { build, access, flags, task }: PlannedRun,
): Promise<void> {
  const request = { build, access, flags, env, prompt: task.prompt, commands: commandsOf(task) };
  await prepareStart({ ...request, places: { original, copy: original }, folder: await scope.makeFolder() });
}

/** Whether each check passes on the repository as it is. */
export function runBaseline(comparison: Comparison, commands: readonly string[]): Promise<boolean[]> {
  const { scope, timeoutMs } = comparison;
  return inCopy(comparison, async ({ relocate }, cwd, env) => {
    const checks = await runChecks(scope, { commands: commands.map(relocate), cwd, env, timeoutMs });
    return checks.map(({ exit }) => succeeded(exit));
  });
}

/** Makes one attempt: the agent on the task, in a copy of its own. */
export function runTrial(comparison: Comparison, planned: PlannedRun, passedBefore: boolean[]): Promise<StoredRecord> {
  const { scope, out, timeoutMs } = comparison;
  const { id, key, build, flags, task, access, position, repeat, attempts } = planned;
  const { adapter } = build;
  const attempt = attemptOf(attempts.at(-1)) + 1;
  const name = `${slug(labelBuild(build))}-${access}-${repeat}${attempt > 1 ? `-attempt-${attempt}` : ''}`;

  return inCopy(comparison, async (copy, cwd, env) => {
    const { root, mainRoot, relocate } = copy;
    const places = { original: comparison.original, copy: { root, cwd, mainRoot } };
    const prompt = relocate(task.prompt);
    const commands = commandsOf(task).map(relocate);
    const request = { build, access, env, places, prompt, commands, flags: flags.map(relocate) };
    const {
      args,
      granted: permissions,
      ...launch
    } = await prepareStart({ ...request, folder: await scope.makeFolder() });
    const slot = { key, slot: id, access, permissions, position, repeat, attempt };
    const trial = { task: nameTask(task), prompt: task.prompt, ...slot };

    let started: RecordWriter | undefined;
    const finished = run(scope, {
      workspace: { root, cwd },
      copy,
      env,
      async command({ start, record }) {
        const exit = await start({ command: [build.program, ...args], ...launch });
        started = record;
        return exit;
      },
      rules: { ...task, checks: task.checks?.map(relocate) },
      adapters: [adapter],
      timeoutMs,
      folder: join(out, task.name ? slug(task.name) : '', name),
      asked: { agent: describeBuild(build), command: [adapter.bin, ...args], flags, trial },
      annotate: async ({ checks, model }, { facts }) => ({
        checks: checks.map((check, index) => ({
          ...check,
          command: task.checks?.[index] ?? check.command,
          passedBefore: passedBefore[index] ?? null,
        })),
        model: model ?? (await adapter.findModel?.({ flags, env, sessionId: facts.sessionId })) ?? null,
      }),
    });
    return finished.then(
      ({ stored }) => stored,
      (error: unknown) => (started ? rescue(started, copy, error) : Promise.reject(error)),
    );
  });
}

/**
 * Handles trouble after a run that was paid for. Gives the run's record if the record is whole. Otherwise it keeps the
 * run's copy, and says where the copy is.
 */
function rescue({ folder }: RecordWriter, copy: Copy, error: unknown): StoredRecord {
  const written = orUndefined(() => readRecord(folder));
  if (written && written.record.durationMs !== null) return written;
  const where = existsSync(copy.root) ? `Its work is in ${copy.keep()}` : 'The agent removed its copy';
  throw new InputError(`The run could not be recorded. ${where}. ${explain(error)}`);
}
