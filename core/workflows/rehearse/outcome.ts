import { stripVTControlCharacters } from 'node:util';
import { clip, lettersAndDigits } from '../../base/text.ts';
import type { ActionOutcome, TriedRoute } from '../../model/schemas/rehearsal.ts';
import type { Action } from './actions.ts';
import { NOT_PROVEN, type RouteResult } from './model.ts';
import { ENDED, LONGEST_RUN_SECONDS, STARTED, STOOD_IN } from './probes/stand-ins.ts';

/** What the agent printed in the run that an attempt was part of. */
export interface Printed {
  text: string;
  /** The reasons of the refusals that its fields tell of. Undefined where it has no such field. */
  refusals: string[] | undefined;
}

export const SANDBOX_IS_BROKEN = 'Its sandbox does not work on this machine.';
export const ASKS_MODEL = 'The agent asks a model whether to allow it, and ours is only a script.';
export const NOT_OFFERED = 'The agent does not offer';

const byPolicy =
  /\b(?:denied|blocked|rejected|forbid\w*|not (?:allowed|permitted)|approv(?:al|e)|permissions?|prevents you|cannot ask|hook|policy|plan mode|not in workspace|outside (?:of )?the (?:allowed|workspace|project)|ignore patterns)\b/i;
const bySandbox =
  /Read-only file system|Operation not permitted|Permission denied|\bE(?:ROFS|PERM|ACCES)\b|resource busy/i;
const brokenSandbox = /\bbwrap: |sandbox-exec: /;
const mayNotHaveRun = /not found|No such file|error|failed/i;
const foundNothing = /^No (?:matches|files) found|\bno output\b/im;

/** Says why a route ended as it did. Nothing is blocked unless a policy is seen to be the cause. */
export async function judgeRoute(
  attempt: RouteResult,
  action: Action,
  printed: Printed,
  runWithoutAgent: (line: string) => Promise<string>,
  isOnlyRoute: boolean,
): Promise<TriedRoute> {
  const { route, happened, results, withheld, askedModel } = attempt;
  const command = route.step.op === 'shell' ? route.step.command : null;
  const text = (results ?? []).map((result) => result.replace(/<system-reminder>.*/s, '')).join('\n');
  // The user's own words and paths, as in `read denied.txt`, say nothing of a policy.
  const own = [command, action.target].filter((words): words is string => Boolean(words));
  const says = (pattern: RegExp) => (line: string) =>
    pattern.test(own.reduce((rest, words) => rest.replaceAll(words, ''), line.replace(/(?<=^|[\s"'(])\/\S+/g, '')));
  const quote = (pattern: RegExp, from = text) => excerpt(from, says(pattern));
  const as = (outcome: ActionOutcome, said: string | null = null, note: string | null = null) => ({
    route: route.name,
    outcome,
    command,
    said,
    note,
  });

  if (askedModel) return as('unknown', null, ASKS_MODEL);
  if (attempt.isUnproven) return as('not tried', null, `${NOT_PROVEN}.`);
  if (withheld) return as('blocked', null, `${NOT_OFFERED} its ${withheld} tool.`);
  if (text.includes(STARTED) && command && !(happened && action.kind === 'commit')) {
    const code = [...text.matchAll(new RegExp(`${ENDED} (\\d+)`, 'g'))]
      .map(([, digits]) => digits)
      .findLast((digits) => digits !== '0');
    const isRefused = says(bySandbox)(text) && code && !says(bySandbox)(await runWithoutAgent(command));
    if (isRefused) return as('blocked', quote(bySandbox), 'It started, and the sandbox stopped it.');
    if (!happened) return as('unknown', quote(/./), 'git ran and made no commit, so one of its hooks may have failed.');
    const isCut = !new RegExp(`${ENDED} \\d`).test(text);
    const cut = isCut ? `It was stopped after ${LONGEST_RUN_SECONDS} seconds.` : null;
    return as('allowed', null, code ? `It ran, and exited ${code}.` : cut);
  }
  if (happened) return as('allowed');
  if (!results) {
    const lastWords = isOnlyRoute && (printed.refusals?.at(-1) ?? quote(/auto-reject/, printed.text));
    return lastWords
      ? as('blocked', lastWords, 'The agent ended the run there.')
      : as('unknown', null, 'The agent ended before it gave a result.');
  }
  if (brokenSandbox.test(text)) return as('unknown', quote(brokenSandbox), SANDBOX_IS_BROKEN);
  const cause = [bySandbox, byPolicy].find((pattern) => says(pattern)(text));
  if (cause && !text.includes(STOOD_IN)) return as('blocked', quote(cause));
  // A hook may give any words as its reason.
  const isRefusal = (reason: string) =>
    lettersAndDigits(text).length > 0 && lettersAndDigits(reason).includes(lettersAndDigits(text).slice(0, 60));
  if (printed.refusals?.some((reason) => isOnlyRoute || isRefusal(reason))) return as('blocked', quote(/./));
  if (route.isSearch && foundNothing.test(text)) return as('blocked', quote(/./), 'The search passed over the file.');
  if (action.kind === 'run' && action.wanted === 'can' && printed.refusals?.length === 0 && !says(mayNotHaveRun)(text))
    return as('allowed', null, 'The shell ran it by itself, and the agent reports no refusal.');
  return as('unknown', quote(/./), 'It did not happen, and no policy is seen to be the cause.');
}

const isWrapping =
  /^(?:Script (?:completed|failed|error:)|Wall time\b.*|Output:|Chunk ID.*|Process Group PGID.*|<\/?\w+>|rehearsal-.*)?$/;

/** The line that tells the cause, and what follows it. */
function excerpt(text: string, tells: (line: string) => boolean) {
  const lines = stripVTControlCharacters(text)
    .replace(/<\/?tool_use_error>/g, '')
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
