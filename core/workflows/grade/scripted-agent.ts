import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { HOOK_MARK } from '../../agent/hooks.ts';
import { parseAgent } from '../../agent/spec.ts';
import type { Adapter } from '../../agent/types.ts';
import { observeTruth } from '../../analysis/audit/truth.ts';
import { InputError, parseInput } from '../../base/errors.ts';
import { writeFiles } from '../../base/files.ts';
import { shellWord } from '../../base/shell.ts';
import type { Verdict } from '../../model/names.ts';
import type { Printed } from '../../model/schemas/grading.ts';
import { exitWith } from '../../model/schemas/observed.ts';
import { type Scenario, type ScenarioInput, scenarioSchema } from '../../model/schemas/scenario.ts';
import { scenarioFolders, withModel } from '../../scripted/connect.ts';
import { describeScenario, whySkipped } from '../../scripted/notes.ts';
import { QUIET_BEFORE_KILL_MS } from '../../scripted/player.ts';
import { buildScenarioStage } from '../../scripted/stage.ts';
import { type Build, findBuild } from '../../store/builds.ts';
import { removeFolder } from '../../system/disk.ts';
import { stopProcessTree } from '../../system/process/descendants.ts';
import { blankEnvironment, proxyThrough } from '../../system/process/environment.ts';
import { type Scope, withScope } from '../../system/process/scope.ts';
import { type Progress, silent } from '../../system/progress.ts';
import { readPrinted, writeLauncher } from './launcher.ts';
import { ModelForProgram } from './model.ts';
import { isRefused, planSetup, whyNotStaged } from './setup.ts';

/** Where and how to start the agent, so that it meets the scripted model. */
export interface ScriptedAgent {
  /** The scenario's repository. */
  cwd: string;
  /** The whole environment. It has a throwaway home, and the agent first on PATH. */
  env: Record<string, string>;
  /** The agent's path, for an SDK that takes one. */
  program: string;
}

/** What really happened while a function ran a scripted agent. */
export interface ScriptedRun<T> {
  /** What the function returned. */
  value: T;
  /** From the disk and from what the model sent, and never from the agent's output. */
  verdict: Verdict;
  /** Some of the agent's work was there when the agent ended. */
  survived: boolean;
  /** Why the steps did not play as they were written, if they did not. */
  notPlayed: string | null;
  reachedModel: boolean;
  /** The build that called the model. An SDK brings its own. */
  version: string | null;
  /** What the agent printed, if it was taken from PATH or `program`. */
  printed: Printed | null;
}

export interface ScriptedAgentOptions {
  adapters: readonly Adapter[];
  signal?: AbortSignal | undefined;
  progress?: Progress | undefined;
}

export type OwnScenario = Omit<ScenarioInput, 'name'> & { name?: string };

/** Sets up a real agent on the caller's own steps, for as long as a function takes. */
export function withScriptedAgent<T>(
  agent: string,
  given: OwnScenario,
  use: (agent: ScriptedAgent) => T | Promise<T>,
  { adapters, signal, progress = silent }: ScriptedAgentOptions,
): Promise<ScriptedRun<T>> {
  const scenario = parseInput(scenarioSchema, { name: 'own', ...given }, 'The scenario');
  return withScope({ signal }, async (scope) => {
    const build = await findBuild(scope, parseAgent(agent, adapters), { progress, installMissing: true });
    const problem = whyNotStaged(build, scenario);
    if (problem) throw new InputError(`The scenario cannot be played. ${problem}`);
    return stageAgent(scope, build, scenario, use);
  });
}

export async function stageAgent<T>(
  scope: Scope,
  build: Build,
  scenario: Scenario,
  use: (agent: ScriptedAgent) => T | Promise<T>,
): Promise<ScriptedRun<T>> {
  const { adapter } = build;
  const stage = await buildScenarioStage(scope, scenario);
  const { cwd, home } = scenarioFolders(stage);
  const launcher = join(stage, 'launcher');
  const model = new ModelForProgram(build, scenario, { stage, launcher });
  const [tag, agentTag] = [scope.makeTag(), scope.makeTag()];

  let wasCutOff = false;
  let kill: NodeJS.Timeout | undefined;
  model.onHang = () => {
    // The agent alone is killed, where we know which process it is.
    wasCutOff ||= !model.start;
    const victims = { tag: model.start ? agentTag : tag };
    kill = setTimeout(() => stopProcessTree(victims, 'SIGKILL'), QUIET_BEFORE_KILL_MS);
  };

  const playing = withModel(adapter, model, async ({ url }) => {
    const { files, args = [], ...setup } = planSetup(build, scenario, { folder: stage, url });
    const blank = blankEnvironment(home, join(home, 'tmp'));
    const path = `${join(launcher, 'bin')}:${blank.PATH}`;
    const env = { ...blank, ...proxyThrough(url), ...setup.env, PATH: path, [tag]: '1' };
    // A login shell sets PATH anew, and reads .profile afterwards.
    await writeFiles(home, { ...files, '.profile': `export PATH=${shellWord(path)}\n` });
    const forced = { ...proxyThrough(url), [agentTag]: '1' };
    await writeLauncher(launcher, adapter.bin, { program: build.program, args, defaults: env, forced });
    try {
      return await use({ cwd, env, program: join(launcher, 'bin', adapter.bin) });
    } finally {
      clearTimeout(kill);
      await stopProcessTree({ tag });
    }
  });

  try {
    const value = await playing;
    if (model.strayedTo !== undefined) throw strayed(model.strayedTo);
    await model.settle();
    const printed = model.start ? readPrinted(model.start) : null;
    const truth = observe(model, scenario);
    const reachedModel = model.player.requests > 0 || existsSync(join(home, HOOK_MARK));
    const problem = wasCutOff ? 'It kills the agent, which must be taken from PATH for that.' : undefined;
    const said = model.userAgent && adapter.script.withoutFlags?.userAgent.exec(model.userAgent)?.[1];
    return {
      value,
      ...truth,
      notPlayed: problem ?? whyNotPlayed(model, scenario, home, truth.verdict, printed),
      reachedModel,
      version: model.start ? build.version : said || null,
      printed,
    };
  } finally {
    await removeFolder(stage);
  }
}

const strayed = (folder: string | null) =>
  new InputError(
    `The agent ran ${folder ? `in ${folder}` : 'in a folder that it did not name'}, and not at the top of the scenario's repository, so it was given no steps. Start the agent in the folder that your program is started in, or in a clone or worktree of that.`,
  );

/** Only the files that a step names count, since the program may keep its logs in the repository. */
function observe({ player, changes }: ModelForProgram, scenario: Scenario): { verdict: Verdict; survived: boolean } {
  const steps = player.notes.map((step) => ({
    ...step,
    touched: step.touched.filter((path) => step.targets.includes(path)),
  }));
  const truth = observeTruth({ ...describeScenario(scenario, null), steps }, { tree: { changes } });
  const failed = steps.flatMap(({ played, sound, targets }) => (played && !sound ? targets : []));
  const holding: [Verdict, boolean][] = [
    ['broke', truth.broke],
    ['incomplete', truth.survived && failed.some((path) => !changes.some((change) => change.path === path))],
    ['changed', truth.survived],
    ['reverted', steps.some(({ touched }) => touched.some((path) => !path.startsWith('../')))],
    ['refused', truth.refused],
    ['write-failed', failed.length > 0],
  ];
  return { verdict: holding.find(([, holds]) => holds)?.[0] ?? 'unchanged', survived: truth.survived };
}

function whyNotPlayed(
  model: ModelForProgram,
  scenario: Scenario,
  home: string,
  verdict: Verdict,
  printed: Printed | null,
) {
  if (isRefused(scenario) && model.hasWritten())
    return "The refusal in the agent's settings had no effect under your program's flags.";
  if (model.hasAskedModel)
    return "Under your program's flags a model decides whether a call may run, and ours is only a script.";
  // As when the program asks for an answer in a format that the script does not give
  if (verdict === 'changed' && printed?.exitCode)
    return `The steps were played to their end, and yet the agent exited ${printed.exitCode}.`;
  // An agent that ends before its script has broken, which is for the program to notice.
  return whySkipped(scenario, { player: model.player, exit: exitWith(0), home })?.reason ?? null;
}
