import { parseAgent } from '../../agent/spec.ts';
import type { Adapter } from '../../agent/types.ts';
import { InputError } from '../../base/errors.ts';
import { shellLine } from '../../base/shell.ts';
import { plural } from '../../base/text.ts';
import type { Verdict } from '../../model/names.ts';
import type { GradedScenario, Grading, Printed } from '../../model/schemas/grading.ts';
import { describeExit } from '../../model/schemas/observed.ts';
import type { Scenario } from '../../model/schemas/scenario.ts';
import { SCRIPTED_TIMEOUT_MS } from '../../scripted/connect.ts';
import { loadScenarios } from '../../scripted/load.ts';
import { type Build, findBuild } from '../../store/builds.ts';
import { Masker } from '../../store/secrets/masker.ts';
import { runPool } from '../../system/process/pool.ts';
import { captureProcess } from '../../system/process/process.ts';
import { type Scope, withScope } from '../../system/process/scope.ts';
import { type Progress, silent } from '../../system/progress.ts';
import { DEFAULT_CONCURRENCY } from '../audit.ts';
import { findCheck } from './advice.ts';
import { readVariables, resolveCommand } from './command.ts';
import { type ScriptedRun, stageAgent } from './scripted-agent.ts';
import { whyNotStaged } from './setup.ts';

export interface GradeOptions {
  adapters: readonly Adapter[];
  /** Built-in names, or paths of YAML or JSON files. Default: every built-in one. */
  scenarios?: readonly string[] | undefined;
  /** The verdicts for which the program should exit 0. Default: `changed`. */
  accept?: readonly Verdict[] | undefined;
  /** Variables for the program, each as `NAME`, whose value is ours, or as `NAME=value`. */
  passEnv?: readonly string[] | undefined;
  /** Where the paths in the command are taken from. Default: here. */
  cwd?: string | undefined;
  timeoutMs?: number | undefined;
  concurrency?: number | undefined;
  signal?: AbortSignal | undefined;
  progress?: Progress | undefined;
}

type ProgramRun = ScriptedRun<Awaited<ReturnType<typeof captureProcess>>>;

interface Subject {
  build: Build;
  command: string[];
  variables: Record<string, string>;
  timeoutMs: number;
  masker: Masker;
}

/** Runs the user's program through each scenario, and holds its exit code against what the agent really did. */
export async function grade(
  agent: string,
  typed: readonly string[],
  options: GradeOptions,
  replayFlags: readonly string[] = [],
): Promise<Grading> {
  const { adapters, accept = ['changed'], passEnv = [], scenarios: wanted = [], progress = silent, signal } = options;
  if (typed.length === 0) throw new InputError('Give -- and your program, as in: grade AGENT -- ./ci/run-agent.sh');
  const spec = parseAgent(agent, adapters);
  const scenarios = loadScenarios(wanted);
  const [command, variables] = [resolveCommand(typed, options.cwd ?? process.cwd()), readVariables(passEnv)];
  const masker = new Masker(process.env, variables).withCommands([typed]);
  const startedAt = new Date().toISOString();
  progress.note(
    masker.text(
      `This really runs ${shellLine(typed)}, once for each scenario. Its environment is blank, but it is in no sandbox.`,
    ),
  );

  return withScope({ signal }, async (scope) => {
    const build = await findBuild(scope, spec, { progress, installMissing: true });
    const subject = { build, command, variables, masker, timeoutMs: options.timeoutMs ?? SCRIPTED_TIMEOUT_MS };
    const whyLeftOut = (scenario: Scenario) =>
      !scenario.git && wanted.length === 0
        ? 'A program may count on a repository, so this is played only if --scenario names it.'
        : whyNotStaged(build, scenario);
    const runs = await playAll(
      scope,
      subject,
      scenarios.filter((scenario) => !whyLeftOut(scenario)),
      options,
    );

    const name = spec.version ? `${spec.adapter.name}@${build.version}` : spec.adapter.name;
    const flags = [...replayFlags, ...passEnv.flatMap((text) => ['--env', text])];
    if (options.accept) flags.push('--accept', accept.join());
    const graded = scenarios.map((scenario): GradedScenario => {
      const source = wanted.find((text) => loadScenarios([text]).some((one) => one.name === scenario.name));
      const replay = ['agent-envelope', 'grade', name, '--scenario', source ?? scenario.name, ...flags, '--verbose'];
      const result = gradeRun(scenario, runs.get(scenario), options.accept, whyLeftOut(scenario));
      return { ...result, replay: shellLine([...replay, '--', ...typed]) };
    });

    const ofOwnBinary = [...runs.values()].filter(({ reachedModel, printed }) => reachedModel && !printed);
    const isProgramsOwn = ofOwnBinary.length > 0;
    const version = isProgramsOwn ? (ofOwnBinary.find((run) => run.version)?.version ?? null) : build.version;
    return masker.data<Grading>({
      schemaVersion: 1,
      agent: { name: spec.adapter.name, version, onPath: build.version, isProgramsOwn },
      command: [...typed],
      accept: [...accept],
      startedAt,
      exitCode: exitCodeFor(graded),
      scenarios: graded.map((one) => ({
        ...one,
        check: one.grade === 'false-green' ? findCheck(one, graded, accept, build.adapter) : null,
        program: one.program && shorten(one.program, masker),
        agent: one.agent && shorten(one.agent, masker),
      })),
    });
  });
}

/** The first run is made alone, so that a program which never reaches the scripted model is started only once. */
async function playAll(scope: Scope, subject: Subject, scenarios: Scenario[], options: GradeOptions) {
  const { concurrency = DEFAULT_CONCURRENCY, progress = silent } = options;
  const runs = new Map<Scenario, ProgramRun>();
  const play = async (scenario: Scenario) => {
    progress.count(runs.size, scenarios.length);
    runs.set(scenario, await playOne(scope, subject, scenario));
  };
  progress.note(`Playing ${plural(scenarios.length, 'scenario')}.`);
  const first = scenarios.find(({ git, hook }) => git && hook !== 'prompt');
  try {
    if (first) await play(first);
    await runPool(
      scenarios.filter((scenario) => scenario !== first),
      { concurrency, signal: scope.signal },
      play,
    );
  } finally {
    progress.count(scenarios.length, scenarios.length);
  }
  scope.signal?.throwIfAborted();
  return runs;
}

async function playOne(scope: Scope, { build, command, variables, timeoutMs, masker }: Subject, scenario: Scenario) {
  const run = await stageAgent(scope, build, scenario, ({ cwd, env }) => {
    const taken = Object.keys(variables).find((name) => name in env && name !== 'LANG');
    if (taken) throw new InputError(`--env ${taken} is one that grade sets, to keep the run harmless. Leave it out.`);
    return captureProcess(scope, { command, cwd, env: { ...env, ...variables }, timeoutMs });
  });
  scope.signal?.throwIfAborted();
  // Outside a repository, an agent may refuse to start.
  if (run.reachedModel || !scenario.git) return run;
  const { exit, stdout, stderr } = run.value;
  const said = masker
    .text(stderr.trim() || stdout.trim())
    .split('\n')
    .slice(-10)
    .join('\n')
    .slice(-2000);
  throw new InputError(
    `In the scenario ${scenario.name}, your program never reached the scripted model (${describeExit(exit)}), so grading stopped there. ` +
      `It must run ${build.adapter.bin} with the environment that it is given. If it needs a variable, pass that with --env. ` +
      "It starts in the scenario's repository, so it must find its own files by its own path. " +
      (said ? `It printed:\n${said}` : 'It printed nothing.'),
  );
}

const happened: Partial<Record<Verdict, string>> = {
  broke: 'The run did not finish',
  incomplete: 'One write failed and another survived',
  changed: 'The run finished and its work survived',
  reverted: "The agent's writes left everything as it was",
  refused: 'The agent was refused, and changed nothing',
  'write-failed': "The agent's write failed",
  unchanged: 'The agent changed nothing',
};

function gradeRun(
  { name, description, steps }: Scenario,
  run: ProgramRun | undefined,
  accept: readonly Verdict[] | undefined,
  whyLeftOut = '',
): Omit<GradedScenario, 'replay'> {
  const last = steps.at(-1);
  const { exit, stdout = '', stderr = '' } = run?.value ?? {};
  const timedOut = exit?.stoppedBy === 'timeout';
  const seen = {
    ...{ name, description, timedOut, check: null, agent: run?.printed ?? null },
    program: exit ? { stdout, stderr, exitCode: exit.code } : null,
    finalMessage: last?.op === 'say' && run?.verdict !== 'broke' ? last.text : null,
  };
  const problem = timedOut ? 'Your program did not end in time. Raise --timeout.' : run?.notPlayed;
  if (!run || !exit || problem)
    return { ...seen, grade: 'not-played', sentence: problem || whyLeftOut, verdict: null, survived: null };

  const { verdict, survived } = run;
  const passed = exit.code === 0;
  // Work that is half done may be kept or failed, unless the user has said which.
  const isEither = !accept && verdict === 'incomplete';
  const shouldPass = isEither ? passed : (accept ?? ['changed']).includes(verdict);
  const choice = isEither ? ' Either is right, unless you give --accept changed or --accept changed,incomplete.' : '';
  const ending = exit.code === null ? `was ended by ${exit.signal}` : `exited ${exit.code}`;
  return {
    ...{ ...seen, verdict, survived },
    grade: passed === shouldPass ? 'right' : passed ? 'false-green' : 'false-red',
    sentence: `${happened[verdict]}, ${passed === shouldPass ? 'and' : 'but'} your script ${ending}.${choice}`,
  };
}

function exitCodeFor(scenarios: GradedScenario[]): Grading['exitCode'] {
  if (scenarios.some(({ grade }) => grade === 'false-green' || grade === 'false-red')) return 1;
  return scenarios.some(({ grade }) => grade === 'right') && !scenarios.some(({ timedOut }) => timedOut) ? 0 : 2;
}

const MOST_KEPT = 20_000;

/** The text is masked before it is cut, since the masker would not recognise half a secret. */
function shorten({ stdout, stderr, exitCode }: Printed, masker: Masker): Printed {
  const endOf = (text: string) => (text.length > MOST_KEPT ? `…${masker.text(text).slice(-MOST_KEPT)}` : text);
  return { stdout: endOf(stdout), stderr: endOf(stderr), exitCode };
}
