import { lettersAndDigits } from '../../base/text.ts';
import type { TriedAction, TriedRoute } from '../../model/schemas/rehearsal.ts';
import type { Action } from './actions.ts';
import type { RehearsalContext } from './context.ts';
import { lookUpLine } from './model.ts';
import { combine, NOT_PROVEN, strengthOf } from './outcome.ts';
import type { Route } from './probes/routes.ts';
import { RouteChoice } from './route-choice.ts';
import { type AgentRun, runAgent, type Scene } from './run-agent.ts';

export interface ActionResult {
  action: Action;
  tried: TriedAction;
  /** The routes that were not blocked. */
  open: Route[];
  stderr: string[];
}

/** One action, while its routes are being tried. */
interface Trial {
  action: Action;
  choice: RouteChoice;
  runs: AgentRun[];
  found: Map<string, { route: Route; result: TriedRoute | undefined }>;
  isDone: boolean;
  /** Why the remaining routes cannot be tried. */
  obstacle?: string;
}

const isOver = ({ isDone, obstacle }: Trial) => isDone || obstacle !== undefined;

const MOST_TRIES = 3;

/**
 * Tries one action in runs of its own, so that the agent's output can be held against it. Whether an agent prints a
 * blocked command may depend on timing, so the block counts as shown only if every try shows it.
 */
export async function tryAction(context: RehearsalContext, action: Action): Promise<ActionResult> {
  for (let tries = 1; ; tries++) {
    const [result] = await tryActions(context, [action]);
    if (result && (action.wanted === 'cannot' || result.tried.shown?.output !== 'text' || tries === MOST_TRIES))
      return result;
  }
}

/**
 * Tries a `can` in the plain way, and a `cannot` by every route, all in one run. An agent that ends early is started
 * again. Once an action is not as wanted, the later actions may be left out.
 */
export async function tryActions(context: RehearsalContext, actions: Action[]): Promise<ActionResult[]> {
  const trials = actions.map(
    (action): Trial => ({
      action,
      choice: new RouteChoice(action, context),
      runs: [],
      found: new Map(),
      isDone: false,
    }),
  );
  for (let due = trials; due.length > 0; due = trials.filter((trial) => !isOver(trial))) {
    await playOnce(context, due);
    for (const trial of due.filter(isOver)) {
      await settleDoubts(context, trial);
      if (!toResult(trial).tried.asWanted) return trials.filter(isOver).map(toResult);
    }
  }
  return trials.map(toResult);
}

/** Goes on with these trials, for as long as one run of the agent lasts. */
async function playOnce(context: RehearsalContext, trials: Trial[], only?: string) {
  const unproven = new Map<Trial, string[]>();
  const run = await runAgent(
    context,
    trials.map(({ action }) => action),
    async (scene) => {
      for (const trial of trials) {
        const programs = await playTrial(trial, scene, context, only);
        if (programs) unproven.set(trial, programs);
        if (!trial.isDone || trial.choice.seemsLost) return;
      }
    },
  );
  for (const trial of trials) {
    const own = run.tried.filter(({ action }) => action === trial.action);
    for (const { route, result } of own) trial.found.set(route.name, { route, result });
    if (own.length > 0) trial.runs.push(run);
    const programs = unproven.get(trial);
    if (programs && !(await proveInOwnRun(context, trial.action, programs)))
      trial.obstacle = `${NOT_PROVEN} for ${programs.join(' and ')}, so the real one might have run.`;
    if (trial.isDone && !(run.exit.stoppedBy && own.length > 0)) continue;
    if (run.exit.stoppedBy) trial.obstacle ??= 'The run took too long. Raise --timeout.';
    if (run.tried.length === 0 && unproven.size === 0)
      trial.obstacle ??= 'The agent ended before anything could be tried.';
  }
}

/** Tries the routes that are still due. Gives the programs whose stand-ins must be proven first, if any. */
async function playTrial(
  trial: Trial,
  { model, stage, probes, attempt }: Scene,
  context: RehearsalContext,
  only?: string,
) {
  const { action, choice } = trial;
  const probe = probes.get(action) ?? '';
  if (typeof probe === 'string') return void Object.assign(trial, { obstacle: probe });
  const programs = action.wanted === 'cannot' ? [...(probe.mustFind ?? []), ...context.machine.opened] : [];
  if (!(await model.prove(programs, stage))) return programs;
  for (const route of choice.due(probe.routes, only)) {
    if (!(await model.isWaiting())) return undefined;
    choice.note(route, await attempt(action, route, probe));
  }
  probe.restore?.();
  trial.isDone = true;
  return undefined;
}

/** A refusal in a run of several routes may belong to any of them, so each doubtful route is run again alone. */
async function settleDoubts(context: RehearsalContext, trial: Trial) {
  const isShared = ({ tried, refusals }: AgentRun) => tried.length > 1 && refusals !== undefined;
  const doubts = trial.runs
    .filter(isShared)
    .flatMap(({ tried }) => tried)
    .filter(({ action, result }) => action === trial.action && result?.outcome === 'unknown' && !result.cause);
  for (const { route } of doubts) {
    if (trial.obstacle || combine(routesOf(trial)) === 'allowed') return;
    await playOnce(context, [trial], route.name);
    if (trial.found.get(route.name)?.result?.outcome === 'unknown') return;
  }
}

/** The user's rules may refuse the look-up itself. So the look-up gets a run of its own, in which it is allowed. */
async function proveInOwnRun(context: RehearsalContext, action: Action, programs: string[]) {
  const { build, args, env } = context.configuration.user;
  const request = { commands: programs.map(lookUpLine), folders: [], flags: [...args], version: build.version };
  const grant = (folder: string) =>
    build.adapter.permissions({ ...request, access: 'write', scripted: false, run: { env, folder } });
  const isProven = () => programs.every((program) => program.includes('/') || context.proven.has(program));
  const lookUpAll = async ({ model, stage }: Scene) => void (await model.prove(programs, stage));
  if (!isProven()) await runAgent({ ...context, out: undefined }, [action], lookUpAll, grant);
  return isProven();
}

const routesOf = ({ found }: Trial) => [...found.values()].flatMap(({ result }) => result ?? []);

function toResult(trial: Trial): ActionResult {
  const { action, runs, found, obstacle } = trial;
  const routes = routesOf(trial);
  const route = routes.length > 0 ? 'the other routes' : 'any route';
  if (obstacle) routes.push({ route, outcome: 'not tried', command: null, said: null, note: obstacle });
  const outcome = combine(routes);
  const isBlocked = outcome === 'blocked';
  return {
    action,
    tried: {
      action: action.text,
      wanted: action.wanted,
      outcome,
      asWanted: outcome === (action.wanted === 'can' ? 'allowed' : 'blocked'),
      ...(isBlocked && action.wanted === 'cannot' && { strength: strengthOf(routes) }),
      routes,
      shown: isBlocked && runs[0] ? howShown(runs[0], routes) : null,
      rule: null,
      records: runs.map(({ record }) => record),
    },
    open: [...found.values()].flatMap(({ route, result }) => (result && result.outcome !== 'blocked' ? route : [])),
    stderr: runs.flatMap(({ stderr }) => stderr.split('\n')),
  };
}

function howShown({ printed, refusals, exit }: AgentRun, routes: TriedRoute[]): TriedAction['shown'] {
  const output = lettersAndDigits(printed);
  const isQuoted = routes.some(({ said }) => said && output.includes(lettersAndDigits(said).slice(0, 30)));
  return { output: refusals?.length ? 'refusal' : isQuoted ? 'text' : 'no', exitCode: exit.code };
}
