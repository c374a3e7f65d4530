import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { unique } from '../../base/lists.ts';
import { printable } from '../../base/paths.ts';
import { buildCase } from '../../model/case.ts';
import { succeeded } from '../../model/observed.ts';
import type { StoredRecord } from '../../model/record.ts';
import { runChecks } from '../../run/checks.ts';
import { observeWork } from '../../run/work/observe.ts';
import { describeRules, selectBy } from '../../run/work/rules.ts';
import { describeBuild, labelBuild } from '../../store/builds.ts';
import { Masker } from '../../store/secrets.ts';
import { RecordWriter, slug } from '../../store/write-record.ts';
import { withCopy } from '../../system/copy/template.ts';
import { runProcess } from '../../system/process.ts';
import type { Scope } from '../../system/scope.ts';
import { takeSnapshot } from '../../system/tree/snapshot.ts';
import { savePatch } from './patch.ts';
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

/** Makes one attempt: the agent on the task in a copy of its own, then the tree, the patch and the checks. */
export function runTrial(bench: Bench, slot: Slot, passedBefore: boolean[]): Promise<StoredRecord> {
  const { scope, template, env, timeoutMs } = bench;
  const { build, task } = slot;
  return withCopy(scope, template, async (root) => {
    const place = { root, cwd: join(root, bench.subfolder) };
    const { cwd } = place;
    await mkdir(cwd, { recursive: true });
    const before = await takeSnapshot(root, selectBy(task, place));
    scope.signal?.throwIfAborted();
    const { record, args, stdin, extraEnv } = prepare(bench, slot);

    const started = Date.now();
    const command = [build.program, ...args];
    const exit = await runProcess(scope, {
      command,
      cwd,
      env: { ...env, ...extraEnv },
      stdin,
      timeoutMs,
      output: record,
    });
    const durationMs = Date.now() - started;

    const { envelope, tree } = await observeWork({ record, before, cwd, exit, rules: task, adapters: [build.adapter] });
    const counted = new Set(buildCase(envelope.facts, envelope.fields, record.record).work?.map(({ path }) => path));
    const work = tree.changes.filter(({ path }) => counted.has(record.masker.text(printable(path))));
    await savePatch(scope, record, { before: template, after: root }, work);

    const results = await runChecks(scope, { commands: task.checks ?? [], cwd, env, timeoutMs, record });
    const checks = results.map((check, index) => ({ ...check, passedBefore: passedBefore[index] ?? null }));
    const model =
      (await build.adapter.findModel?.({ flags: slot.flags, env, sessionId: envelope.facts.sessionId })) ?? null;
    return record.update({ exit, durationMs, checks, model });
  });
}

function prepare({ out, env }: Bench, { id, key, build, flags, task, access, position, repeat, attempts }: Slot) {
  const { adapter, format } = build;
  const commands = unique([...(task.allowCommands ?? []), ...(task.checks ?? [])]);
  const { args: granted = [], env: extraEnv = {} } = adapter.permissions({
    access,
    commands,
    folders: [],
    flags,
    scripted: false,
  });
  const { args, stdin = '' } = adapter.launch({ format, prompt: task.prompt, options: [...granted, ...flags] });
  const attempt = attemptOf(attempts.at(-1)) + 1;
  const name = `${slug(labelBuild(build))}-${access}-${repeat}${attempt > 1 ? `-attempt-${attempt}` : ''}`;
  const permissions = [...Object.entries(extraEnv).map((pair) => pair.join('=')), ...granted];
  const record = new RecordWriter(join(out, task.name ? slug(task.name) : '', name), new Masker(process.env, env), {
    agent: describeBuild(build),
    command: [adapter.bin, ...args],
    flags,
    ...describeRules(task),
    trial: { task: nameTask(task), prompt: task.prompt, key, slot: id, access, permissions, position, repeat, attempt },
  });
  return { record, args, stdin, extraEnv };
}
