import { wrongIn } from '../../../model/grading/score.ts';
import { type Question, questions, questionText } from '../../../model/names.ts';
import type { Scorecard } from '../../../model/schemas/report.ts';
import { recommendedField } from '../../../model/schemas/runs.ts';
import type { Content, Medium, Span } from '../../formats/document.ts';
import { dim } from '../pieces.ts';
import { rightOf } from '../words.ts';
import { buildCell, fieldsOf, gradedCell, signalsOf, splitScore } from './cells.ts';
import { goodSignal, NOT_TESTED } from './scorecard.ts';

/** The one thing to take from an audit. */
export function viewAnswer(cards: Scorecard[]): Content {
  const isTreeNeeded = cards.every((card) => {
    const field = recommendedField(card, 'survived');
    return card.isRead && !card.untested.includes('survived') && (!field || wrongIn(field).length > 0);
  });
  const lead = isTreeNeeded
    ? 'No field is always right about whether work happened, so'
    : 'To be sure that work happened,';
  return [{ answer: `${lead} check the tree:` }, { code: 'agent-envelope gate -- YOUR AGENT COMMAND' }];
}

export function viewAdvice(cards: Scorecard[], medium: Medium): Content {
  // In a terminal there is room for the two questions that the tree cannot answer.
  const asked: Question[] = medium === 'brief' ? ['refused', 'broke'] : questions.filter((name) => name !== 'prose');
  const advise = (card: Scorecard, question: Question): Span => {
    if (card.untested.includes(question)) return dim('not tested');
    const name = recommendedField(card, question)?.name;
    const field = fieldsOf(card).find((graded) => graded.name === name && graded.question === question);
    const best = field ?? signalsOf(card).find(({ score }) => score === goodSignal(card, question));
    if (!best) return dim(card.isRead ? 'no good field' : 'run discover');
    const text = name ?? 'no one field: use inspect';
    const { link } = gradedCell(best, cards, medium);
    return medium === 'brief' ? { text } : { text, note: `${rightOf(splitScore(best, cards).counted)} right`, link };
  };
  const isUntested = cards.some(({ untested }) => asked.some((question) => untested.includes(question)));
  return [
    { heading: 'What a pipeline should check', id: 'advice' },
    {
      head: ['Agent', ...asked.map((question) => questionText[question])],
      rows: cards.map((card) => [buildCell(card, cards, medium), ...asked.map((question) => advise(card, question))]),
      isMatrix: true,
    },
    isUntested && dim(NOT_TESTED),
  ];
}
