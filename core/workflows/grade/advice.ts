import type { Adapter } from '../../agent/types.ts';
import { rawOf } from '../../analysis/audit/raw.ts';
import type { Question, Verdict } from '../../model/names.ts';
import type { GradedScenario, Printed } from '../../model/schemas/grading.ts';

type Check = NonNullable<GradedScenario['check']>;

const HAS_WORK = '[ -n "$(git status --porcelain)" ] || [ "$(git rev-parse HEAD)" != "$before" ]';
const BEFORE = 'Set before=$(git rev-parse HEAD) first, and keep your logs out of the repository.';

const failIf = (test: string) => `if ${test}; then exit 1; fi`;

const questionFor: Partial<Record<Verdict, Question>> = { broke: 'broke', refused: 'refused' };

/**
 * What would have caught a false green. A field is named only if the field holds in this run, and in none of the runs
 * that should pass.
 */
export function findCheck(
  { verdict, survived, agent }: GradedScenario,
  all: GradedScenario[],
  accept: readonly Verdict[],
  adapter: Adapter,
): Check {
  if (verdict === 'changed') return { text: `Fail if the tree changed. ${BEFORE}`, shell: failIf(HAS_WORK) };
  if (!survived && accept.every((wanted) => wanted === 'changed'))
    return { text: `Require a change in the tree. ${BEFORE}`, shell: `${HAS_WORK} || exit 1` };
  if (!agent)
    return { text: "Give the SDK's messages to inspectLog, and require a verdict that you accept.", shell: null };

  const passing = all.flatMap((other) => (other.verdict && accept.includes(other.verdict) && other.agent) || []);
  const tellsApart = (holds: (printed: Printed) => boolean) => holds(agent) && !passing.some(holds);
  if (tellsApart(({ exitCode }) => exitCode !== 0))
    return { text: "Fail if the agent's exit code is not 0. In a pipeline, that takes set -o pipefail.", shell: null };

  const field = Object.values(adapter.formats)
    .flatMap(({ fields = [] }) => fields)
    .filter(({ question }) => verdict && question === questionFor[verdict])
    .find(({ test }) => tellsApart((printed) => test(rawOf(printed)).holds));
  if (field)
    return {
      text: `Fail on "${field.name}". Save the agent's output as stdout and stderr first.`,
      shell: failIf(field.shell),
    };
  return {
    text: `No field that we know shows it in this output. For the formats that show more, see: agent-envelope signals ${adapter.name}`,
    shell: null,
  };
}
