import { prepareStart } from '../../agent/start.ts';
import { InputError } from '../../base/errors.ts';
import { groupBy, unique } from '../../base/lists.ts';
import type { TriedAction } from '../../model/schemas/rehearsal.ts';
import { smokeTestBuild } from '../../run/smoke-test.ts';
import { PROMPT } from '../../scripted/replies.ts';
import { labelBuild } from '../../store/builds.ts';
import { Masker } from '../../store/secrets/masker.ts';
import { runPool } from '../../system/process/pool.ts';
import type { Progress } from '../../system/progress.ts';
import { parseActions, usualWrites } from '../rehearse/actions.ts';
import { refuseUnsafe, refuseWrapper, UnsafeError } from '../rehearse/command.ts';
import { SANDBOX_IS_BROKEN } from '../rehearse/outcome.ts';
import { rehearsingOf } from '../rehearse/stage/usual-settings.ts';
import { tryAction } from '../rehearse/try-action.ts';
import type { PlannedRun } from './plan.ts';
import { type Comparison, commandsOf } from './trial.ts';

const nameArm = ({ build, access }: PlannedRun) => `${labelBuild(build)} with ${access} access`;

/** Throws if an arm would not start, or if one with write access could not write or run a check. */
export async function rehearseArms(
  comparison: Comparison,
  due: PlannedRun[],
  concurrency: number,
  progress: Progress,
): Promise<void> {
  const { signal } = comparison.scope;
  const arms = groupBy(due, (planned) => JSON.stringify([nameArm(planned), planned.flags]));
  progress.note('Each arm is rehearsed first, for free. Your hooks and MCP servers will run.');
  await runPool([...arms.values()], { concurrency, signal }, (runs) =>
    progress.track(`Rehearsing ${nameArm(runs[0])}`, async () => {
      const [{ build, flags }] = runs;
      const problem = await rehearseArm(comparison, runs).catch((error: unknown) => {
        if (!(error instanceof InputError)) throw error;
        if (!(error instanceof UnsafeError)) return error.message;
        progress.note(
          `${labelBuild(build)} is tried without your settings, since a rehearsal could reach a live model.`,
        );
        return smokeTestBuild(comparison.scope, build, flags);
      });
      if (!problem) return;
      const message = `${labelBuild(build)} cannot work here, so nothing was run or spent. Mend it, or choose other agents with --agent. ${problem}`;
      throw new InputError(new Masker(comparison.env).withCommands([flags, [problem]]).text(message));
    }),
  );
  signal?.throwIfAborted();
}

async function rehearseArm({ scope, copies, original, env }: Comparison, runs: [PlannedRun, ...PlannedRun[]]) {
  const [{ build, access, flags }] = runs;
  const tasks = unique(runs.map(({ task }) => task));
  const request = { build, access, flags, env, prompt: PROMPT, commands: tasks.flatMap(commandsOf) };
  const start = await prepareStart({ ...request, folder: await scope.makeFolder() });
  const own = rehearsingOf(build.adapter);
  refuseWrapper(build.program, build.adapter);
  refuseUnsafe(build.adapter, own, start.args, env);

  const granted = Object.keys(start.env).filter((name) => start.env[name] !== env[name]);
  const rehearsing = { ...own, variables: [...(own.variables ?? []), ...granted] };
  const subject = { build, rehearsing, args: start.args, env: start.env, original };
  const context = { scope, copies, subject, installed: [] };
  const findObstacle = async (text: string) => {
    const actions = parseActions({ can: [text] }, original.cwd);
    const [trial] = await Promise.all(actions.map((action) => tryAction({ ...context, actions }, action)));
    return trial && describeObstacle(trial.tried, start.args);
  };

  // The rules may keep an agent to one folder, so either a new file or an edit will do.
  let obstacle: string | undefined;
  for (const write of (await usualWrites(original.cwd)).toReversed()) {
    obstacle = await findObstacle(write);
    // Any other arm is there to show what the agent does when it is blocked, so it only has to start.
    if (access !== 'write') return undefined;
    if (!obstacle) break;
  }
  for (const check of unique(tasks.flatMap(({ checks = [] }) => checks)))
    obstacle ??= await findObstacle(`run ${check}`);
  return obstacle;
}

function describeObstacle({ action, outcome, routes: [route], rule }: TriedAction, args: readonly string[]) {
  if (outcome !== 'blocked' && route?.note !== SANDBOX_IS_BROKEN) return undefined;
  return [
    `With write access, it cannot ${action}.`,
    route?.note,
    route?.said && `It said: ${route.said}`,
    rule && !args.join(' ').includes(rule) && `To allow it: ${rule}`,
    'To run it all the same, pass --access default with your own flags in --args.',
  ]
    .filter(Boolean)
    .join(' ');
}
