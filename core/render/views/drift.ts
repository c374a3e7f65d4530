import { groupBy, groupsOf, unique } from '../../base/lists.ts';
import { clip, listSome, plural } from '../../base/text.ts';
import { type Question, questionText } from '../../model/names.ts';
import type { BuildDrift, Drift, Example } from '../../model/schemas/drift.ts';
import { anchor, type Cell, type Content, type Presentation } from '../formats/document.ts';
import { changeItem, describeBetter, describeFeatureChange, viewCell } from './features/cell.ts';
import { code, dim, facts, list, section, table } from './pieces.ts';
import { where } from './words.ts';

export const presentDrift = (drift: Drift): Presentation => ({
  title: 'Drift between audits',
  data: drift,
  blocks: (medium) => [
    drift.comparisons.map((comparison) => viewComparison(comparison, medium === 'brief')),
    section('On one side only, so not compared', list(drift.unmatched)),
    medium === 'brief' &&
      drift.drifted &&
      dim('Shell lines, and old and new output: --verbose, or --report drift.html'),
  ],
  cases: () =>
    drift.comparisons.map((comparison) => ({
      suite: 'drift',
      name: `${comparison.old} → ${comparison.new}`,
      failure: comparison.drifted ? conclude(comparison) : undefined,
      details: (comparison.features ?? []).map((change) => describeFeatureChange(change)).join('\n'),
      skipped: comparison.compared.length === 0 && !comparison.drifted,
    })),
});

function conclude(comparison: BuildDrift) {
  const { drifted, driftedIn, compared, stoppedPlaying, changes, stoppedBeingRight, went, features = [] } = comparison;
  const scope = plural(compared.length + stoppedPlaying.length, 'scenario');
  if (compared.length === 0 && !drifted) return 'Not comparable: no scenario was played on both sides.';
  if (!drifted) return `No drift in ${scope}.`;
  const fields = unique(stoppedBeingRight.map(({ field }) => field));
  const worse = features.filter(({ direction }) => direction === 'worse');
  const parts = [
    worse.length > 0 ? `${plural(worse.length, 'feature')} got worse` : [],
    stoppedPlaying.length > 0 ? `the new build failed to play ${stoppedPlaying.length}` : [],
    changes.length > 0 ? `${plural(changes.length, 'outcome')} changed` : [],
    fields.length > 0 ? `${plural(fields.length, 'field')} stopped being right` : [],
    went.length > 0 ? `${plural(went.length, 'kind')} of event went or lost fields` : [],
  ];
  return `Drift in ${driftedIn?.length ?? 'some'} of ${scope}: ${parts.flat().join(', ')}.`;
}

/** `diff` knows only that a change had come by the new build, and not which release brought it. */
const viewFeatureChanges = ({ features = [], newVersion }: BuildDrift): Content =>
  list(
    features.map((change) => ({
      ...changeItem(change, newVersion, 'in'),
      note: describeBetter(change.betterWith).join('\n'),
    })),
  );

function viewComparison(comparison: BuildDrift, isBrief: boolean): Content {
  const { differences, drifted, compared, stoppedBeingRight, examples = [] } = comparison;
  const shapes = (all: BuildDrift['went']) =>
    list(
      all.map(({ event, fields }) => (fields.length > 0 ? `in ${event}: ${fields.join(', ')}` : `the event ${event}`)),
    );
  const unplayed = groupsOf(comparison.stoppedPlaying, ({ reason }) => reason).map(
    (group) => `${group.map(({ scenario }) => scenario).join(', ')}. ${group[0].reason}`,
  );
  const outcomes = groupsOf(comparison.changes, ({ scenario }) => scenario).map((group) => [
    group[0].scenario,
    group.map((change) => `${change.what}: ${change.old} → ${change.new}`).join('\n'),
  ]);
  const gains = comparison.becameRight
    .filter(({ field }) => !stoppedBeingRight.some((lost) => lost.field === field))
    .map(({ field, question, scenarios }) => `${field}, for "${ask(question)}": ${scenarios.join(', ')}`);
  const replacements = stoppedBeingRight.flatMap(({ switchTo, question }) =>
    switchTo ? `# ${ask(question)} ${switchTo.field}\n${switchTo.shell}` : [],
  );
  return [
    { heading: `${comparison.old} → ${comparison.new}` },
    viewFeatureChanges(comparison),
    {
      answer: conclude(comparison),
      note: differences.join('\n'),
      tone: drifted ? 'bad' : compared[0] ? 'good' : 'warn',
    },
    section('Scenarios that the new build failed to play', list(unplayed)),
    section('Fields that stopped being right', viewLostFields(comparison, isBrief)),
    !isBrief && section('Shell lines to switch to, which exit 0 for yes', code(unique(replacements).join('\n'))),
    !isBrief &&
      (comparison.features ?? []).map(({ feature, new: cell, betterWith }) =>
        section(`${feature}, in the new build`, viewCell({ ...cell, betterWith })),
      ),
    section('Outcomes that changed', facts(Object.fromEntries(outcomes))),
    section('Events and fields that went', shapes(comparison.went)),
    isBrief ? examples.slice(0, 1).map(viewMovedLines) : section('Old and new output', viewExamples(comparison)),
    section('Events and fields that appeared (no drift)', shapes(comparison.appeared)),
    !(isBrief && drifted) && section('Fields that became right (no drift)', list(gains)),
    section('Not comparable: not played on both sides', comparison.notComparable.join(', ')),
  ];
}

/** One row for each field, however many questions it answers. */
function viewLostFields({ stoppedBeingRight, becameRight }: BuildDrift, isBrief: boolean): Content {
  const rows = [...groupBy(stoppedBeingRight, ({ field }) => field)].map(([field, losses]): Cell[] => {
    const gains = [
      ...losses.map(({ question, nowRightIn = [] }) => ({ question, scenarios: nowRightIn })),
      ...becameRight.filter((gain) => gain.field === field),
    ].filter(({ scenarios }) => scenarios.length > 0);
    const scenarios = unique(losses.flatMap((loss) => loss.scenarios));
    const replacements = unique(losses.map(({ switchTo }) => describeReplacement(switchTo)));
    const steps =
      replacements.length > 1
        ? losses.map(({ question, switchTo }) => `${ask(question)} ${describeReplacement(switchTo)}`)
        : replacements;
    const note = gains.map(
      ({ question, scenarios }) => `For "${ask(question)}" it is now right in ${scenarios.join(', ')}`,
    );
    const wrongIn = isBrief ? listSome(scenarios, 1) : { text: scenarios.join(', '), note: note.join('\n') };
    return [field, wrongIn, steps.join('\n')];
  });
  return table(['Field', 'Now wrong in', 'Switch to'], rows);
}

const ask = (question: string) => questionText[question as Question] ?? question;

function describeReplacement(switchTo: BuildDrift['stoppedBeingRight'][number]['switchTo']) {
  if (!switchTo) return 'no field is right there';
  const { field, wrongIn = [] } = switchTo;
  return wrongIn.length > 0 ? `${field} (still wrong in ${listSome(wrongIn, 2)})` : field;
}

function viewExamples({ old, new: now, examples = [] }: BuildDrift): Content {
  const side = (heading: string, lines: Example['old']) => {
    const log = lines.map((line) => ({
      label: where(line),
      text: line.text,
      marks: line.fields[0] ? line.fields : undefined,
    }));
    return section(heading, log.length > 0 ? { log } : 'Nothing was printed.');
  };
  return examples.map((example, index) => ({
    part: example.scenario,
    id: anchor(old, now, example.scenario),
    isOpen: index === 0,
    blocks: { sides: [side(`Old: ${old}`, example.old), side(`New: ${now}`, example.new)] },
  }));
}

function viewMovedLines(example: Example): Content {
  const last = (sign: string, lines: Example['old']) =>
    lines
      .filter(({ fields }) => fields.length > 0)
      .slice(-1)
      .map(({ text }) => `${sign} ${clip(text.replace(/^\d\S+Z +/, ''), 152)}`);
  const lines = [...last('-', example.old), ...last('+', example.new)];
  return section(`Old and new output in ${example.scenario}`, lines.length > 0 && { diff: lines.join('\n') });
}
