import { groupBy, unique } from '../../../base/lists.ts';
import { shellLine } from '../../../base/shell.ts';
import { countGraded, type Grade, grade, isWrong, type Score } from '../../../model/grading/score.ts';
import { questionText, signalNames } from '../../../model/names.ts';
import { streamNames } from '../../../model/schemas/record.ts';
import type { Scorecard } from '../../../model/schemas/report.ts';
import { type AuditRun, buildKey } from '../../../model/schemas/runs.ts';
import { anchor, type Block, type Panel, type Span, section } from '../../formats/document.ts';
import { viewFindings } from '../run/findings.ts';
import { answerWord, describeChange, describeEnding, rightOf, verdictTone, where } from '../words.ts';
import { fieldsOf, type Graded, hasField, idOfGraded, signalsOf, splitScore } from './cells.ts';
import { viewSkipped } from './scorecard.ts';

const grades: Record<Grade, Span> = {
  falseAlarm: { text: 'false alarm', tone: 'bad' },
  missed: { text: 'missed', tone: 'bad' },
  noAnswer: { text: 'no answer', tone: 'dim' },
  right: { text: 'right', tone: 'good' },
};

/** The evidence behind one build's cells: a panel for the build, for each cell and for each run. */
export function viewPanels(card: Scorecard, cards: Scorecard[], runs: AuditRun[]): Panel[] {
  return [
    viewBuild(card, runs),
    ...[...signalsOf(card), ...fieldsOf(card)].map((graded) => viewGraded(graded, cards, runs)),
    ...runs.map((run) => ({
      panel: `${run.scenario} on ${card.key}`,
      id: idOfRun(run, runs),
      blocks: [{ text: `All scenarios of ${card.key}`, link: `#${anchor(card.key)}` }, ...viewEvidence(run)],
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
        { text: run.verdict, tone: verdictTone(run.verdict) },
        run.claimed,
        wrongSignals(run).join(', '),
      ]),
    },
    ...viewPermissions(card),
    ...viewSkipped(card),
  ],
});

export const viewPermissions = ({ key, permissions = [] }: Scorecard): Block[] =>
  section(`Added to ${key} to set a scenario's access`, permissions, {
    list: permissions.map((text) => ({ text, isCode: true })),
  });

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
  const viewScore = (heading: string, score: Score): Block[] =>
    countGraded(score) === 0
      ? []
      : [
          { heading: `${heading}: ${rightOf(score)} right`, level: 3 },
          ...(Object.keys(grades) as Grade[])
            .filter((found) => score[found].length > 0)
            .map((found) => ({
              chips: score[found].map((scenario) => ({
                text: scenario,
                note: found === 'right' ? undefined : grades[found].text,
                tone: grades[found].tone,
                link: linkTo(scenario, found),
              })),
            })),
        ];
  const split = splitScore(graded, cards);
  const field = card.signals.find((signal) => signal.name === name)?.field;
  const how = shell ? 'This line exits 0 for yes:' : hasField(graded) ? `Read from: ${field}` : 'It has no field.';
  return {
    panel: `${name} in ${card.key}`,
    id: idOfGraded(graded),
    blocks: [
      { text: `${questionText[question]} ${how}` },
      ...(shell ? [{ code: shell }] : []),
      ...viewScore('Counted', split.counted),
      ...viewScore('Shell writes, set apart', split.shell),
      ...viewScore('Not counted, as another build did not play them', split.others),
      { text: 'Open a scenario to see its output beside what happened.', tone: 'dim' },
    ],
  };
}

/** What happened in a scripted run, beside what the agent printed. */
export function viewEvidence(run: AuditRun): Block[] {
  const { audit, signals, tree } = run;
  const misleading = audit.fields
    .filter(({ holds, question }) => holds !== audit.truth[question])
    .map(({ name, holds, question }) => `${name}: says ${holds ? 'yes' : 'no'} to "${questionText[question]}"`);
  const happened: Block[] = [
    { heading: 'What happened', level: 3 },
    {
      facts: [
        ['By the tree', { text: run.verdict, tone: verdictTone(run.verdict) }],
        ['By the output', run.claimed],
        ['Changes', tree?.changes.map(describeChange).join('\n') || 'none'],
        ['Ending', describeEnding(run)],
      ],
    },
    {
      head: ['Signal', 'Output', 'Truth', 'Grade'],
      rows: signalNames.map((name) => [
        name,
        answerWord(signals[name].answer),
        audit.truth[name] ? 'yes' : 'no',
        grades[grade(signals[name].answer, audit.truth[name])],
      ]),
    },
    ...section('Raw fields that mislead here', misleading, { list: misleading }),
    ...viewFindings(run, 'verbose'),
  ];
  return [{ text: audit.description }, { sides: [happened, viewOutput(run)] }];
}

function viewOutput({ audit, signals, ending, command }: AuditRun): Block[] {
  const uses = [
    ...signalNames.flatMap((name) => signals[name].evidence.map((place) => ({ place, name }))),
    ...(ending.evidence ? [{ place: ending.evidence, name: 'ending' }] : []),
    ...audit.fields.flatMap(({ name, places }) => places.map((place) => ({ place, name }))),
  ];
  const byLine = groupBy(uses, ({ place }) => where(place));
  return [
    { heading: 'What the agent printed', level: 3 },
    { code: shellLine(command) },
    ...streamNames.flatMap((stream) =>
      section(stream, audit.output[stream], {
        log: audit.output[stream].map((text, index) => {
          const used = byLine.get(where({ stream, line: index + 1 }));
          return { label: String(index + 1), text, marks: used && unique(used.map(({ name }) => name)) };
        }),
      }),
    ),
  ];
}
