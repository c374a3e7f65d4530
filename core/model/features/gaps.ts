import type { CellSpan, MeasuredAgent } from '../schemas/features.ts';
import { type FeatureId, featureIds } from './catalogue.ts';
import { findSeries } from './lookup.ts';
import { spansBySupport } from './spans.ts';

/** A row of releases that lack a feature. It is open while `after` is null. */
export interface FeatureGap extends CellSpan {
  /** It stays the same as releases are added, as in `my-agent.refused-edit`. */
  id: string;
  feature: FeatureId;
}

/** Every gap that an agent has or once had, in one format. */
export const listGaps = (agent: MeasuredAgent, format?: string): FeatureGap[] =>
  featureIds.flatMap((feature) =>
    spansBySupport(findSeries(agent, format)?.features[feature])
      .filter(({ support }) => support === 'no')
      .map((span, index) => ({ ...span, feature, id: `${agent.name}.${feature}${index > 0 ? `.${index + 1}` : ''}` })),
  );
