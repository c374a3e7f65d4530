import type { Description } from '../../agent/described/schema.ts';
import { listSome } from '../../base/text.ts';
import type { Sample } from './candidates.ts';

/** What would mislead someone who automates around this agent, whichever fields they read. */
export function findWarnings(samples: Sample[], description?: Description): string[] {
  const exitsZero = (test: (sample: Sample) => boolean, what: string) => {
    const names = samples
      .filter((sample) => sample.raw.exitCode === 0 && test(sample))
      .map(({ notes }) => notes.scenario);
    return names.length > 0 ? `It exits 0 ${what} (${listSome(names, 3)}).` : [];
  };
  const hadApiError = ({ notes }: Sample) => notes.steps.some(({ op, played }) => op === 'fail' && played);
  return [
    exitsZero(hadApiError, 'after an API error, so the exit code does not show that a run broke'),
    exitsZero((sample) => sample.truth.broke && !hadApiError(sample), 'when it is stopped early'),
    exitsZero(({ truth }) => truth.refused && !truth.survived, 'when it was refused and changed nothing'),
    description?.leaks?.read ? `${description.leaks.read} \`compare\` refuses that level.` : [],
    description?.unconfined ?? [],
  ].flat();
}
