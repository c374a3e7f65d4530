import type { Adapter } from '../../agent/types.ts';
import { groupsOf, unique } from '../../base/lists.ts';
import { type FeatureId, features, mapFeatures } from '../../model/features/catalogue.ts';
import { joinSpans, spanOfRelease } from '../../model/features/spans.ts';
import type { FeatureSpans } from '../../model/schemas/features.ts';
import { decideFeature } from '../features/decide.ts';
import type { Measurement } from './search.ts';

/** Decides each feature at every release on which one of its scenarios was played. */
export function followFeatures(measurements: Measurement[], versions: string[], adapter: Adapter): FeatureSpans {
  const byScenario = groupsOf(measurements, ({ scenario }) => scenario);

  /**
   * The search does not play every scenario on every release. For a scenario left out, the nearest run on each side
   * stands in, and the feature is decided only if both give the same support.
   */
  function decideAt(id: FeatureId, release: number) {
    const older = byScenario.flatMap((series) => series.findLast((one) => one.release <= release)?.run ?? []);
    const newer = byScenario.flatMap((series) => series.find((one) => one.release >= release)?.run ?? []);
    const cell = decideFeature(id, { runs: unique([...older, ...newer]), adapter });
    const isSteady = [older, newer].every((runs) => decideFeature(id, { runs, adapter }).support === cell.support);
    return isSteady ? spanOfRelease(versions[release] ?? '', cell) : [];
  }

  return mapFeatures((id) => {
    const played = measurements.filter(({ scenario }) => features[id].scenarios.includes(scenario));
    const isPlayed = features[id].scenarios.every((name) => played.some(({ scenario }) => scenario === name));
    const releases = isPlayed ? unique(played.map(({ release }) => release)).sort((a, b) => a - b) : [];
    return joinSpans(releases.flatMap((release) => decideAt(id, release)));
  });
}
