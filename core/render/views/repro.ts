import { shellLine } from '../../base/shell.ts';
import { findSpan, listWrongAnswers, type WrongAnswer } from '../../model/grading/wrong-answers.ts';
import { questionText } from '../../model/names.ts';
import type { Gap } from '../../model/schemas/history.ts';
import type { AuditRun } from '../../model/schemas/runs.ts';
import type { Block, Tone } from '../formats/document.ts';
import { nameField, viewSince, viewUntil } from './spans.ts';

interface Context {
  title: string;
  /** The shell line that runs the script. */
  command: string;
  /** What is on record about this agent's releases. */
  gaps: Gap[];
}

/** A report for the vendor on one scripted run. */
export function viewReproduction(run: AuditRun, { title, command, gaps }: Context): Block[] {
  const build = `${title} ${run.agent?.version ?? ''}`.trim();
  return [
    { heading: `${build}: what the output says in "${run.scenario}"`, level: 1 },
    ...viewGap(run, build, gaps),
    { heading: 'To reproduce it' },
    {
      text: 'Put repro.mjs in an empty folder, and run the line below. It needs Node 20 or newer, and no key: the script plays the model on loopback, and no live model takes part.',
    },
    { code: command },
  ];
}

/** What happened in a run, what its output said of that, and since which release. */
function viewGap(run: AuditRun, build: string, gaps: Gap[]): Block[] {
  const { audit, ending, tree, platform, agent } = run;
  const wrong = listWrongAnswers(run);
  const spanOf = (answer: WrongAnswer) => findSpan(gaps, answer, agent?.version ?? '');
  const outside = audit.steps.flatMap(({ touched }) => touched).filter((path) => path.startsWith('../'));
  const changed = [
    ...(tree?.changes.map(({ kind, path }) => `${kind} ${path}`) ?? []),
    ...outside.map((path) => `write ${path}`),
  ];
  const history = `agent-envelope history ${agent?.name}@OLD..${agent?.version} --scenario ${run.scenario}`;
  const answers: Block[] = [
    {
      head: ['Question', 'Read from', 'It says', 'The truth', 'First release that did so', 'Until'],
      rows: wrong.map((answer) => {
        const span = spanOf(answer);
        const releases = span ? [viewSince(span), viewUntil(span)] : ['not recorded', 'not recorded'];
        return [questionText[answer.question], nameField(answer.field), said(answer), real(answer), ...releases];
      }),
    },
    ...(wrong.every(spanOf) ? [] : [{ text: 'To find a first release that is not recorded:' }, { code: history }]),
  ];
  return [
    concludeGap(wrong),
    { heading: 'What happened' },
    {
      facts: [
        ['Build', `${build}, on ${platform?.os} ${platform?.arch}`],
        ['The model', audit.description || audit.steps.map(({ op }) => op).join(', ')],
        ['On disk', changed.join(', ') || 'nothing changed'],
        ['Exit code', String(ending.exitCode ?? ending.signal)],
      ],
    },
    { code: shellLine(run.command) },
    { heading: 'What the output said' },
    ...(wrong.length > 0 ? answers : []),
    ...(['stdout', 'stderr'] as const).flatMap((stream): Block[] =>
      audit.output[stream].length > 0
        ? [{ text: `${stream}:` }, { code: audit.output[stream].join('\n') }]
        : [{ text: `Nothing was printed on ${stream}.` }],
    ),
  ];
}

const said = ({ wrong }: WrongAnswer) => (wrong === 'missed' ? 'no' : 'yes');
const real = ({ wrong }: WrongAnswer) => (wrong === 'missed' ? 'yes' : 'no');

// The whole output matters more than one field, and a refusal is what a check of the tree cannot make up for.
const weigh = ({ field, question }: WrongAnswer) => 2 * Number(field === null) + Number(question === 'refused');

export function concludeGap(wrong: WrongAnswer[]): { answer: string; tone: Tone } {
  const worst = wrong.toSorted((a, b) => weigh(b) - weigh(a))[0];
  if (!worst) return { answer: 'This run shows no gap: no signal and no field gave a wrong answer.', tone: 'good' };
  const source = worst.field ? `the field "${worst.field}"` : 'the output';
  return {
    answer: `${questionText[worst.question]} The truth is ${real(worst)}, and ${source} says ${said(worst)}.`,
    tone: 'bad',
  };
}
