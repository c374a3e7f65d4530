import type { Adapter } from '../../agent/types.ts';
import { featureIds, features } from '../../model/features/catalogue.ts';
import { listGaps } from '../../model/features/gaps.ts';
import { isWithinSpan } from '../../model/features/spans.ts';
import type { AuditRun } from '../../model/schemas/runs.ts';
import { decideFeature } from './decide.ts';

/** The gaps that one run shows. A feature that takes several runs to decide is looked up in the shipped data. */
export function findShownGaps(run: AuditRun, adapter: Adapter) {
  const measured = run.flags.length === 0 ? adapter.measured?.() : undefined;
  const { version, format } = run.agent ?? {};
  const recorded = measured && format ? listGaps(measured, format) : [];
  return featureIds
    .filter((feature) => features[feature].scenarios[0] === run.scenario)
    .flatMap((feature) => {
      const span = recorded.find((gap) => gap.feature === feature && isWithinSpan(version ?? '', gap));
      const own = decideFeature(feature, { runs: [run], adapter });
      const cell = own.support === 'untested' ? span : own;
      return cell?.support === 'no' ? { feature, cell, span } : [];
    });
}
