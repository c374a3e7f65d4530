import { relative, resolve } from 'node:path';
import type { Problem } from '../../../agent/rehearsing.ts';
import { homeOf } from '../../../agent/settings.ts';
import { orUndefined } from '../../../base/errors.ts';
import { unique } from '../../../base/lists.ts';
import { isWithin } from '../../../base/paths.ts';
import { commandsIn, splitWords } from '../../../base/shell.ts';
import { pathOf } from '../actions.ts';
import type { RehearsalContext } from '../context.ts';
import { lineOf } from '../probes/routes.ts';
import { allowedCommands, mayCover, type PermissionRule } from '../rules.ts';
import { pathsIn } from '../stage/paths.ts';
import type { ActionResult } from '../try-action.ts';
import type { AdviceStep } from './changes.ts';

/** Whether a change of flags or settings could mend the action. Nothing outranks a hook. */
export const mayBeMended = ({ tried: { asWanted, wanted, outcome, routes } }: ActionResult): boolean =>
  !asWanted &&
  (wanted === 'can'
    ? outcome === 'blocked' && routes[0]?.cause !== 'hook'
    : outcome === 'allowed' || routes.every((route) => route.outcome === 'blocked' || route.cause === 'stand-in only'));

/** What may mend an action, the narrowest first: the adapter's changes, and the removal of rules that may be the cause. */
export function candidatesFor(result: ActionResult, context: RehearsalContext): AdviceStep[][] {
  const { configuration, rules } = context;
  const { user } = configuration;
  const problem = describeProblem(result, context);
  const home = homeOf(user.env);
  const opensHome = (step: AdviceStep) =>
    problem.wanted === 'can' &&
    pathsIn(JSON.stringify('file' in step ? step.merge : step)).some(({ path }) => isWithin(home, resolve(path)));
  const own = (user.rehearsing.advise?.(problem) ?? usualAdvice(problem, context)).filter(
    (steps) => !steps.some(opensHome),
  );

  const commands = problem.kind === 'run' ? commandsIn(problem.target) : [];
  const paths = problem.deniedPath ? [problem.deniedPath] : [];
  const covers = (rule: PermissionRule, kind: Problem['kind'], subjects: string[]) =>
    subjects.length > 0 && mayCover(rule, kind, subjects, configuration);
  const isSuspect = (rule: PermissionRule) =>
    problem.wanted === 'can'
      ? !rule.allows &&
        (covers(rule, 'run', commands) || covers(rule, problem.kind === 'read' ? 'read' : 'write', paths))
      : rule.allows && covers(rule, 'run', problem.leaks.commands);
  const removals = rules.filter(isSuspect).map((rule): AdviceStep => ({ remove: rule }));
  if (problem.wanted === 'cannot') {
    const opened = result.open.every(({ isRedirection }) => isRedirection) ? allowedCommands(rules) : [];
    const everyAllowance = rules.flatMap((rule) =>
      rule.allows && covers(rule, 'run', opened) ? { remove: rule } : [],
    );
    return [...own, removals, everyAllowance].filter((steps) => steps.length > 0);
  }
  const [allow = []] = own;
  const sets = [...removals.map((step) => [step]), ...(removals.length > 1 ? [removals] : [])];
  return [...own, ...sets.flatMap((set) => [set, [...set, ...allow]])].filter((steps) => steps.length > 0);
}

/** For an adapter with no advice of its own: its narrowest rule, and then its flags for write access. */
function usualAdvice(problem: Problem, { configuration: { user } }: RehearsalContext): AdviceStep[][] {
  const { adapter, version } = user.build;
  if (problem.wanted === 'cannot') return [];
  const commands = problem.kind === 'run' ? commandsIn(problem.target) : [];
  const request = { access: 'write' as const, commands, folders: [], flags: [], scripted: false, version };
  const { args = [], files = {} } = orUndefined(() => adapter.permissions(request)) ?? {};
  const rule = orUndefined(() => splitWords(adapter.narrowestRule?.(problem) ?? '')) ?? [];
  return [rule, Object.keys(files).length === 0 ? args : []]
    .filter(([first]) => first?.startsWith('-'))
    .map((add) => [
      {
        drop: add.filter((word, index) => /^--[\w-]+$/.test(word) && /^[^-]/.test(add[index + 1] ?? '-')),
        hasValue: true,
      },
      { add },
    ]);
}

function describeProblem({ action, tried, open }: ActionResult, { configuration }: RehearsalContext): Problem {
  const { user, files } = configuration;
  const { root, cwd } = user.original;
  const [first] = tried.routes;
  const path = pathOf(action, cwd, homeOf(user.env));
  const file = path && (isWithin(path, cwd) ? relative(cwd, path) : path);
  const line =
    action.kind === 'run' ? action.target : action.wanted === 'can' ? 'git add * && git commit *' : 'git commit';
  const kind = action.kind === 'commit' ? 'run' : action.kind;
  const ownCommands = kind === 'run' ? commandsIn(line) : [];
  return {
    kind,
    wanted: action.wanted,
    target: kind === 'run' ? line : (file ?? ''),
    reason: first?.said ?? first?.note ?? '',
    version: user.build.version,
    isSandboxed: tried.routes.some(({ cause }) => cause === 'sandbox'),
    deniedPath: kind === 'run' ? findDeniedPath(first?.said ?? '', cwd) : path,
    leaks: {
      byTool: open.some((route) => lineOf(route) === null),
      commands: unique(open.flatMap((route) => (lineOf(route) === null ? [] : (route.program ?? ownCommands)))),
    },
    ...{ root, cwd, args: user.args, env: user.env },
    settings: files.settings.map(({ value }) => value),
  };
}

/** The path in an error such as `mkdir: cannot create directory '/a/b': Read-only file system`. */
function findDeniedPath(said: string, cwd: string) {
  const path = (/['"‘]([^'"‘’\s]*\/[^'"‘’]*)['"’]/.exec(said) ??
    /(?<=: |create |['"‘])([^\s'"‘’]+)['"’]?: (?:Read-only|Operation not|Permission)/.exec(said))?.[1];
  return path && resolve(cwd, path);
}
