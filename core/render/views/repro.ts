import { shellLine } from '../../base/shell.ts';
import type { FeatureId } from '../../model/features/catalogue.ts';
import { listWrongAnswers, type WrongAnswer } from '../../model/grading/wrong-answers.ts';
import { questionText } from '../../model/names.ts';
import type { FeatureCell, ReleaseSpan } from '../../model/schemas/features.ts';
import { streamNames } from '../../model/schemas/record.ts';
import type { AuditRun } from '../../model/schemas/runs.ts';
import type { Content, Tone } from '../formats/document.ts';
import { viewGapFacts } from './features/gap.ts';
import { code, facts, table } from './pieces.ts';
import { describeChange, yesOrNo } from './words.ts';

/** A feature that a run shows to be missing, with the releases that lack it if those are on record. */
export interface ShownGap {
  feature: FeatureId;
  cell: FeatureCell;
  span: ReleaseSpan | undefined;
}

/** A report for the vendor on one scripted run. `command` repeats the run. */
export function viewReproduction(run: AuditRun, command: string, title: string, gaps: ShownGap[]): Content {
  const { audit, ending, tree, platform, agent, scenario } = run;
  const build = `${title} ${agent?.version ?? ''}`.trim();
  const wrong = listWrongAnswers(run);
  const outside = audit.steps.flatMap(({ touched }) => touched).filter((path) => path.startsWith('../'));
  const changed = [...(tree?.changes.map(describeChange) ?? []), ...outside.map((path) => `write ${path}`)];
  const rows = wrong.map((answer) => [
    questionText[answer.question],
    answer.field ?? 'the output, read in full',
    said(answer),
    real(answer),
  ]);
  const search = `agent-envelope history ${agent?.name}@OLD..${agent?.version} --scenario ${scenario}`;
  const [first] = gaps;
  return [
    { heading: `${build}: ${first?.cell.summary ?? `what the output says in "${scenario}"`}`, level: 1 },
    first ? gaps.map(({ feature, cell, span }) => viewGapFacts(feature, cell, span)) : concludeGap(wrong),
    audit.racy &&
      !gaps.some(({ cell }) => cell.dependsOnTiming) &&
      'Which events show in this scenario can depend on timing.',
    { heading: 'What happened' },
    facts({
      Build: `${build}, on ${platform?.os} ${platform?.arch}`,
      'The model': audit.description || audit.steps.map(({ op }) => op).join(', '),
      'On disk': changed.join(', ') || 'nothing changed',
      'Exit code': String(ending.exitCode ?? ending.signal),
    }),
    code(shellLine(run.command)),
    { heading: 'What the output said' },
    table(['Question', 'Read from', 'It says', 'The truth'], rows),
    !first?.span && ['To find the first release that did so:', code(search)],
    streamNames.map((stream) => {
      const printed = code(audit.output[stream].join('\n'));
      return printed ? [`${stream}:`, printed] : `Nothing was printed on ${stream}.`;
    }),
    { heading: 'To reproduce it' },
    'Put repro.mjs in an empty folder, and run the line below. It needs Node 20 or newer, and no key: the script plays the model on loopback, and no live model takes part.',
    code(command),
  ];
}

const said = ({ wrong }: WrongAnswer) => yesOrNo(wrong !== 'missed');
const real = ({ wrong }: WrongAnswer) => yesOrNo(wrong === 'missed');

// The whole output matters more than one field, and a refusal matters most, since the tree does not show it.
const weigh = ({ field, question }: WrongAnswer) => 2 * Number(field === null) + Number(question === 'refused');

function concludeGap(wrong: WrongAnswer[]): { answer: string; tone: Tone } {
  const worst = wrong.toSorted((a, b) => weigh(b) - weigh(a))[0];
  if (!worst) return { answer: 'This run shows no gap: no signal and no field gave a wrong answer.', tone: 'good' };
  const source = worst.field ? `the field "${worst.field}"` : 'the output';
  return {
    answer: `${questionText[worst.question]} The truth is ${real(worst)}, and ${source} says ${said(worst)}.`,
    tone: 'bad',
  };
}
