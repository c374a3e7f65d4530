import type { EndingCause } from '../../model/output/facts.ts';
import type { Run } from '../../model/schemas/report.ts';

/** Errors that model services word in many ways, each with the one thing to do about it. The first that matches counts. */
const serviceErrors = [
  {
    wording:
      /(?:prompt|input|conversation) is too long|context[ _](?:window|length)|maximum context|exceeds the maximum number of tokens/i,
    next: 'The conversation no longer fits the model. Compact the session, or go on in a new one.',
  },
  {
    wording:
      /quota|billing|credit balance|out of credits|insufficient (?:balance|credits)|(?:usage|session|weekly|hour|your) limit|\b402\b/i,
    next: "Wait until your plan's limit resets, or raise the limit. Then resume the session.",
  },
  {
    wording:
      /\b401\b|unauthori[sz]ed|authenticat|api[ _-]key|\b(?:log|sign)(?:ged|ed)?[ -]?in\b|token (?:has )?expired/i,
    next: 'Log in again, or replace the key. Then resume the session.',
  },
  {
    wording: /connection ?refused|ECONN|ENOTFOUND|EAI_AGAIN|unable to connect|fetch failed/i,
    next: "The model's service could not be reached. Check the network and the service's address. Then resume the session.",
  },
];

const byCause: Partial<Record<EndingCause, string>> = {
  service:
    "The model's service gave an error. Check the model and the provider in your settings. Then resume the session.",
  limit: 'Raise the limit on turns, tokens or cost, or split the task. Then resume the session.',
  hook: 'A hook stopped the run. Do what the hook asks, or change the hook.',
  'no-reply': 'The model never answered. Check the network and the login, then ask again.',
};

/** What to do about a run that broke, where its ending tells. Failures with the same `key` are repeats of one cause. */
export function classifyFailure({ ending, agent }: Run, reason: string): { key: string; next?: string } {
  const { cause, serviceFailed } = ending;
  const known = cause !== 'hook' && serviceErrors.find(({ wording }) => wording.test(reason));
  if (known) return { key: `${agent?.name} ${known.next}`, next: known.next };
  const next = serviceFailed
    ? "The model's service failed, and may work now. Resume the session."
    : cause && byCause[cause];
  return { key: `${next} ${withoutParticulars(reason)}`, ...(next && { next }) };
}

/** Two reasons are the same if only their ids, addresses and figures differ. An HTTP status is no such figure. */
const withoutParticulars = (reason: string) =>
  reason
    .replace(/https?:\/\/\S+/g, '')
    .replace(/[\w-]*\d[\w-]*/g, (word) => (/^[45]\d\d$/.test(word) ? word : ''))
    .slice(0, 120);
