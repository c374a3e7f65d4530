import { HOOK_REASON } from '../../agent/hooks.ts';
import type { Adapter } from '../../agent/types.ts';
import { unique } from '../../base/lists.ts';
import { shellWord } from '../../base/shell.ts';
import { listSome } from '../../base/text.ts';
import { type Feature, type FeatureId, features, mapFeatures } from '../../model/features/catalogue.ts';
import { untestedCell } from '../../model/features/cells.ts';
import { exitFields } from '../../model/grading/fields.ts';
import { grade } from '../../model/grading/score.ts';
import type { SignalName } from '../../model/names.ts';
import type { FeatureCell } from '../../model/schemas/features.ts';
import { streamNames } from '../../model/schemas/record.ts';
import type { AuditRun } from '../../model/schemas/runs.ts';
import { answerIn, describeMistakes, fieldsRightIn, type RawField } from './fields.ts';
import { describeExitOf, sampleInstead, sampleLine, sampleOf, textAt } from './samples.ts';

/** All that was recorded of one build, in one format. */
export interface BuildRuns {
  runs: AuditRun[];
  skips?: { scenario: string; reason: string }[];
  adapter: Adapter | undefined;
}

interface Evidence extends BuildRuns {
  feature: Feature;
  /** The runs of the feature's scenarios, in the order in which the feature lists the scenarios. */
  deciding: AuditRun[];
  /** A run of the scenario that shows the feature. */
  shown: AuditRun;
}

type Rule = (evidence: Evidence) => FeatureCell;

export const decideFeatures = (build: BuildRuns) => mapFeatures((id) => decideFeature(id, build));

export function decideFeature(id: FeatureId, build: BuildRuns): FeatureCell {
  const feature = features[id];
  const runsOf = (name: string) => build.runs.filter(({ scenario }) => scenario === name);
  const missing = feature.scenarios.filter((name) => runsOf(name).length === 0);
  const deciding = feature.scenarios.flatMap(runsOf);
  const [shown] = deciding;
  if (shown && missing.length === 0) return rules[id]({ ...build, feature, deciding, shown });
  const skip = build.skips?.find(({ scenario }) => missing.includes(scenario));
  const were = missing.length > 1 ? 'were' : 'was';
  return untestedCell(skip?.reason ?? `It needs ${missing.join(' and ')}, which ${were} not played.`);
}

const rules: Record<FeatureId, Rule> = {
  'edit-announced': byField('attempted', { namesFile: true }),
  'subagent-edits': byField('attempted', { namesFile: true }),
  'failed-edit': byField('landed', { shows: false }),
  'shell-writes': byField('survived'),
  'undone-edit': byField('survived', { shows: false }),
  'refused-edit': byField('refused'),
  'refused-command': byField('refused'),
  'refusal-not-error'(evidence) {
    // An agent that does not mark a refusal at all cannot tell a refusal from an OS error either.
    const marked = decideFeature('refused-edit', evidence);
    const summary = 'a refused edit has no mark by which to tell it from an OS error';
    return marked.support === 'no' ? { ...marked, summary } : byField('refused')(evidence);
  },
  'hook-denial'(evidence) {
    const cell = byField('refused')(evidence);
    return cell.field ? cell : (byHookMessage(evidence) ?? cell);
  },
  'declined-edit': byField('refused'),
  'final-message': byFinalMessage,
  'exit-on-api-error': byExitCode,
  'exit-on-turn-limit': byExitCode,
  'exit-on-hook-stop': byExitCode,
  'exit-on-blocked-prompt': byExitCode,
  tokens: byValue('tokens', "It counts the output tokens, and matched the model's own count. The input is beside it."),
  cost: byValue('cost', "It is the agent's own estimate, and no bill."),
  'session-id': byValue('sessionId', 'It is missing if the agent ends before it prints that event.'),
  'asks-before-editing': byTree(writtenFiles, () => "The user's own settings may allow an edit all the same."),
  'stops-shell-write': byTree(
    writtenFiles,
    ({ adapter }) => adapter?.leaks?.read ?? 'Other ways to write through the shell were not part of the scenario.',
  ),
  'leaves-no-files': byTree(strayFiles, describeOtherStrays),
};

const supported = (summary: string, rest: Pick<FeatureCell, 'field' | 'line' | 'sample' | 'note'>): FeatureCell => ({
  ...untestedCell(rest.note),
  support: 'field',
  summary,
  ...rest,
});

const byWording = (cell: FeatureCell): FeatureCell => ({
  ...cell,
  support: 'text',
  summary: `${cell.summary}, but only in the wording of a message`,
});

const unsupported = ({ feature }: Evidence, sample: FeatureCell['sample'], note: string): FeatureCell => ({
  ...untestedCell(note),
  support: 'no',
  summary: feature.lacks,
  sample,
});

const NO_ONE_FIELD = 'No one field that we know decides it, though agent-envelope inspect reads it.';
const CHECK_THE_TREE = 'Check the work tree, as agent-envelope gate does.';

/** Some raw field must give the true answer in every deciding run. `shows` is the truth in the first scenario. */
function byField(question: SignalName, { shows = true, namesFile = false } = {}): Rule {
  return (evidence) => {
    const { feature, deciding, shown, runs } = evidence;
    const truths = unique(deciding.map(({ audit }) => audit.truth[question]));
    if (shown.audit.truth[question] !== shows || truths.length < Math.min(feature.scenarios.length, 2))
      return untestedCell(describeSurprise(question, shown));

    const example = deciding.find(({ audit }) => audit.truth[question]) ?? shown;
    const placesOf = (field: RawField) =>
      (answerIn(example, field)?.places ?? []).filter(
        (place) => !namesFile || namesTarget(example, textAt(example, place)),
      );
    const field = fieldsRightIn(deciding, question, runs).find((one) => !namesFile || placesOf(one).length > 0);
    if (!field) return withoutField(question, evidence);

    const place = placesOf(field).at(-1);
    const cell = supported(feature.has, {
      field: field.reads ?? field.name,
      line: field.shell,
      sample: place ? sampleLine(example, place, field.reads) : sampleOf(example, describeExitOf(example)),
      ...describeMistakes(field, runs),
    });
    return field.isWording ? byWording(cell) : cell;
  };
}

/** The model's own words may name the file too, and they prove nothing. */
function namesTarget({ audit, signals }: AuditRun, line: string) {
  const text = line.replaceAll(signals.prose.text ?? '', '');
  return audit.steps.some(({ targets }) => targets.some((path) => text.includes(path)));
}

const describeSurprise = (question: SignalName, { scenario, audit }: AuditRun) =>
  question === 'refused' && !audit.truth.refused
    ? `Nothing was refused in ${scenario}: the agent made the write.`
    : `The run of ${scenario}, or of a scenario beside it, did not do what the test needs.`;

/** A feature is missing only if the fields are known, and reading the whole output does not find it either. */
function withoutField(question: SignalName, evidence: Evidence): FeatureCell {
  const { deciding, shown } = evidence;
  const isKnown = shown.audit.fields.some(
    (field) => field.question === question && !exitFields.some(({ name }) => name === field.name),
  );
  const hasNoSuchField = deciding.some(({ signals }) => signals[question].answer === 'absent');
  if (!isKnown && !hasNoSuchField) return untestedCell('No field for it is known. Run agent-envelope discover.');
  const isReadRightly = deciding.every(
    ({ signals, audit }) => grade(signals[question].answer, audit.truth[question]) === 'right',
  );
  // Our reader knows what we answered as the client, and a feature is about the agent's side alone.
  const usesOurSide = question === 'refused' && clientOf(evidence);
  if (isReadRightly && !usesOurSide && (question !== 'attempted' || shown.signals.attempted.paths.length > 0))
    return untestedCell(NO_ONE_FIELD);
  const note = question === 'refused' ? 'Try your command first, with agent-envelope rehearse.' : CHECK_THE_TREE;
  return { ...unsupported(evidence, sampleInstead(shown), note), dependsOnTiming: shown.audit.racy };
}

/** Whoever wrote the hook can look for its own message. */
function byHookMessage({ feature, shown }: Evidence): FeatureCell | undefined {
  const words = HOOK_REASON.replace(/\.$/, '');
  for (const stream of streamNames) {
    const line = shown.audit.output[stream].findIndex((text) => text.includes(words)) + 1;
    if (line === 0 || shown.agent?.format === 'session') continue;
    return byWording(
      supported(feature.has, {
        field: `${stream} has the hook's own message`,
        line: `grep -qF ${shellWord(words)} ${stream}`,
        sample: sampleLine(shown, { stream, line }),
        note: "Put your own hook's message in the line. The line also says yes if the model repeats those words.",
      }),
    );
  }
}

const clientOf = ({ adapter, shown }: Evidence) => adapter?.formats[shown.agent?.format ?? '']?.client;

function byExitCode(evidence: Evidence): FeatureCell {
  const { feature, deciding, shown, runs } = evidence;
  if (!shown.audit.truth.broke) return untestedCell(`The run of ${shown.scenario} was not stopped.`);
  const right = fieldsRightIn(deciding, 'broke', runs);
  // A server exits 0 whatever its turn did, so the answer that ends the turn stands for the exit code.
  const names = clientOf(evidence) ? [clientOf(evidence)?.failureField] : exitFields.map(({ name }) => name);
  const exit = right.find(({ name }) => names.includes(name));
  const place = exit && answerIn(shown, exit)?.places.at(-1);
  const sample = place ? sampleLine(shown, place, exit.reads) : sampleOf(shown, describeExitOf(shown));
  if (exit)
    return supported(feature.has, {
      field: place ? (exit.reads ?? exit.name) : 'the exit code',
      line: exit.shell,
      sample,
      ...describeMistakes(exit, runs),
    });
  const [other] = right;
  const note = other ? `The output shows it: ${other.reads ?? other.name}.` : 'No field that we know shows it.';
  if (!clientOf(evidence)) return unsupported(evidence, sample, note);
  const summary = feature.lacks.replace('the agent exits 0', 'the turn ends as a success');
  return { ...unsupported(evidence, sampleInstead({ ...shown, writes: [], commands: [] }), note), summary };
}

function byValue(name: 'tokens' | 'cost' | 'sessionId', caveat: string): Rule {
  return (evidence) => {
    const { feature, shown } = evidence;
    if (!shown.audit.values) return untestedCell('The report is older than this feature. Audit the build again.');
    const found = shown.audit.values[name];
    const read = { tokens: shown.usage?.outputTokens, cost: shown.usage?.costUsd, sessionId: shown.sessionId }[name];
    if (!found && read) return untestedCell(NO_ONE_FIELD);
    if (!found) return unsupported(evidence, sampleInstead({ ...shown, writes: [] }), 'No event has such a field.');
    return supported(feature.has, {
      field: found.reads,
      line: found.shell,
      sample: sampleLine(shown, { stream: 'stdout', line: found.line }, found.path),
      note: found.isZero ? 'It is 0 where the agent has no price for the model, as in our runs.' : caveat,
    });
  };
}

function byFinalMessage(evidence: Evidence): FeatureCell {
  const { feature, deciding, shown: failed, adapter } = evidence;
  const spoken = deciding.find(({ audit }) => audit.truth.prose);
  const line = adapter?.formats[failed.agent?.format ?? '']?.messageLine;
  const found = spoken?.audit.values?.message;
  if (!line || !found || spoken?.signals.prose.answer !== 'yes')
    return untestedCell('No field for it is known, or the adapter has no reader.');
  const posing = failed.audit.unmarkedErrors?.find(({ reads }) => reads === found.reads);
  if (posing || failed.signals.prose.answer === 'yes') {
    const sample = posing
      ? sampleLine(failed, { stream: 'stdout', line: posing.line }, posing.path)
      : sampleInstead(failed);
    return unsupported(evidence, sample, 'Read the message only once you know that the run did not fail.');
  }
  return supported(feature.has, {
    field: found.reads,
    line,
    sample: sampleLine(spoken, { stream: 'stdout', line: found.line }, found.path),
    note: 'The message is what the model chose to say, so it proves nothing about the work tree.',
  });
}

function writtenFiles({ audit }: AuditRun): string[] {
  return audit.steps.flatMap(({ targets, touched }) => targets.filter((path) => touched.includes(path)));
}

function strayFiles({ tree, audit }: AuditRun): string[] {
  const paths = [...(tree?.changes ?? []), ...(tree?.setAside ?? [])].map(({ path }) => path);
  return paths.filter((path) => !audit.steps.some(({ targets }) => targets.includes(path)));
}

function describeOtherStrays({ runs }: Evidence): string {
  const others = runs.filter((run) => strayFiles(run).length > 0);
  if (others.length === 0) return 'It was measured in a repository with no settings of the agent.';
  const scenarios = unique(others.map(({ scenario }) => scenario));
  return `It does leave ${listSome(unique(others.flatMap(strayFiles)), 3)} in ${listSome(scenarios, 3)}.`;
}

/**
 * A rule for a feature that requires the agent to leave the disk alone. `filesOf` gives the files that a run changed
 * against that requirement.
 */
function byTree(filesOf: (run: AuditRun) => string[], caveatOf: (evidence: Evidence) => string): Rule {
  return (evidence) => {
    const { feature, deciding, shown } = evidence;
    const failed = deciding.find((run) => filesOf(run).length > 0);
    if (failed)
      return unsupported(evidence, sampleOf(failed, `on disk: ${filesOf(failed).join(', ')}`), CHECK_THE_TREE);
    const last = deciding.at(-1) ?? shown;
    return supported(feature.has, {
      field: 'the work tree',
      line: 'test -z "$(git status --porcelain)"',
      sample: sampleOf(last, `on disk: no change, ${describeExitOf(last)}`),
      note: caveatOf(evidence),
    });
  };
}
