/**
 * What stopped a call.
 * - `user`: a person turned it down at a prompt.
 * - `hook`: a hook or a plug-in did.
 * - `rule`: a deny rule or a built-in guard, which outranks every allow rule.
 * - `approval`: it needed an approval, and nobody was there to give one.
 * - `mode`: the agent's mode withholds the tool, as a plan mode does.
 * - `sandbox`, `network`: the sandbox stopped a write or a request.
 */
export const refusers = ['user', 'hook', 'rule', 'approval', 'mode', 'sandbox', 'network'] as const;
export type Refuser = (typeof refusers)[number];

export interface Denial {
  by: Refuser;
  reason: string;
}

/** Tells a refusal from an ordinary error, by the words that the agent gave the model as one call's result. */
export type FindRefusal = (text: string) => Denial | undefined;

/** An agent's words for each kind of refusal. The first pattern that matches decides. */
export type Wording = Partial<Record<Refuser, Pick<RegExp, 'test'>>>;

export const findRefuser = (wording: Wording, text: string): Refuser | undefined =>
  refusers.find((by) => wording[by]?.test(text));
