import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { unique } from '../../base/lists.ts';
import { succeeded } from '../../model/observed.ts';
import type { StoredRecord } from '../../model/record.ts';
import { runChecks } from '../../run/checks.ts';
import { run } from '../../run/run.ts';
import { describeBuild, labelBuild } from '../../store/builds.ts';
import { slug } from '../../store/write-record.ts';
import { withCopy } from '../../system/copy/template.ts';
import type { Scope } from '../../system/scope.ts';
import { attemptOf, type Slot } from './plan.ts';
import { nameTask } from './tasks.ts';

/** What all the runs of one comparison share. */
export interface Bench {
  scope: Scope;
  template: string;
  /** Where in the repository the agents start. */
  subfolder: string;
  out: string;
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
}

/** Whether each check passes on the repository as it is. */
export function runBaseline(
  { scope, template, subfolder, env, timeoutMs }: Bench,
  commands: readonly string[],
): Promise<boolean[]> {
  return withCopy(scope, template, async (root) => {
    const checks = await runChecks(scope, { commands, cwd: join(root, subfolder), env, timeoutMs });
    return checks.map(({ exit }) => succeeded(exit));
  });
}

/** Makes one attempt: the agent on the task, in a copy of its own. */
export function runTrial(bench: Bench, slot: Slot, passedBefore: boolean[]): Promise<StoredRecord> {
  const { scope, template, out, env, timeoutMs } = bench;
  const { id, key, build, flags, task, access, position, repeat, attempts } = slot;
  const { adapter, format } = build;
  const commands = unique([...(task.allowCommands ?? []), ...(task.checks ?? [])]);
  const granted = adapter.permissions({ access, commands, folders: [], flags, scripted: false });
  const permissions = [...Object.entries(granted.env ?? {}).map((pair) => pair.join('=')), ...(granted.args ?? [])];
  const options = [...(granted.args ?? []), ...flags];
  const { args, stdin = '' } = adapter.launch({ format, prompt: task.prompt, options });
  const attempt = attemptOf(attempts.at(-1)) + 1;
  const name = `${slug(labelBuild(build))}-${access}-${repeat}${attempt > 1 ? `-attempt-${attempt}` : ''}`;
  const trial = {
    task: nameTask(task),
    prompt: task.prompt,
    key,
    slot: id,
    access,
    permissions,
    position,
    repeat,
    attempt,
  };

  return withCopy(scope, template, async (root) => {
    const cwd = join(root, bench.subfolder);
    await mkdir(cwd, { recursive: true });
    const { stored } = await run(scope, {
      workspace: { root, cwd },
      template,
      env,
      command: ({ start }) => start({ command: [build.program, ...args], stdin, env: { ...env, ...granted.env } }),
      rules: task,
      adapters: [adapter],
      timeoutMs,
      folder: join(out, task.name ? slug(task.name) : '', name),
      asked: { agent: describeBuild(build), command: [adapter.bin, ...args], flags, trial },
      annotate: async ({ checks }, { facts }) => ({
        checks: checks.map((check, index) => ({ ...check, passedBefore: passedBefore[index] ?? null })),
        model: (await adapter.findModel?.({ flags, env, sessionId: facts.sessionId })) ?? null,
      }),
    });
    return stored;
  });
}
