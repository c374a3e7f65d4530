import { groupsOf, unique } from '../../../base/lists.ts';
import { plural } from '../../../base/text.ts';
import { questionText, signalNames } from '../../../model/names.ts';
import type { Discovery } from '../../../model/schemas/discovery.ts';
import type { Scorecard } from '../../../model/schemas/report.ts';
import type { Content, Medium, Span, Table } from '../../formats/document.ts';
import { dim, list, section } from '../pieces.ts';
import { METHOD } from '../words.ts';
import { buildCell, type Graded, gradedCell, shellScenarios, signalsOf } from './cells.ts';

/** The method, the table of builds against signals, and how to read it. */
export const viewOverview = (cards: Scorecard[], medium: Medium): Content =>
  cards.length > 0 && [medium !== 'brief' && METHOD, viewMatrix(cards, medium), viewLegend(cards, medium)];

/** Builds against signals. */
export const viewMatrix = (
  cards: Scorecard[],
  medium: Medium,
  cellOf = (graded: Graded): Span => gradedCell(graded, cards, medium),
): Table => ({
  head: ['Agent', ...signalNames.map((text) => (medium === 'brief' ? text : { text, note: questionText[text] }))],
  rows: cards.map((card) => [buildCell(card, cards, medium), ...signalsOf(card).map(cellOf)]),
  isMatrix: true,
});

export function viewLegend(cards: Scorecard[], medium: Medium): Content {
  const isPartial = cards.some(({ scenarios, comparedOn }) => scenarios.length > comparedOn.length);
  const shell = unique(signalNames.flatMap((name) => shellScenarios(cards, name))).filter((name) =>
    cards.some(({ comparedOn }) => comparedOn.includes(name)),
  );
  const sentences =
    medium === 'brief'
      ? [
          `Right answers in the scripted scenarios${isPartial ? ' that every build played' : ''}.`,
          cards.some(({ isRead, signals }) => isRead && signals.some(({ field }) => !field)) && 'none: no such field.',
          cards.some(({ isRead }) => !isRead) && '?: not known, with no reader.',
          shell.length > 0 &&
            `Writes through the shell mislead these fields, and are set apart (${plural(shell.length, 'scenario')}).`,
        ]
      : [
          'Missed: it said no, and the truth was yes. False alarm: the reverse. No answer: the output could not tell. No field: the format has no such signal.',
          shell.length > 0 &&
            `Shell writes: typed fields do not describe what a shell command writes, so these scenarios are counted apart: ${shell.join(', ')}.`,
          isPartial && 'The counts are over the scenarios that every build played.',
        ];
  return dim(sentences.filter(Boolean).join(' '));
}

export function viewSkipped(skipped: Discovery['skipped'], heading = 'Not scored'): Content {
  const groups = groupsOf(skipped, ({ kind, reason }) => `${kind} ${reason}`);
  const lines = groups.map(
    (group) =>
      `${group[0].kind.replace('-', ' ')}: ${group.map(({ scenario }) => scenario).join(', ')}. ${group[0].reason}`,
  );
  return section(heading, list(lines));
}
