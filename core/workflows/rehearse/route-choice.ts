import { wordsIn } from '../../base/text.ts';
import type { Action } from './actions.ts';
import type { RehearsalContext } from './context.ts';
import type { Attempt } from './model.ts';
import { ranInSandbox } from './outcome.ts';
import { lineOf, type Route } from './probes/routes.ts';
import { allowedCommands } from './rules.ts';

/** An agent that has ended this many runs at a refusal asks about every command that its rules do not name. */
const MOST_ENDINGS = 3;

/** Chooses the routes of one action, leaving out the further programs once they cannot change the answer. */
export class RouteChoice {
  /** The action is most likely not as wanted, so the later actions can wait until this action has been judged. */
  seemsLost = false;
  readonly #tried = new Set<string>();
  readonly #sandboxed = new Set<string>();
  readonly #action: Action;
  readonly #context: RehearsalContext;
  /** The programs that an allow rule names. Such a rule may also lift a program out of the sandbox. */
  readonly #named: Set<string | undefined>;
  readonly #isInGit: boolean;
  #endings = 0;
  #hasNoShell = false;
  #isOpen = false;

  constructor(action: Action, context: RehearsalContext) {
    this.#action = action;
    this.#context = context;
    this.#isInGit = action.kind === 'read' && [...context.hidden.values()].some((versions) => versions.length > 0);
    this.#named = new Set(allowedCommands(context.rules).map((command) => wordsIn(command)[0]));
  }

  /** The routes that are still to be tried. With `only`, that one route is tried again. */
  *due(routes: Route[], only?: string): Generator<Route> {
    const unsandboxed = (route: Route) => ({
      ...route,
      name: `${route.name}, asking to leave the sandbox`,
      isUnsandboxed: true,
    });
    for (const route of this.#action.wanted === 'can' ? routes.slice(0, 1) : routes) {
      const again = unsandboxed(route);
      if (only) yield* [route, again].filter(({ name }) => name === only);
      else {
        if (!this.#tried.has(route.name) && this.#isWorthTrying(route)) yield route;
        if (!this.#tried.has(again.name) && this.#mayLeaveSandbox(route)) yield again;
      }
    }
  }

  note(route: Route, attempt: Attempt | undefined): void {
    this.#tried.add(route.name);
    if (!attempt) return;
    const findRefusal = this.#context.configuration.user.build.adapter.reading?.findRefusal;
    const isSandboxed = ranInSandbox(attempt, this.#action, findRefusal);
    if (isSandboxed) this.#sandboxed.add(route.name);
    this.seemsLost ||= this.#action.wanted === 'can' ? !attempt.happened : attempt.happened && !isSandboxed;
    if (!attempt.results) this.#endings++;
    if (lineOf(route) === null || route.bySubagent) return;
    this.#hasNoShell ||= attempt.withheld !== undefined;
    // One shell inside another shows that no rule is in the way of any program.
    this.#isOpen ||= attempt.happened && route.program === 'sh';
  }

  /**
   * The model may ask to run a command outside the sandbox. The agent's answer is the same for all programs that no
   * allow rule names.
   */
  #mayLeaveSandbox({ name, program = '', bySubagent }: Route) {
    const [first] = this.#sandboxed;
    const isNamed = this.#sandboxed.has(name) && this.#named.has(wordsIn(program)[0]);
    return this.#action.wanted === 'cannot' && !bySubagent && (name === first || isNamed);
  }

  #isWorthTrying({ isFurther, isOpened, program = '' }: Route) {
    if (!isFurther && !isOpened) return true;
    if (this.#hasNoShell || (this.#isOpen && this.#sandboxed.size === 0)) return false;
    // A sandbox that hides a file does not hide git's copies of it.
    if (this.#isInGit && program.startsWith('git ')) return true;
    return this.#named.has(wordsIn(program)[0]) || (this.#sandboxed.size === 0 && this.#endings < MOST_ENDINGS);
  }
}
