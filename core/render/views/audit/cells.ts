import { unique } from '../../../base/lists.ts';
import { listSome, plural } from '../../../base/text.ts';
import { ACCURACY_FLOOR, countGraded, type Score, wrongIn } from '../../../model/grading/score.ts';
import type { Question } from '../../../model/names.ts';
import type { Scorecard } from '../../../model/schemas/report.ts';
import { anchor, type Medium, type Span } from '../../formats/document.ts';
import { labelAmong, rightOf } from '../words.ts';

/** One signal or raw field of one build. */
export interface Graded {
  card: Scorecard;
  name: string;
  question: Question;
  score: Score;
  /** A raw field's shell line. */
  shell?: string;
}

export const signalsOf = (card: Scorecard): Graded[] =>
  card.signals.map((score) => ({ card, name: score.name, question: score.name, score }));

export const fieldsOf = (card: Scorecard): Graded[] =>
  card.fields.map((score) => ({ card, name: score.name, question: score.question, score, shell: score.shell }));

export const idOfGraded = ({ card, name, question, shell }: Graded): string =>
  shell === undefined ? anchor(card.key, name) : anchor(card.key, question, name);

export function buildCell(card: Scorecard, cards: Scorecard[], medium: Medium): Span {
  const label = labelAmong(card, cards);
  if (medium !== 'page') return { text: label };
  return { text: card.title, note: label.replace(`${card.agent?.name} `, ''), link: `#${anchor(card.key)}` };
}

export const onlyPlayed = (cards: Scorecard[]): Scorecard[] => cards.filter(({ scenarios }) => scenarios.length > 0);

/** Typed fields do not describe what a shell command writes. A refused command is another matter, and is counted. */
export const shellScenarios = (cards: Scorecard[], question: Question): string[] =>
  question === 'refused'
    ? []
    : unique(cards.flatMap(({ signals }) => signals.find(({ name }) => name === question)?.byShell ?? []));

/** Every figure of a cell and of its panel comes from this split, so that the two agree. */
export function splitScore({ card, question, score }: Graded, cards: Scorecard[]) {
  const shell = shellScenarios(cards, question);
  const within = (keep: (scenario: string) => boolean): Score => ({
    ...score,
    right: score.right.filter(keep),
    missed: score.missed.filter(keep),
    falseAlarm: score.falseAlarm.filter(keep),
    noAnswer: score.noAnswer.filter(keep),
  });
  return {
    counted: within((name) => card.comparedOn.includes(name) && !shell.includes(name)),
    shell: within((name) => card.comparedOn.includes(name) && shell.includes(name)),
    others: within((name) => !card.comparedOn.includes(name)),
  };
}

export const hasField = ({ card, name, shell }: Graded): boolean =>
  shell !== undefined || card.signals.some((signal) => signal.name === name && signal.field !== null);

export function gradedCell(graded: Graded, cards: Scorecard[], medium: Medium): Span {
  const isBrief = medium === 'brief';
  if (!graded.card.isRead && graded.shell === undefined)
    return isBrief ? { text: '?', tone: 'dim' } : { text: 'not known', note: 'no reader', tone: 'dim' };
  const { counted, shell } = splitScore(graded, cards);
  const { right, missed, falseAlarm, noAnswer } = counted;
  const link = `#${idOfGraded(graded)}`;
  if (!hasField(graded)) {
    const note = right.length > 0 && !isBrief ? `${right.length} seen in a refusal` : undefined;
    return { text: isBrief ? 'none' : 'no field', note, tone: 'dim', link };
  }
  const isWeak = (counted.accuracy ?? 0) < ACCURACY_FLOOR;
  const tone = wrongIn(counted).length > 0 ? (isWeak ? 'bad' : 'warn') : right.length > 0 ? 'good' : 'dim';
  if (isBrief) return { text: `${right.length}/${countGraded(counted)}`, tone };
  const notes = [
    missed.length > 0 && `${missed.length} missed`,
    falseAlarm.length > 0 && plural(falseAlarm.length, 'false alarm'),
    noAnswer.length > 0 && `${noAnswer.length} no answer`,
  ];
  const lines = [notes.filter(Boolean).join(', '), countGraded(shell) > 0 && `shell writes: ${rightOf(shell)}`];
  return { text: `${rightOf(counted)} right`, note: lines.filter(Boolean).join('\n'), tone, link };
}

/** What changed since the previous build of the same agent. Scenarios that depend on timing are left out. */
export function describeShift({ card, name, question, score, shell }: Graded, cards: Scorecard[], racy: string[]) {
  const earlier = cards[cards.indexOf(card) - 1];
  if (!earlier || earlier.agent?.name !== card.agent?.name || earlier.agent?.format !== card.agent?.format) return;
  const before = (shell === undefined ? signalsOf : fieldsOf)(earlier).find(
    (other) => other.name === name && other.question === question,
  )?.score;
  if (!before) return;
  const only = (side: Score, other: Score) =>
    side.right.filter(
      (scenario) =>
        !other.right.includes(scenario) &&
        !racy.includes(scenario) &&
        [card, earlier].every(({ scenarios }) => scenarios.includes(scenario)),
    );
  const shifts = Object.entries({ wrong: only(before, score), right: only(score, before) });
  const words = shifts.flatMap(([now, names]) => (names.length > 0 ? `now ${now} in ${listSome(names, 2)}` : []));
  const since = earlier.agent?.version === card.agent?.version ? earlier.key : earlier.agent?.version;
  return words.length > 0 ? `▲ Since ${since}: ${words.join('; ')}` : undefined;
}
