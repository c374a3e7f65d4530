import { groupBy, unique } from '../../../base/lists.ts';
import { shellLine } from '../../../base/shell.ts';
import { type Grade, grade, isWrong, type Score } from '../../../model/grading/score.ts';
import { questionText, signalNames } from '../../../model/names.ts';
import { streamNames } from '../../../model/schemas/record.ts';
import type { Scorecard } from '../../../model/schemas/report.ts';
import { type AuditRun, buildKey } from '../../../model/schemas/runs.ts';
import { anchor, type Content, type Panel, type Span } from '../../formats/document.ts';
import { code, codeCell, dim, facts, list, section, table } from '../pieces.ts';
import { viewFindings } from '../run/findings.ts';
import { answerWord, describeChange, describeEnding, rightOf, verdictCell, where, yesOrNo } from '../words.ts';
import { fieldsOf, type Graded, hasField, idOfGraded, signalsOf, splitScore } from './cells.ts';
import { viewSkipped } from './scorecard.ts';

const grades: Record<Grade, Span> = {
  falseAlarm: { text: 'false alarm', tone: 'bad' },
  missed: { text: 'missed', tone: 'bad' },
  noAnswer: { text: 'no answer', tone: 'dim' },
  right: { text: 'right', tone: 'good' },
};

/** The evidence behind one build's cells: a panel for the build, for each cell and for each run. */
export function viewPanels(card: Scorecard, cards: Scorecard[], runs: AuditRun[]): Content {
  return [
    viewBuild(card, runs),
    [...signalsOf(card), ...fieldsOf(card)].map((graded) => viewGraded(graded, cards, runs)),
    runs.map((run) => ({
      panel: `${run.scenario} on ${card.key}`,
      id: idOfRun(run, runs),
      blocks: [{ text: `All scenarios of ${card.key}`, link: `#${anchor(card.key)}` }, viewEvidence(run)],
    })),
  ];
}

function idOfRun(run: AuditRun, runs: AuditRun[]) {
  const repeat = runs.filter(({ scenario }) => scenario === run.scenario).indexOf(run);
  return anchor(buildKey(run), 'run', run.scenario, ...(repeat > 0 ? [repeat + 1] : []));
}

const viewBuild = (card: Scorecard, runs: AuditRun[]): Panel => ({
  panel: card.key,
  id: anchor(card.key),
  blocks: [
    {
      head: ['Scenario', 'Verdict by the tree', 'By the output alone', 'Wrong signals'],
      rows: runs.map((run) => [
        { text: run.scenario, note: run.audit.description, link: `#${idOfRun(run, runs)}` },
        verdictCell(run.verdict),
        run.claimed,
        wrongSignals(run).join(', '),
      ]),
    },
    viewPermissions(card),
    viewSkipped(card.skipped),
  ],
});

export const viewPermissions = ({ key, permissions = [] }: Scorecard): Content =>
  section(`Added to ${key} to set a scenario's access`, list(permissions.map(codeCell)));

export const wrongSignals = ({ signals, audit }: AuditRun): string[] =>
  signalNames.filter((name) => isWrong(grade(signals[name].answer, audit.truth[name])));

function viewGraded(graded: Graded, cards: Scorecard[], runs: AuditRun[]): Panel {
  const { card, name, question, shell } = graded;
  const answerIn = ({ audit, signals }: AuditRun) =>
    shell === undefined && question !== 'broke'
      ? signals[question].answer
      : (audit.fields.find((field) => field.name === name && field.question === question)?.holds ?? 'absent');
  // A scenario counts at its worst, so its link leads to the run that earned the grade.
  const linkTo = (scenario: string, found: string) => {
    const run = runs.find(
      (one) => one.scenario === scenario && grade(answerIn(one), one.audit.truth[question]) === found,
    );
    return run && `#${idOfRun(run, runs)}`;
  };
  const viewGrade = (found: Grade, scenarios: string[]): Content => {
    const { text, tone } = grades[found];
    const note = found === 'right' ? undefined : text;
    const chips = scenarios.map((scenario) => ({ text: scenario, note, tone, link: linkTo(scenario, found) }));
    return chips.length > 0 && { chips };
  };
  const viewScore = (heading: string, score: Score) =>
    section(
      `${heading}: ${rightOf(score)} right`,
      (Object.keys(grades) as Grade[]).map((found) => viewGrade(found, score[found])),
    );
  const split = splitScore(graded, cards);
  const field = card.signals.find((signal) => signal.name === name)?.field;
  const how = shell ? 'This line exits 0 for yes:' : hasField(graded) ? `Read from: ${field}` : 'It has no field.';
  return {
    panel: `${name} in ${card.key}`,
    id: idOfGraded(graded),
    blocks: [
      `${questionText[question]} ${how}`,
      code(shell),
      viewScore('Counted', split.counted),
      viewScore('Shell writes, set apart', split.shell),
      viewScore('Not counted, as another build did not play them', split.others),
      dim('Open a scenario to see its output beside what happened.'),
    ],
  };
}

/** What happened in a scripted run, beside what the agent printed. */
export function viewEvidence(run: AuditRun): Content {
  const { audit, signals, tree } = run;
  const misleading = audit.fields
    .filter(({ holds, question }) => holds !== audit.truth[question])
    .map(({ name, holds, question }) => `${name}: says ${yesOrNo(holds)} to "${questionText[question]}"`);
  const rows = signalNames.map((name) => {
    const [{ answer }, truth] = [signals[name], audit.truth[name]];
    return [name, answerWord(answer), yesOrNo(truth), grades[grade(answer, truth)]];
  });
  const happened = section(
    'What happened',
    facts({
      'By the tree': verdictCell(run.verdict),
      'By the output': run.claimed,
      Changes: tree?.changes.map(describeChange).join('\n') || 'none',
      Ending: describeEnding(run),
    }),
    table(['Signal', 'Output', 'Truth', 'Grade'], rows),
    section('Raw fields that mislead here', list(misleading)),
    viewFindings(run, 'verbose'),
  );
  return [audit.description, { sides: [happened, viewOutput(run)] }];
}

function viewOutput({ audit, signals, ending, command }: AuditRun): Content {
  const uses = [
    ...signalNames.flatMap((name) => signals[name].evidence.map((place) => ({ place, name }))),
    ...(ending.evidence ? [{ place: ending.evidence, name: 'ending' }] : []),
    ...audit.fields.flatMap(({ name, places }) => places.map((place) => ({ place, name }))),
  ];
  const byLine = groupBy(uses, ({ place }) => where(place));
  const streams = streamNames.map((stream) => {
    const log = audit.output[stream].map((text, index) => {
      const used = byLine.get(where({ stream, line: index + 1 }));
      return { label: String(index + 1), text, marks: used && unique(used.map(({ name }) => name)) };
    });
    return section(stream, log.length > 0 && { log });
  });
  return section('What the agent printed', code(shellLine(command)), streams);
}
