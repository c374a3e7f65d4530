import { groupBy, unique } from '../../base/lists.ts';
import { plural } from '../../base/text.ts';
import { type Question, questionText, signalNames } from '../../model/names.ts';
import type { Scorecard } from '../../model/report.ts';
import { ACCURACY_FLOOR, type Score, wrongIn } from '../../model/score.ts';
import { type Block, type Cell, section } from '../formats/document.ts';
import { columnTitle, describeWrong, labelAmong, METHOD, rightOf, SHELL_NOTE } from './words.ts';

export function viewScorecards(cards: Scorecard[]): Block[] {
  return [...viewOverview(cards), ...cards.flatMap((card) => viewBuild(card, cards)), ...viewAdvice(cards)];
}

export function viewOverview(cards: Scorecard[]): Block[] {
  const played = cards.filter(({ scenarios }) => scenarios.length > 0);
  if (played.length === 0) return [];
  return [
    { heading: 'Which signals exist, and how often they are right', level: 1 },
    { text: METHOD },
    {
      head: ['What the output says', ...played.map((card) => columnTitle(card, cards))],
      rows: signalNames.map((name) => [
        `${name}\n${questionText[name]}`,
        ...played.map((card) => summariseSignal(card, name)),
      ]),
    },
    { text: describeLegend(played), tone: 'dim' },
  ];
}

export function describeLegend(cards: Scorecard[]): string {
  const isPartial = cards.some(({ scenarios, comparedOn }) => scenarios.length > comparedOn.length);
  const scope = isPartial
    ? ` The counts are over the ${plural(cards[0]?.comparedOn.length ?? 0, 'scenario')} that every build played.`
    : '';
  return `Missed: it said no, and the truth was yes. False alarm: the reverse. No answer: the output could not tell. No field: the format has no such signal.${scope}`;
}

export const restrict = (score: Score, scenarios: string[]): Score => {
  const within = (names: string[]) => names.filter((name) => scenarios.includes(name));
  const { right, missed, falseAlarm, noAnswer } = score;
  return {
    ...score,
    right: within(right),
    missed: within(missed),
    falseAlarm: within(falseAlarm),
    noAnswer: within(noAnswer),
  };
};

export function summariseSignal({ signals, comparedOn, isRead }: Scorecard, name: Question): Exclude<Cell, string> {
  if (!isRead) return { text: 'not known\nno reader', tone: 'dim' };
  const signal = signals.find((candidate) => candidate.name === name);
  if (!signal?.field) {
    const shown = signal ? restrict(signal, comparedOn).right.length : 0;
    return { text: `no field${shown > 0 ? `\n${shown} seen in a refusal` : ''}`, tone: 'bad' };
  }
  return summariseScore(restrict(signal, comparedOn));
}

export function summariseScore(score: Score): Exclude<Cell, string> {
  const { missed, falseAlarm, noAnswer } = score;
  const lines = [
    `${rightOf(score)} right`,
    missed.length > 0 ? `${missed.length} missed` : [],
    falseAlarm.length > 0 ? plural(falseAlarm.length, 'false alarm') : [],
    noAnswer.length > 0 ? `${noAnswer.length} no answer` : [],
  ];
  return { text: lines.flat().join('\n'), tone: wrongIn(score).length > 0 ? 'warn' : 'good' };
}

function viewBuild(card: Scorecard, cards: Scorecard[]): Block[] {
  const { scenarios, signals, fields, permissions = [] } = card;
  const heading: Block = {
    heading: `${labelAmong(card, cards).join(' ')}: ${plural(scenarios.length, 'scenario')} played`,
  };
  if (scenarios.length === 0) return [heading, ...viewSkipped(card)];
  const line = (name: string, score: Score) => `${name}: ${rightOf(score)} right\n${describeWrong(score)}`.trim();
  const present = signals.filter(({ field }) => field);
  return [
    heading,
    ...section("Added to set a scenario's access", permissions, { list: permissions }),
    ...section('Its signals, read in full', present, {
      list: present.map((signal) => line(`${signal.name} (${signal.field})`, signal)),
    }),
    ...[...groupBy(fields, ({ question }) => question).values()].flatMap((ladder) =>
      section(`Raw fields for "${questionText[ladder[0].question]}", weakest first`, ladder, {
        list: ladder.map((field) => line(field.name, field)),
      }),
    ),
    ...([...signals, ...fields].some(({ byShell }) => byShell.length > 0)
      ? [{ text: SHELL_NOTE, tone: 'dim' as const }]
      : []),
    ...viewSkipped(card),
  ];
}

export function viewSkipped({ skipped }: { skipped: { scenario: string; kind: string; reason: string }[] }): Block[] {
  const groups = [...groupBy(skipped, ({ kind, reason }) => `${kind} ${reason}`).values()];
  const lines = groups.map(
    (group) =>
      `${group[0].kind.replace('-', ' ')}: ${group.map(({ scenario }) => scenario).join(', ')}. ${group[0].reason}`,
  );
  return section('Not scored', lines, { list: lines });
}

export const recommendedField = ({ recommended, fields }: Scorecard, question: Question) =>
  fields.find(
    (field) =>
      field.question === question &&
      recommended.some((entry) => entry.question === question && entry.field === field.name),
  );

/** The signal for a question, where reading the whole output answers it well enough. */
export const goodSignal = ({ signals }: Scorecard, question: Question) =>
  signals.find(({ name, accuracy }) => name === question && (accuracy ?? 0) >= ACCURACY_FLOOR);

export const NOT_TESTED =
  'Not tested: the true answer was the same in every scenario that was played. Play more of them.';

export function viewAdvice(cards: Scorecard[]): Block[] {
  const played = cards.filter(({ scenarios }) => scenarios.length > 0);
  const questions = unique(played.flatMap(({ recommended }) => recommended.map(({ question }) => question)));
  if (questions.length === 0) return [];
  const advise = (card: Scorecard, question: Question): Cell => {
    if (card.untested.includes(question)) return { text: 'not tested', tone: 'dim' };
    const field = recommendedField(card, question);
    if (field) return `${field.name}\n(${rightOf(field)})`;
    const signal = goodSignal(card, question);
    if (signal) return `no one field; inspect gets ${rightOf(signal)}`;
    return card.isRead ? { text: 'no good field', tone: 'bad' } : { text: 'run discover', tone: 'dim' };
  };
  const isTreeNeeded = played.every((card) => {
    const field = recommendedField(card, 'survived');
    return !card.untested.includes('survived') && (!field || wrongIn(field).length > 0);
  });
  const lead =
    isTreeNeeded && played.every(({ isRead }) => isRead)
      ? 'No field is always right about whether work happened, so check the tree'
      : 'To be sure that work happened, check the tree';
  return [
    { heading: 'What a pipeline should check' },
    {
      head: ['To learn', ...played.map((card) => columnTitle(card, cards))],
      rows: questions.map((question) => [questionText[question], ...played.map((card) => advise(card, question))]),
    },
    ...(played.some(({ untested }) => questions.some((question) => untested.includes(question)))
      ? [{ text: NOT_TESTED, tone: 'dim' as const }]
      : []),
    { text: `Each is the strongest raw field, if its balanced accuracy is ${ACCURACY_FLOOR} or more. ${lead}:` },
    { code: 'agent-envelope gate -- YOUR AGENT COMMAND' },
  ];
}
