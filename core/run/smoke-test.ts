import { join } from 'node:path';
import { clip } from '../base/text.ts';
import { scenarioSchema } from '../model/schemas/scenario.ts';
import { smokeTest } from '../scripted/scenarios.ts';
import type { Build } from '../store/builds.ts';
import type { Scope } from '../system/process/scope.ts';
import { readText } from '../system/source.ts';
import { playScenario } from './scenario.ts';

/**
 * Plays one write and one command. Returns why the agent cannot work on this machine, if it cannot. The user's flags
 * may make its sandbox work, or may forbid the write, so it passes if it works either with them or without.
 */
export async function smokeTestBuild(
  scope: Scope,
  build: Build,
  flags: string[],
  test = smokeTest,
): Promise<string | undefined> {
  const folder = join(await scope.makeFolder(), 'record');
  const played = await playScenario(scope, { build, flags, folder, scenario: scenarioSchema.parse(test) });
  scope.signal?.throwIfAborted();
  const { skipped, steps = [] } = played.record.audit ?? {};
  const stuck = steps.find(({ targets, touched }) => targets.some((path) => !touched.includes(path)));
  if (skipped ? skipped.kind === 'not-applicable' : !stuck) return undefined;
  if (flags.length > 0 && !(await smokeTestBuild(scope, build, [], test))) return undefined;
  if (skipped) return skipped.reason;

  const said = `${readText(join(folder, 'stderr'))}\n${readText(join(folder, 'stdout'))}`;
  const clue = /bwrap:[^"\n]*|sandbox-exec:[^"\n]*|error=[^\n]*/.exec(said)?.[0];
  const what = stuck?.byShell ? 'shell command' : 'write';
  return `A plain ${what} with write access did not land, so its sandbox may not work here.${clue ? ` It said: ${clip(clue, 200)}` : ''}`;
}
