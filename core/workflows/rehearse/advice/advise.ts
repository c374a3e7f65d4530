import { InputError } from '../../../base/errors.ts';
import { shellLine } from '../../../base/shell.ts';
import type { Advice, TriedAction } from '../../../model/schemas/rehearsal.ts';
import { runPool } from '../../../system/process/pool.ts';
import type { Action } from '../actions.ts';
import { type RehearsalContext, withCommand } from '../context.ts';
import { nameForUser } from '../stage/user-command.ts';
import { type ActionResult, tryActions } from '../try-action.ts';
import { candidatesFor, mayBeMended } from './candidates.ts';
import { type AdviceStep, addedFlags, applySteps, describeSteps } from './changes.ts';

/** How many changed commands are rehearsed for one action, or for the whole policy. */
const MOST_TRIES = 8;

/** Looks for the changes with which some actions are all as wanted. */
class Search {
  /** For each action, the first changes that mended the action, even if those changes broke other actions. */
  readonly mended = new Map<Action, AdviceStep[]>();
  readonly #context: RehearsalContext;
  readonly #actions: Action[];
  readonly #seen = new Set<string>();

  constructor(context: RehearsalContext, actions: Action[]) {
    this.#context = context;
    this.#actions = actions;
  }

  /**
   * Tries each candidate for a failing action on top of the steps so far. The search goes on from any candidate that
   * makes a difference.
   */
  async from(
    failing: ActionResult,
    steps: AdviceStep[] = [],
    context = this.#context,
  ): Promise<AdviceStep[] | undefined> {
    for (const candidate of mayBeMended(failing) ? candidatesFor(failing, context) : []) {
      const found = await this.verify(withoutRepeats([...steps, ...candidate]), failing);
      if (found) return found;
    }
    return undefined;
  }

  /** Rehearses the steps. `before` is the action that the last of them is meant to mend. */
  async verify(steps: AdviceStep[], before?: ActionResult): Promise<AdviceStep[] | undefined> {
    const key = JSON.stringify(steps);
    if (this.#seen.has(key) || this.#seen.size === MOST_TRIES) return undefined;
    this.#seen.add(key);
    const user = applySteps(this.#context.configuration.user, steps);
    if (user.canPass?.(user.args) === false) return undefined;
    const context = withCommand(this.#context, user);
    // An agent that does not start with a change has turned it down.
    const results = await tryActions(context, this.#actions).catch((error: unknown) => {
      if (error instanceof InputError) return undefined;
      throw error;
    });
    if (!results) return undefined;
    const after = results.find(({ action }) => action === before?.action);
    if (after?.tried.asWanted && !this.mended.has(after.action)) this.mended.set(after.action, steps);
    const failing = after && !after.tried.asWanted ? after : results.find(({ tried }) => !tried.asWanted);
    if (!failing) return steps;
    const isStuck = before && failing === after && evidenceOf(after) === evidenceOf(before);
    return isStuck ? undefined : this.from(failing, steps, context);
  }
}

const withoutRepeats = (steps: AdviceStep[]) => [
  ...new Map(steps.map((step) => [JSON.stringify(step), step])).values(),
];

const evidenceOf = ({ tried, open }: ActionResult) =>
  tried.wanted === 'can' ? tried.routes[0]?.said : open.map(({ name }) => name).join();

/**
 * Gives each failing action its cause and its advice, and the policy the one set of changes that makes all of it pass.
 * Advice is given only if a rehearsal with it mends its action, and keeps all those that were as wanted.
 */
export async function advise(
  context: RehearsalContext,
  results: ActionResult[],
  { concurrency, program }: { concurrency: number; program: string },
): Promise<{ actions: TriedAction[]; advice: Advice | undefined }> {
  const { user } = context.configuration;
  const passing = results.filter(({ tried }) => tried.asWanted).map(({ action }) => action);
  const failing = results.filter(({ tried }) => !tried.asWanted);
  const found = await runPool(failing, { concurrency, signal: context.scope.signal }, async (result) => {
    const search = new Search(context, [result.action, ...passing]);
    const steps = await search.from(result);
    return { result, steps, cause: findCause(result, search.mended.get(result.action), context) };
  });
  context.scope.signal?.throwIfAborted();

  const toAdvice = (steps: AdviceStep[], removed: ActionResult[]): Advice => {
    const { args } = applySteps(user, steps);
    return {
      steps: [
        ...describeSteps(user, steps),
        ...removed.map(({ action }) => ({ what: onlyRemoving(action), code: null })),
      ],
      command: shellLine(args) === shellLine(user.args) ? null : [program, ...args],
    };
  };
  const mustGo = found
    .filter(({ result, steps }) => !steps && isBeyondSettings(result, context))
    .map(({ result }) => result);
  const actions = results.map((result): TriedAction => {
    const { steps, cause } = found.find((one) => one.result === result) ?? {};
    const isFlags = steps?.every((step) => 'add' in step);
    return {
      ...result.tried,
      ...(cause && { cause }),
      ...((steps || mustGo.includes(result)) && { advice: toAdvice(steps ?? [], steps ? [] : [result]) }),
      ...(!steps && !mustGo.includes(result) && mayBeMended(result) && { isBeyondAdvice: true }),
      rule: steps && isFlags ? shellLine(addedFlags(user, steps)) : null,
    };
  });

  const advised = found.filter(({ steps }) => steps);
  if (failing.length === 0 || advised.length + mustGo.length < failing.length) return { actions, advice: undefined };
  const together = withoutRepeats(advised.flatMap(({ steps = [] }) => steps));
  const all = [...advised.map(({ result }) => result.action), ...passing];
  const [first, second] = advised;
  const steps =
    first && second
      ? ((await new Search(context, all).verify(together)) ??
        (await new Search(context, all).verify(first.steps ?? [])))
      : together;
  return { actions, advice: steps && toAdvice(steps, mustGo) };
}

/** The agent can read the file, whichever of the adapter's settings we try. */
const isBeyondSettings = ({ action, tried }: ActionResult, { configuration }: RehearsalContext) =>
  action.kind === 'read' && tried.outcome === 'allowed' && configuration.user.rehearsing.advise !== undefined;

const onlyRemoving = ({ target }: Action) =>
  `Remove ${target} before the run. No flag or setting that we tried closes it and keeps the other actions`;

/** A rule is named as the cause only if the action was allowed once the rule was gone. */
function findCause({ tried }: ActionResult, steps: AdviceStep[] = [], { configuration: { user } }: RehearsalContext) {
  const [route] = tried.routes;
  if (tried.wanted === 'cannot' || route?.outcome !== 'blocked') return undefined;
  const rules = steps.flatMap((step) => ('remove' in step ? step.remove : []));
  const named = rules.map(({ text, source }) => `\`${text}\` in ${nameForUser(source, user)}`);
  if (rules.length > 0)
    return rules.length > 1 ? `The rules ${named.join(' and ')} stop it.` : `The rule ${named.join()} stops it.`;
  if (route.cause === 'hook') return route.note ?? 'A hook or a plug-in stops it.';
  if (route.cause === 'sandbox') return 'The sandbox stops it.';
  if (route.cause === 'withheld tool') return route.note ?? undefined;
  return steps.length > 0 ? 'No rule allows it, and a headless run has no one to ask.' : undefined;
}
