import type { Adapter } from '../agent/types.ts';
import { advice } from '../model/findings/catalogue.ts';
import type { Finding } from '../model/findings/index.ts';
import { describeSince, isWithinSpan } from '../model/grading/wrong-answers.ts';
import { answersOf } from '../model/schemas/history.ts';
import type { Run } from '../model/schemas/report.ts';

/** Adds a finding where this very build is on record as showing just what this run shows, with another truth behind it. */
export function withKnownGap(run: Run, adapter: Adapter | null): Run {
  const { version, format } = run.agent ?? {};
  const known = version ? adapter?.knownGaps?.() : undefined;
  if (!version || !known || known.format !== format) return run;
  const alike = known.lookalikes.filter(
    (other) =>
      other.verdict === run.verdict &&
      other.basis === run.basis &&
      other.answers === answersOf(run.signals) &&
      (!other.hasCommands || run.commands.length > 0) &&
      isWithinSpan(version, other),
  );
  // A gap that an upgrade closes is the more useful one to tell.
  const gap = alike.find(({ after }) => after) ?? alike[0];
  if (!gap) return run;
  const finding: Finding = {
    id: 'known-gap',
    message: `On ${adapter?.title ?? adapter?.name} ${version}, a run that is really "${gap.truth}" can look just like this one. The scenario ${gap.scenario} shows it, since ${describeSince(gap)}.`,
    advice: `${advice['known-gap']}${gap.after ? ` ${gap.after} no longer has this gap.` : ''}`,
    paths: [],
    evidence: [],
  };
  return { ...run, findings: [...run.findings, finding] };
}
