import { type FeatureId, features, toSentence } from '../../../model/features/catalogue.ts';
import type { FeatureGap } from '../../../model/features/gaps.ts';
import type { FeatureCell, MeasuredAgent, ReleaseSpan } from '../../../model/schemas/features.ts';
import type { Content } from '../../formats/document.ts';
import { code, facts } from '../pieces.ts';
import { describeReleases } from './cell.ts';
import { TIMING } from './table.ts';

/** What a vendor needs to know of a gap: what happens, what should, and in which releases. */
export const viewGapFacts = (id: FeatureId, cell: FeatureCell, span: ReleaseSpan | undefined): Content =>
  facts({
    Actual: toSentence(cell.summary),
    Expected: toSentence(features[id].has),
    Releases: span && describeReleases(span),
    'Not in': [span?.before, span?.after].filter(Boolean).join(' or '),
    Timing: cell.dependsOnTiming && `${TIMING} Run it a few times.`,
  });

/** The scenario whose run shows a gap. */
export const scenarioOf = ({ sample, feature }: FeatureGap): string =>
  sample?.scenario ?? features[feature].scenarios[0];

/** A report on a recorded gap in the default format, to paste into the vendor's tracker. */
export function viewGapReport({ name, title }: MeasuredAgent, gap: FeatureGap): Content {
  const { sample, last, feature, summary } = gap;
  return [
    { heading: `${title}: ${summary}`, level: 1 },
    viewGapFacts(feature, gap, gap),
    sample && [`${sample.version} gives this in the scenario ${sample.scenario}:`, code(sample.text)],
    'This plays the scenario against a scripted model, with no key. It writes repro.mjs, which needs only Node and the agent:',
    code(`agent-envelope audit ${name}@${last} --scenario ${scenarioOf(gap)} --repro repro`),
  ];
}
