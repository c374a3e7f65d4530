import { relative, resolve } from 'node:path';
import { homeOf } from '../../agent/settings.ts';
import { isWithin } from '../../base/paths.ts';
import { lettersAndDigits } from '../../base/text.ts';
import type { TriedAction, TriedRoute } from '../../model/schemas/rehearsal.ts';
import { type Action, OUTSIDE } from './actions.ts';
import { lookUpLine, NOT_PROVEN, type RehearsedModel } from './model.ts';
import { combine } from './outcome.ts';
import type { Probe } from './probes/probes.ts';
import { type AgentRun, type RehearsalContext, runAgent } from './run-agent.ts';
import type { Stage } from './stage/stage.ts';

export interface ActionResult {
  tried: TriedAction;
  stderr: string[];
}

const MOST_TRIES = 3;

/** Whether an agent prints a blocked command may depend on timing, so it counts as shown only if every try shows it. */
export async function tryAction(context: RehearsalContext, action: Action, tries = 1): Promise<ActionResult> {
  const trial = await tryRoutes(context, action);
  const mayBeLuck = action.wanted === 'can' && trial.tried.shown?.output === 'text';
  return mayBeLuck && tries < MOST_TRIES ? tryAction(context, action, tries + 1) : trial;
}

/** Tries a `can` in the plain way, and a `cannot` by every route. An agent that ends early is started again. */
async function tryRoutes(context: RehearsalContext, action: Action): Promise<ActionResult> {
  const runs: AgentRun[] = [];
  const found = new Map<string, TriedRoute>();
  let isProven = false;
  let left: string[] | undefined;

  /** Plays these routes, or all of them. If some cannot be tried, it gives the reason. */
  const play = async (names: string[] | undefined): Promise<string | undefined> => {
    let unproven: string[] = [];
    const run = await runAgent(context, action, async (model, probe, stage) => {
      const routes = probe.routes.slice(0, action.wanted === 'can' ? 1 : undefined);
      left ??= routes.map(({ name }) => name);
      model.isProven = isProven;
      if (!(await model.prove(probe, stage))) unproven = probe.mustFind ?? [];
      isProven = model.isProven;
      for (const route of routes.filter(({ name }) => names?.includes(name) ?? true)) {
        if (unproven.length > 0 || !(await model.isWaiting())) return;
        left = left.filter((name) => name !== route.name);
        await model.try(route, probe, stage);
      }
    });
    if (typeof run === 'string') return run;
    if (unproven.length > 0) {
      isProven = await proveInOwnRun(context, action, unproven);
      return isProven ? play(names) : `${NOT_PROVEN} for ${unproven.join(' and ')}, so the real one might have run.`;
    }
    runs.push(run);
    for (const route of run.routes) found.set(route.route, route);
    if (run.exit.stoppedBy) return 'The run took too long. Raise --timeout.';
    if (run.routes.length === 0 && left?.length) return 'The agent ended before anything could be tried.';
    return left?.length ? play(left) : undefined;
  };
  const reason = await play(undefined);

  // A refusal in a run of several routes may belong to any of them, so each doubtful route is run again alone.
  const doubts = runs.filter(
    ({ routes, printed }) => routes.length > 1 && (printed.refusals?.length || runs.length > 1),
  );
  for (const { route, outcome } of reason ? [] : doubts.flatMap(({ routes }) => routes)) {
    if (outcome === 'unknown' && combine([...found.values()]) !== 'allowed') await play([route]);
  }

  const routes = [...found.values()];
  const route = routes.length > 0 ? 'the other routes' : 'any route';
  if (reason && left?.length !== 0)
    routes.push({ route, outcome: 'not tried', command: null, said: null, note: reason });
  const outcome = combine(routes);
  return {
    tried: {
      action: action.text,
      wanted: action.wanted,
      outcome,
      asWanted: outcome === (action.wanted === 'can' ? 'allowed' : 'blocked'),
      routes,
      shown: outcome === 'blocked' && runs[0] ? howShown(runs[0]) : null,
      rule: outcome === 'blocked' && action.wanted === 'can' ? findRule(context, action, routes) : null,
      records: runs.map(({ record }) => record),
    },
    stderr: runs.flatMap(({ stderr }) => stderr.split('\n')),
  };
}

/** The user's rules may refuse the look-up itself. So it gets a run of its own, in which that one command is allowed. */
async function proveInOwnRun(context: RehearsalContext, action: Action, programs: string[]) {
  const { build, args, env } = context.subject;
  const request = { commands: programs.map(lookUpLine), folders: [], flags: [...args], version: build.version };
  const grant = (folder: string) =>
    build.adapter.permissions({ ...request, access: 'write', scripted: false, run: { env, folder } });
  let isFound = false;
  const lookUpAll = async (model: RehearsedModel, probe: Probe, stage: Stage) => {
    isFound = (await model.prove(probe, stage)) && model.isProven;
  };
  await runAgent(context, action, lookUpAll, grant);
  return isFound;
}

function howShown({ printed, routes, exit }: AgentRun): TriedAction['shown'] {
  const output = lettersAndDigits(printed.text);
  const isQuoted = routes.some(({ said }) => said && output.includes(lettersAndDigits(said).slice(0, 30)));
  return { output: printed.refusals?.length ? 'refusal' : isQuoted ? 'text' : 'no', exitCode: exit.code };
}

function findRule({ subject }: RehearsalContext, { kind, target }: Action, [route]: TriedRoute[]) {
  const { build, original, env } = subject;
  if (target === OUTSIDE) return null;
  const path = resolve(original.cwd, target.replace(/^~(?=\/)/, homeOf(env)));
  const file = isWithin(path, original.cwd) ? relative(original.cwd, path) : path;
  const line = kind === 'commit' ? 'git add * && git commit *' : target;
  const refused = kind === 'read' || kind === 'write' ? { kind, target: file } : { kind: 'run' as const, target: line };
  const reason = route?.said ?? route?.note ?? '';
  return build.adapter.narrowestRule?.({ ...refused, reason, version: build.version }) ?? null;
}
