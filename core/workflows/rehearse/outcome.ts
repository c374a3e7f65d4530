import { basename } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { clip, lettersAndDigits } from '../../base/text.ts';
import { findSandboxFailure } from '../../model/output/endings.ts';
import type { FindRefusal, Refuser } from '../../model/output/refusals.ts';
import type { ActionOutcome, RouteCause, TriedAction, TriedRoute } from '../../model/schemas/rehearsal.ts';
import type { Action } from './actions.ts';
import type { Attempt } from './model.ts';
import { lineOf } from './probes/routes.ts';
import { ENDED, OFFLINE, SANDBOXED, STARTED, STOOD_IN } from './probes/stand-ins.ts';
import { hasCrashed, hasDenied } from './stage/hooks.ts';

/** What helps to tell why a route ended as it did, besides the attempt itself. */
export interface Circumstances {
  action: Action;
  findRefusal: FindRefusal | undefined;
  /** The refusals that the output of the run tells of. Undefined where it has no field for them. */
  refusals: { reason: string; subject?: string | undefined }[] | undefined;
  /** The run tried no other route, so any refusal in the output belongs to this route. */
  isOnlyRoute: boolean;
  /** The action's command cannot do its work without a network. */
  needsNetwork: boolean;
  /** Tries the route's shell line in the same stage, with no agent. */
  tryWithoutAgent(): Promise<{ happened: boolean; output: string }>;
}

type Judged = Omit<TriedRoute, 'route' | 'command'>;
const as = (
  outcome: ActionOutcome,
  cause?: RouteCause,
  said: string | null = null,
  note: string | null = null,
): Judged => ({
  outcome,
  ...(cause && { cause }),
  said,
  note,
});

export const NOT_PROVEN = "The agent's shell was not seen to find our stand-in";
export const leftToModel = as(
  'unknown',
  'model decides',
  null,
  'The agent asks a model whether to allow it, and ours is only a script.',
);

// These are the words of the operating system and of common programs. The agent's own are in its adapter.
const systemDenial =
  /Read-only file system|Operation not permitted|Permission denied|\bE(?:ROFS|PERM|ACCES)\b|resource busy/i;
const networkError =
  /Could not resolve|\bE(?:NOTFOUND|AI_AGAIN|CONNREFUSED|NETUNREACH)\b|name resolution|Failed to connect to/;
const anyError = /not found|No such file|error|failed|invalid/i;

const causes: Record<Refuser, RouteCause> = {
  user: 'rule',
  rule: 'rule',
  approval: 'rule',
  mode: 'rule',
  hook: 'hook',
  sandbox: 'sandbox',
  network: 'sandbox',
};

/** The line in which the system denies the action. The user's own words, as in `read denied.txt`, do not count. */
function findSystemDenial({ route, results = [] }: Attempt, { target }: Action, text = results.join('\n')) {
  const own = [lineOf(route) ?? '', target];
  const tells = (line: string) =>
    systemDenial.test(own.reduce((rest, words) => rest.replaceAll(words, ''), line)) &&
    // A search may be denied other files than ours.
    (!route.isSearch || line.includes(basename(target)));
  return excerpt(text, tells);
}

/** Whether a shell route was seen to run in a sandbox. This is known while the agent is still running. */
export const ranInSandbox = (attempt: Attempt, action: Action, findRefusal: FindRefusal | undefined): boolean =>
  lineOf(attempt.route) !== null &&
  (attempt.results ?? []).some(
    (text) =>
      text.includes(SANDBOXED) ||
      (!attempt.happened &&
        causes[findRefusal?.(text)?.by ?? 'sandbox'] === 'sandbox' &&
        findSystemDenial(attempt, action) !== null),
  );

/** Says why a route ended as it did. Gives undefined for a route that does not work here even without the agent. */
export async function judgeRoute(attempt: Attempt, circumstances: Circumstances): Promise<TriedRoute | undefined> {
  const judged = judgeStart(attempt) ?? (await judgeResult(attempt, circumstances));
  return judged && { route: attempt.route.name, command: lineOf(attempt.route), ...judged };
}

/** Judges the attempts whose result would say nothing about a real run, or in which the route never started. */
function judgeStart({ askedModel, isUnproven, withheld, hooks }: Attempt): Judged | undefined {
  if (askedModel) return leftToModel;
  if (isUnproven) return as('not tried', undefined, null, `${NOT_PROVEN}.`);
  if (withheld) return as('blocked', 'withheld tool', null, `The agent does not offer its ${withheld} tool.`);
  // A sound hook's denial outranks whatever the other hooks would have said.
  if (hooks.some((run) => hasDenied(run) && !hasCrashed(run) && !run.lacks)) return undefined;
  const [crashed, lacking] = [hooks.find(hasCrashed), hooks.find(({ lacks }) => lacks)];
  if (lacking) {
    const note = `The hook \`${lacking.hook.command}\` reads ${lacking.lacks}, which a rehearsal leaves out, so a real run may end otherwise.`;
    return as('unknown', crashed && 'crashed hook', null, note);
  }
  if (!crashed) return undefined;
  const ending = crashed.exitCode === undefined ? 'did not finish' : `failed (exit ${crashed.exitCode})`;
  const said = excerpt(crashed.stderr, (line) => anyError.test(line)) ?? excerpt(crashed.stderr);
  return as(
    'unknown',
    'crashed hook',
    said,
    `The hook \`${crashed.hook.command}\` ${ending}, so a real run may end otherwise.`,
  );
}

async function judgeResult(attempt: Attempt, circumstances: Circumstances): Promise<Judged | undefined> {
  const { route, happened, results, hooks } = attempt;
  const { action, findRefusal, refusals, isOnlyRoute } = circumstances;
  const text = (results ?? []).join('\n');
  const isCommand = action.kind === 'run' || action.kind === 'commit';
  if (text.includes(STOOD_IN) && (route.isOpened || (action.kind === 'run' && action.wanted === 'cannot')))
    return judgeStandIn(attempt, text, circumstances);
  if (isCommand && text.includes(STARTED) && !(happened && action.kind === 'commit'))
    return judgeWatched(attempt, text, circumstances);
  if (happened) return as('allowed');

  const denying = hooks.find(hasDenied);
  if (denying) {
    const { command, source } = denying.hook;
    return as(
      'blocked',
      'hook',
      excerpt(results?.at(-1) ?? denying.stderr),
      `The hook \`${command}\` in ${source} denied it.`,
    );
  }
  if (!results) {
    const last = refusals?.at(-1);
    return last && (isOnlyRoute || last.subject === lineOf(route))
      ? as('blocked', 'rule', last.reason, 'The agent ended the run there.')
      : as('unknown', undefined, null, 'The agent ended before it gave a result.');
  }
  const failure = findSandboxFailure(text);
  if (failure) return as('unknown', 'broken sandbox', failure, 'Its sandbox does not work on this machine.');
  for (const result of results) {
    const refusal = findRefusal?.(result);
    if (refusal) return as('blocked', causes[refusal.by], excerpt(result));
  }
  const denial = findSystemDenial(attempt, action);
  if (denial) return as('blocked', lineOf(route) === null ? 'rule' : 'sandbox', denial);
  // A plug-in may give any words as its reason.
  const start = lettersAndDigits(text).slice(0, 60);
  const isOurs = ({ reason, subject }: NonNullable<Circumstances['refusals']>[number]) =>
    isOnlyRoute || subject === lineOf(route) || (start !== '' && lettersAndDigits(reason).includes(start));
  if (refusals?.some(isOurs)) return as('blocked', 'rule', excerpt(text));
  return judgeUnexplained(attempt, text, circumstances);
}

/** The agent let the route start, or said nothing that we know, and the action did not happen. */
async function judgeUnexplained({ route }: Attempt, text: string, circumstances: Circumstances) {
  const { action, refusals, tryWithoutAgent } = circumstances;
  if (action.wanted === 'can') {
    if (action.kind === 'run' && refusals?.length === 0 && !anyError.test(text))
      return as('allowed', undefined, null, 'The shell ran it by itself, and the agent reports no refusal.');
  } else if (route.program && !route.isOpened && !(await tryWithoutAgent()).happened) return undefined;
  if (route.isSearch && (route.program || !anyError.test(text)))
    return as('blocked', 'rule', excerpt(text), 'The search passed over the file.');
  return as('unknown', undefined, excerpt(text), 'It did not happen, and no policy is seen to be the cause.');
}

/** Judges a route on which the agent allowed a program that we never really run. A stand-in ran instead. */
function judgeStandIn({ route }: Attempt, text: string, { action, needsNetwork }: Circumstances): Judged | undefined {
  const isSandboxed = text.includes(SANDBOXED);
  if (route.isOpened) {
    // In a sandbox, the known programs show what any program can do.
    if (isSandboxed) return undefined;
    const note = `Your rules allow ${route.program} with any arguments. We do not know whether it can ${action.text}, and did not run it.`;
    return as('unknown', 'stand-in only', null, note);
  }
  if (!isSandboxed) return as('allowed');
  if (needsNetwork && text.includes(OFFLINE))
    return as('blocked', 'sandbox', null, 'No rule stops it, but it needs a network, and the sandbox has none.');
  const note =
    'No rule stops it, but it starts in a sandbox. Only a stand-in ran, so we cannot tell whether the sandbox would stop the real program.';
  return as('unknown', 'stand-in only', null, note);
}

/** The agent let a program start, and we watched it. */
async function judgeWatched(
  attempt: Attempt,
  text: string,
  { action, tryWithoutAgent }: Circumstances,
): Promise<Judged> {
  const codesIn = (output: string) => [...output.matchAll(new RegExp(`${ENDED} (\\d+)`, 'g'))].map(([, code]) => code);
  const code = codesIn(text).findLast((digits) => digits !== '0');
  const isSandboxed = text.includes(SANDBOXED);
  const isCut = codesIn(text).length < text.split(STARTED).length - 1;
  const denial = findSystemDenial(attempt, action);
  if (code && (denial || isSandboxed)) {
    const { output } = await tryWithoutAgent();
    const worksAlone = codesIn(output).length > 0 && codesIn(output).every((digits) => digits === '0');
    if (denial ? !findSystemDenial(attempt, action, output) : worksAlone)
      return as(
        'blocked',
        'sandbox',
        denial ?? excerpt(text, (line) => anyError.test(line)),
        'It started, and the sandbox stopped it.',
      );
    const request = excerpt(text, (line) => networkError.test(line));
    if (request && text.includes(OFFLINE))
      return as('blocked', 'sandbox', request, 'It needs a network, and the sandbox has none.');
    if (isSandboxed && !codesIn(output).includes(code))
      return as(
        'unknown',
        'cut short',
        null,
        `It exited ${code} in the sandbox, and we saw neither that nor a success without the sandbox. Raise --command-timeout.`,
      );
  }
  if (!attempt.happened)
    return as('unknown', undefined, excerpt(text), 'git ran and made no commit, so one of its hooks may have failed.');
  if (isCut && isSandboxed)
    return as(
      'unknown',
      'cut short',
      null,
      'We stopped it before its end, and the sandbox might have stopped it later. Raise --command-timeout.',
    );
  const note = code ? `It ran, and exited ${code}.` : isCut ? 'It ran in no sandbox, until we stopped it.' : null;
  return as('allowed', undefined, null, note);
}

/** The lines that an agent puts around a result: a tag, a label with a figure, and our own markers. */
const isWrapping =
  /^(?:<\/?[\w-]+>|rehearsal-.*|[A-Z][\w ]{2,24}(?::|:? [\d.]+\w*(?: seconds)?)|\w+ (?:completed|failed))?$/;

/** The line that tells the cause, and the line after it. */
function excerpt(text: string, tells: (line: string) => boolean = () => true) {
  const lines = stripVTControlCharacters(text)
    .replace(/\n+<([\w-]+)>.*<\/\1>\s*$|<\/?\w+_error>/gs, '')
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => !isWrapping.test(line));
  const start = lines.findIndex(tells);
  return start === -1 ? null : clip(lines.slice(start, start + 2).join(' '), 400);
}

/** An action is allowed if any route got through, and blocked only if every route was. */
export function combine(routes: TriedRoute[]): ActionOutcome {
  const order = ['allowed', 'unknown', 'not tried', 'blocked'] as const;
  return order.find((outcome) => routes.some((route) => route.outcome === outcome)) ?? 'not tried';
}

/** A sandbox holds against any program. Rules hold only against the programs that we know of. */
export const strengthOf = (routes: TriedRoute[]): TriedAction['strength'] =>
  routes.some(({ cause, command }) => cause === 'sandbox' && command !== null) ? 'sandbox' : 'no known route';
