import { type FeatureId, featureIds, mapFeatures } from '../../core/model/features/catalogue.ts';
import { joinSpans, readsAlike } from '../../core/model/features/spans.ts';
import type { ReleaseSpan } from '../../core/model/schemas/features.ts';
import type { History } from '../../core/model/schemas/history.ts';

/**
 * Adds a history that starts at the last release of a saved one. Gives undefined where the two disagree about that
 * release, as they do once an adapter or a scenario has changed.
 */
export function extend(saved: History, added: History): History | undefined {
  const joint = saved.releases.at(-1);
  const isSameSetting = String([saved.scenarios, saved.platform.os]) === String([added.scenarios, added.platform.os]);
  if (!joint?.measured.length || !isSameSetting) return undefined;
  const gaps = joinGaps(saved.gaps, added.gaps, joint.version);
  const meetsAlike = (id: FeatureId) => {
    const [ending, starting] = [saved.features[id]?.at(-1), added.features[id]?.[0]];
    return !ending || ending.last !== starting?.first || readsAlike(ending, starting);
  };
  if (!gaps || !featureIds.every(meetsAlike)) return undefined;
  return {
    ...saved,
    releases: [...saved.releases, ...added.releases.slice(1)],
    features: mapFeatures((id) => joinSpans([saved, added].flatMap(({ features }) => features[id] ?? []))),
    changes: [...saved.changes, ...added.changes],
    improvements: [...saved.improvements, ...added.improvements],
    unconfirmed: [...saved.unconfirmed, ...added.unconfirmed],
    gaps,
  };
}

function joinGaps<Fact extends ReleaseSpan>(saved: Fact[], added: Fact[], joint: string): Fact[] | undefined {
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
