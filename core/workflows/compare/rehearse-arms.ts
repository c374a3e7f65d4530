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
import { advise } from '../rehearse/advice/advise.ts';
import { refuseUnsafe, refuseWrapper, UnsafeError } from '../rehearse/command.ts';
import { prepareRehearsal, withCommand } from '../rehearse/context.ts';
import { rehearsingOf } from '../rehearse/stage/usual-settings.ts';
import { tryActions } from '../rehearse/try-action.ts';
import type { PlannedRun } from './plan.ts';
import { type Comparison, commandsOf } from './trial.ts';

const nameArm = ({ build, access }: PlannedRun) => `${labelBuild(build)} with ${access} access`;

/** Throws if an arm would not start, or if an arm with write access could not write or run a check. */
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

  const user = { build, rehearsing: own, args: start.args, env: start.env, original, isArm: true };
  const context = await prepareRehearsal(user, { scope, copies, actions: [] });
  const findObstacle = async (text: string) => {
    const actions = parseActions({ can: [text] }, original.cwd);
    const forAction = withCommand({ ...context, actions }, user);
    const results = await tryActions(forAction, actions);
    const isAdvised = access === 'write' && actions[0]?.kind === 'run';
    const advised = isAdvised && (await advise(forAction, results, { concurrency: 1, program: build.adapter.bin }));
    const tried = advised ? advised.actions[0] : results[0]?.tried;
    return tried && describeObstacle(tried);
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

function describeObstacle({ action, outcome, routes: [route], rule, cause }: TriedAction) {
  if (outcome !== 'blocked' && route?.cause !== 'broken sandbox') return undefined;
  return [
    `With write access, it cannot ${action}.`,
    cause ?? route?.note,
    route?.said && `It said: ${route.said}`,
    rule && `To allow it: ${rule}`,
    'To run it all the same, pass --access default with your own flags in --args.',
  ]
    .filter(Boolean)
    .join(' ');
}
