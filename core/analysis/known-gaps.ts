import type { Adapter } from '../agent/types.ts';
import { type FeatureId, features } from '../model/features/catalogue.ts';
import { listGaps } from '../model/features/gaps.ts';
import { describeSince, isWithinSpan } from '../model/features/spans.ts';
import { advice } from '../model/findings/catalogue.ts';
import type { Finding } from '../model/findings/index.ts';
import type { Run } from '../model/schemas/report.ts';

/** Where a build lacks one of these, a refused run looks like one in which the agent did nothing. */
const refusalMarks: FeatureId[] = ['refused-edit', 'refused-command', 'hook-denial'];

/** Adds a finding where a run seems to have done nothing, and its build is on record as hiding a refusal. */
export function withKnownGap(run: Run, adapter: Adapter | null): Run {
  const { version, format } = run.agent ?? {};
  const seemsIdle = run.verdict === 'unchanged' && run.signals.refused.answer === 'no';
  const agent = seemsIdle && version && format ? adapter?.measured?.() : undefined;
  if (!agent || !version || !format) return run;
  const gaps = listGaps(agent, format).filter(
    (gap) => refusalMarks.includes(gap.feature) && isWithinSpan(version, gap),
  );
  // A gap that an upgrade closes is the more useful one to tell.
  const gap = gaps.find(({ after }) => after) ?? gaps[0];
  if (!gap) return run;
  const finding: Finding = {
    id: 'known-gap',
    message: `On ${agent.title} ${version}, a run that is really "refused" can look just like this one: ${gap.summary}. The scenario ${features[gap.feature].scenarios[0]} shows it, since ${describeSince(gap)}.`,
    advice: `${advice['known-gap']}${gap.after ? ` ${gap.after} no longer has this gap.` : ''}`,
    paths: [],
    evidence: [],
  };
  return { ...run, findings: [...run.findings, finding] };
}
