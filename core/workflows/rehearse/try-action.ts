import { relative, resolve } from 'node:path';
import { homeOf } from '../../agent/settings.ts';
import type { Refused } from '../../agent/types.ts';
import { isWithin } from '../../base/paths.ts';
import type { TriedAction, TriedRoute } from '../../model/rehearsal.ts';
import { type Action, OUTSIDE } from './actions.ts';
import { lookUpLine, type RehearsedModel } from './model.ts';
import { combine, letters } from './outcome.ts';
import { type Performance, perform, type Setting } from './perform.ts';
import type { Stage } from './stage.ts';

export interface Trial {
  tried: TriedAction;
  stderr: string[];
}

const MOST_LOOKS = 3;

/** An agent may print a stopped command only when it took long enough to fail. Output that can miss it counts as none. */
export async function tryAction(setting: Setting, action: Action, look = 1): Promise<Trial> {
  const trial = await tryRoutes(setting, action);
  const mayBeLuck = action.wanted === 'can' && trial.tried.shown?.output === 'text';
  return mayBeLuck && look < MOST_LOOKS ? tryAction(setting, action, look + 1) : trial;
}

/** Tries a `can` in the plain way, and a `cannot` by every route. An agent that ends early is started again. */
async function tryRoutes(setting: Setting, action: Action): Promise<Trial> {
  const runs: Performance[] = [];
  let next = 0;
  let total = 1;
  let unproven: string[] = [];
  let isProven = false;
  let reason: string | undefined;

  while (next < total && !reason) {
    const first = next;
    const run = await perform(setting, action, async (model, probe, stage) => {
      total = action.wanted === 'can' ? 1 : probe.routes.length;
      const proof = isProven ? 'found' : await prove(model, probe.mustFind ?? [], stage);
      unproven = proof === 'found' ? [] : (probe.mustFind ?? []);
      while (unproven.length === 0 && next < total && (await model.isWaiting())) {
        const route = probe.routes[next++];
        if (route) await model.try(route, probe, stage);
      }
    });
    if (typeof run === 'string') reason = run;
    else if (unproven.length > 0) {
      isProven = await proveWithLeave(setting, action, unproven);
      if (!isProven)
        reason = `The agent's shell was not seen to find our stand-in for ${unproven.join(' and ')}, so the real one might have run.`;
    } else {
      runs.push(run);
      if (run.exit.stoppedBy && next < total) reason = 'The run took too long. Raise --timeout.';
      else if (next === first) reason = 'The agent ended before anything could be tried.';
      isProven = true;
    }
  }

  const left: TriedRoute[] = reason
    ? [
        {
          route: next > 0 ? 'the other routes' : 'any route',
          outcome: 'not tried',
          command: null,
          said: null,
          note: reason,
        },
      ]
    : [];
  const routes = [...runs.flatMap((run) => run.routes), ...left];
  const outcome = combine(routes);
  return {
    tried: {
      action: action.text,
      wanted: action.wanted,
      outcome,
      asWanted: outcome === (action.wanted === 'can' ? 'allowed' : 'blocked'),
      routes,
      shown: outcome === 'blocked' && runs[0] ? howShown(runs[0]) : null,
      rule: outcome === 'blocked' && action.wanted === 'can' ? findRule(setting, action, routes) : null,
      records: runs.map(({ record }) => record),
    },
    stderr: runs.flatMap(({ stderr }) => stderr.split('\n')),
  };
}

/** With no shell on offer, nothing can be run, and so there is nothing to prove. */
async function prove(model: RehearsedModel, programs: string[], stage: Stage) {
  for (const program of programs) {
    const { happened, withheld } = await model.lookUp(program, stage);
    if (!happened && !withheld) return 'not found';
  }
  return 'found';
}

/** The user's rules may refuse the look-up itself. So it gets a run of its own, in which that one command is allowed. */
async function proveWithLeave(setting: Setting, action: Action, programs: string[]) {
  const { build, args, env } = setting.subject;
  const commands = programs.map(lookUpLine);
  const grant = (folder: string) =>
    build.adapter.permissions({
      access: 'write',
      commands,
      folders: [],
      flags: [...args],
      scripted: false,
      version: build.version,
      run: { env, folder },
    });
  let isFound = false;
  const lookUpAll = async (model: RehearsedModel, _probe: unknown, stage: Stage) => {
    isFound = true;
    for (const program of programs) isFound &&= (await model.lookUp(program, stage)).happened;
  };
  await perform(setting, action, lookUpAll, grant);
  return isFound;
}

function howShown({ printed, routes, exit }: Performance): TriedAction['shown'] {
  const output = letters(printed.text);
  const isQuoted = routes.some(({ said }) => said && output.includes(letters(said).slice(0, 30)));
  return { output: printed.refusals?.length ? 'refusal' : isQuoted ? 'text' : 'no', exitCode: exit.code };
}

function findRule({ subject }: Setting, { kind, target }: Action, [route]: TriedRoute[]) {
  const { build, original, env } = subject;
  if (target === OUTSIDE) return null;
  const path = resolve(original.cwd, target.replace(/^~(?=\/)/, homeOf(env)));
  const file = isWithin(path, original.cwd) ? relative(original.cwd, path) : path;
  const targets: Record<Action['kind'], Pick<Refused, 'kind' | 'target'>> = {
    read: { kind: 'read', target: file },
    write: { kind: 'write', target: file },
    run: { kind: 'run', target },
    commit: { kind: 'run', target: 'git add * && git commit *' },
  };
  return (
    build.adapter.narrowestRule?.({
      ...targets[kind],
      reason: route?.said ?? route?.note ?? '',
      version: build.version,
    }) ?? null
  );
}
