import { groupBy, groupsOf, unique } from '../../../base/lists.ts';
import { plural } from '../../../base/text.ts';
import type { Score } from '../../../model/grading/score.ts';
import { questions, questionText } from '../../../model/names.ts';
import type { Report, Scorecard } from '../../../model/schemas/report.ts';
import { runsOf } from '../../../model/schemas/runs.ts';
import { anchor, type Block, type Content, type Medium, type Span } from '../../formats/document.ts';
import { SHELL_LINES, viewCells } from '../features/cell.ts';
import { testedIn } from '../features/table.ts';
import { dim, list, section } from '../pieces.ts';
import { describeWrong, labelAmong, METHOD, rightOf, SHELL_NOTE } from '../words.ts';
import { buildCell, describeShift, fieldsOf, type Graded, gradedCell, onlyPlayed } from './cells.ts';
import { viewAuditFeatures, viewFeaturePanels } from './features.ts';
import { viewScript } from './gaps.ts';
import { viewPanels, viewPermissions } from './panels.ts';
import { viewLegend, viewMatrix, viewOverview, viewSkipped } from './scorecard.ts';

const TITLE = 'Which signals exist';
const COUNTS = 'How often the whole output, read in full, gives the true answer';
const BUILDS_ACROSS = 4;

export function viewAudit(report: Report, medium: Medium): Content {
  const all = report.scorecards;
  const cards = onlyPlayed(all);
  const builds = all.map((card) => viewBuild(card, all));
  if (cards.length === 0) return builds;
  if (medium === 'page') return viewPage(report, cards);
  if (medium !== 'brief')
    return [
      { heading: TITLE, level: 1 },
      viewAuditFeatures(cards, medium),
      SHELL_LINES,
      cards.map((card) => [{ heading: labelAmong(card, all) }, viewCells(card.features)]),
      { heading: COUNTS },
      viewOverview(cards, medium),
      builds,
    ];
  // The user's own scenarios decide no feature. An audit of only such scenarios shows the counts instead.
  const hasFeatures = testedIn(cards).length > 0;
  return [
    { heading: hasFeatures ? TITLE : COUNTS, level: 1 },
    hasFeatures ? viewAuditFeatures(cards, medium) : viewOverview(cards, medium),
    cards.filter(({ flags }) => flags.length > 0).map(viewPermissions),
    viewUnplayed(all),
    dim('Fields, shell lines and counts: --verbose. With evidence: --report audit.html'),
  ];
}

/** A scenario that should have played and did not is shown even without --verbose. */
const viewUnplayed = (all: Scorecard[]): Content =>
  all.map((card) => {
    const skipped = card.skipped.filter(({ kind }) => kind === 'not-run' || card.scenarios.length === 0);
    return viewSkipped(skipped, `Not scored in ${labelAmong(card, all)}`);
  });

function viewPage({ scorecards: all, runs }: Report, cards: Scorecard[]): Content {
  const racy = unique(runs.flatMap(({ audit, scenario }) => (audit?.racy && scenario) || []));
  const cellOf = (graded: Graded): Span => {
    const cell = gradedCell(graded, cards, 'page');
    return { ...cell, note: [cell.note, describeShift(graded, cards, racy)].filter(Boolean).join('\n') };
  };
  const agents = [...groupBy(cards, ({ title, agent }) => `${title}, ${agent?.format}`)];
  const platforms = unique(cards.map(({ platform }) => `${platform?.os} ${platform?.arch}`));
  return [
    { heading: TITLE, level: 1 },
    'Open a cell for its field, a line to paste, and when it misleads.',
    viewAuditFeatures(cards, 'page'),
    viewUnplayed(all),
    section(
      { heading: 'Scripts that tell how a run went' },
      cards.map((card) => card.script && { part: labelAmong(card, cards), blocks: viewScript(card) }),
    ),
    { heading: 'Signals' },
    `${COUNTS}. Open a cell for its scenarios.`,
    viewMatrix(cards, 'page', cellOf),
    {
      chips: [
        { text: 'never wrong', tone: 'good' },
        { text: 'sometimes wrong', tone: 'warn' },
        { text: 'too often wrong to use', tone: 'bad' },
      ],
    },
    viewLegend(cards, 'page'),
    { heading: 'Raw fields' },
    'The single fields that pipelines gate on, each held against the same truth.',
    agents.map(([title, builds]) => ({
      part: { text: title, note: builds.map(({ agent }) => agent?.version).join(', ') },
      id: anchor('fields', builds[0].agent?.name ?? '', builds[0].agent?.format ?? ''),
      isOpen: agents.length === 1,
      blocks: viewFields(builds, cards, cellOf),
    })),
    { heading: 'Method' },
    `${METHOD} Measured on ${platforms.join(', ')}.`,
    cards.map((card) => [viewFeaturePanels(card), viewPanels(card, cards, runsOf(card, runs))]),
  ];
}

/** One agent's fields, with its builds side by side. Many builds take several tables. */
function viewFields(builds: Scorecard[], cards: Scorecard[], cellOf: (graded: Graded) => Span): Block[] {
  const shown = builds.slice(0, BUILDS_ACROSS);
  if (shown.length === 0) return [];
  const rows = groupsOf(shown.flatMap(fieldsOf), ({ question, name }) => `${question} ${name}`)
    .sort(([a], [b]) => questions.indexOf(a.question) - questions.indexOf(b.question))
    .map((row) => [
      { text: row[0].name, note: questionText[row[0].question] },
      ...shown.map((card) => row.filter((graded) => graded.card === card).map(cellOf)[0] ?? ''),
    ]);
  return [
    { head: ['Field', ...shown.map((card) => buildCell(card, cards, 'page'))], rows, isMatrix: true },
    ...viewFields(builds.slice(BUILDS_ACROSS), cards, cellOf),
  ];
}

function viewBuild(card: Scorecard, cards: Scorecard[]): Content {
  const { scenarios, signals, fields, skipped } = card;
  const line = (name: string, score: Score) => `${name}: ${rightOf(score)} right\n${describeWrong(score)}`.trim();
  const readInFull = signals.map((signal) => signal.field && line(`${signal.name} (${signal.field})`, signal));
  return [
    { heading: `${labelAmong(card, cards)}: ${plural(scenarios.length, 'scenario')} played` },
    viewPermissions(card),
    scenarios.length > 0 && section('Its signals, read in full', list(readInFull)),
    questions.map((question) =>
      section(
        `Raw fields for "${questionText[question]}", weakest first`,
        list(fields.map((field) => field.question === question && line(field.name, field))),
      ),
    ),
    [...signals, ...fields].some(({ byShell }) => byShell.length > 0) && dim(SHELL_NOTE),
    viewSkipped(skipped),
  ];
}
