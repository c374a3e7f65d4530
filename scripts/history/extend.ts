import type { History, ReleaseSpan } from '../../core/model/schemas/history.ts';

/**
 * Adds a history that starts at the last release of a saved one. Gives undefined where the two disagree about that
 * release, as they do once an adapter or a scenario has changed.
 */
export function extend(saved: History, added: History): History | undefined {
  const joint = saved.releases.at(-1);
  const isSameSetting = String([saved.scenarios, saved.platform.os]) === String([added.scenarios, added.platform.os]);
  if (!joint?.measured.length || !isSameSetting) return undefined;
  const gaps = joinSpans(saved.gaps, added.gaps, joint.version);
  const lookalikes = joinSpans(saved.lookalikes, added.lookalikes, joint.version);
  if (!gaps || !lookalikes) return undefined;
  return {
    ...saved,
    releases: [...saved.releases, ...added.releases.slice(1)],
    changes: [...saved.changes, ...added.changes],
    improvements: [...saved.improvements, ...added.improvements],
    unconfirmed: [...saved.unconfirmed, ...added.unconfirmed],
    gaps,
    lookalikes,
  };
}

function joinSpans<Fact extends ReleaseSpan>(saved: Fact[], added: Fact[], joint: string): Fact[] | undefined {
  const keyOf = (fact: Fact) =>
    JSON.stringify({ ...fact, first: '', last: '', before: '', after: '' }, Object.keys(fact).sort());
  const ending = saved.filter(({ last }) => last === joint);
  const starting = new Map(added.filter(({ first }) => first === joint).map((fact) => [keyOf(fact), fact]));
  if (ending.length !== starting.size || !ending.every((fact) => starting.has(keyOf(fact)))) return undefined;
  return [
    ...saved.map((fact) => {
      const rest = fact.last === joint && starting.get(keyOf(fact));
      return rest ? { ...fact, last: rest.last, after: rest.after } : fact;
    }),
    ...added.filter(({ first }) => first !== joint),
  ];
}
