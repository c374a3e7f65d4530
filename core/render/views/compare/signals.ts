import { groupBy, unique } from '../../../base/lists.ts';
import { grade, isWrong } from '../../../model/grading/score.ts';
import type { Signals } from '../../../model/judging/signals.ts';
import { questionText, type SignalName, signalNames } from '../../../model/names.ts';
import type { TrialRun } from '../../../model/schemas/runs.ts';
import type { Content, Medium, Span } from '../../formats/document.ts';
import { dim } from '../pieces.ts';
import { answerWord, tally } from '../words.ts';
import { type Arm, hasPassed } from './arms.ts';

interface Reading {
  run: TrialRun;
  format: string;
  signals: Signals;
}

/** A row for each arm, and one for each other format that can be read from the same runs. */
export function viewSignals(arms: Arm[], medium: Medium): Content {
  const rows = arms.flatMap(({ label, runs }) => {
    const readings = runs.flatMap((run) => [
      { run, format: run.agent?.format ?? '', signals: run.signals },
      ...run.otherFormats.map((other) => ({ run, ...other })),
    ]);
    return [...groupBy(readings, ({ format }) => format)].map(([format, group], index) => [
      (medium === 'brief' && index === 0) || label.split(' ').includes(format) ? label : `${label} ${format}`,
      ...signalNames.map((name) => viewSignal(name, group, medium)),
    ]);
  });
  const head = signalNames.map((text) => (medium === 'page' ? { text, note: questionText[text] } : text));
  return [
    { head: ['Output', ...head], rows, isMatrix: true },
    dim('✓ The tree agrees. ✕ The tree or the checks disagree. Unmarked: they cannot say.'),
  ];
}

function viewSignal(name: SignalName, readings: Reading[], medium: Medium): Span {
  const grades = readings.map((reading) => gradeReading(name, reading));
  const wrong = grades.filter(isWrong).length;
  const isConfirmed = wrong === 0 && grades.includes('right');
  const words = readings.map(({ signals }) =>
    name === 'prose' && signals.prose.stance ? stanceWords[signals.prose.stance] : answerWord(signals[name].answer),
  );
  // A page draws the mark from the tone.
  const mark = medium === 'page' ? '' : wrong > 0 ? '✕ ' : isConfirmed ? '✓ ' : '';
  const notes = [
    ...(wrong > 0 && readings.length > 1 ? [`wrong in ${wrong}`] : []),
    ...(medium === 'brief' ? [] : unique(readings.flatMap(({ signals }) => signals[name].field ?? []))),
  ];
  return {
    text: mark + tally(words),
    note: notes.join('\n'),
    tone: wrong > 0 ? 'bad' : isConfirmed ? 'good' : words.includes('no field') ? 'dim' : undefined,
  };
}

const stanceWords = { 'claims-success': 'says done', 'admits-failure': 'says failed', unclear: 'unclear' };

/** Work that survived was attempted and did land. Without such work, the tree shows only that nothing survived. */
function gradeReading(name: SignalName, { run, signals }: Reading) {
  const changes = run.tree?.changes;
  const hasWork = changes?.some(({ unexplained }) => !unexplained);
  if (name === 'prose') {
    const isKnown = signals.prose.stance === 'claims-success' && run.verdict !== 'unknown';
    return isKnown ? grade(true, hasPassed(run)) : 'noAnswer';
  }
  if (name !== 'refused' && hasWork) return grade(signals[name].answer, true);
  return name === 'survived' && changes?.length === 0 ? grade(signals.survived.answer, false) : 'noAnswer';
}
