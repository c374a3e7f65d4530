import { type Question, questions, questionText } from '../../../model/names.ts';
import type { Scorecard } from '../../../model/report.ts';
import { ACCURACY_FLOOR, type Grade, type Score, wrongIn } from '../../../model/score.ts';
import { restrict, summariseScore, summariseSignal } from '../../views/scorecard.ts';
import { labelAmong } from '../../views/words.ts';
import { plain } from '../plain.ts';
import { Scroller } from './blocks.tsx';

/** One signal or raw field of one build. */
export interface Entry {
  id: string;
  card: Scorecard;
  question: Question;
  /** The raw field's name and shell line; none for a signal. */
  field?: { name: string; shell: string };
  score: Score;
  lines: string[];
  level: keyof typeof levels;
  /** The same agent's build in the column before, where the two differ. */
  changedSince?: string;
}

export const levels = {
  good: { mark: '✓', meaning: 'never wrong' },
  warn: { mark: '◐', meaning: 'sometimes wrong' },
  bad: { mark: '✕', meaning: 'too often wrong to use' },
  none: { mark: '–', meaning: 'no field' },
};

export const gradeWords: Record<Grade, string> = {
  right: 'right',
  missed: 'missed',
  falseAlarm: 'false alarm',
  noAnswer: 'no answer',
};

export function listEntries(cards: Scorecard[], racy: Set<string>): Entry[] {
  const levelOf = (score: Score) =>
    wrongIn(score).length === 0 ? 'good' : (score.accuracy ?? 0) >= ACCURACY_FLOOR ? 'warn' : 'bad';
  const entries = cards.flatMap((card, column) => [
    ...card.signals.map(
      (score): Entry => ({
        id: `b${column}-${score.name}`,
        card,
        question: score.name,
        score,
        lines: summariseSignal(card, score.name).text.split('\n'),
        level: score.field ? levelOf(score) : 'none',
      }),
    ),
    ...card.fields.map(
      (score, index): Entry => ({
        id: `b${column}-f${index}`,
        card,
        question: score.question,
        field: score,
        score,
        lines: summariseScore(restrict(score, card.comparedOn)).text.split('\n'),
        level: levelOf(score),
      }),
    ),
  ]);
  return entries.map((entry) => {
    const { card } = entry;
    const earlier = cards[cards.indexOf(card) - 1];
    const isSameLine = earlier?.agent?.name === card.agent?.name && earlier?.agent?.format === card.agent?.format;
    const twin = isSameLine && entries.find((other) => other.card === earlier && rowOf(other) === rowOf(entry));
    const rightIn = ({ score }: Entry) =>
      score.right.filter((name) => card.comparedOn.includes(name) && !racy.has(name)).join();
    return twin && rightIn(twin) !== rightIn(entry)
      ? { ...entry, changedSince: earlier?.agent?.version ?? 'the build before' }
      : entry;
  });
}

const rowOf = ({ question, field }: Entry) => `${question} ${field?.name ?? ''}`;

export function Matrix({ label, cards, entries }: { label: string; cards: Scorecard[]; entries: Entry[] }) {
  const rows = [...new Map(entries.map((entry) => [rowOf(entry), entry])).values()].sort(
    (a, b) => questions.indexOf(a.question) - questions.indexOf(b.question),
  );
  return (
    <Scroller label={label}>
      <table class="matrix">
        <thead>
          <tr>
            <td />
            {cards.map((card) => (
              <th scope="col">
                {plain(card.title)} {plain(card.agent?.version ?? '')}
                <small>{plain([card.agent?.format, ...labelAmong(card, cards).slice(1)].join(' '))}</small>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>
              <th scope="row">
                {plain(row.field?.name ?? row.question)}
                <small>{questionText[row.question]}</small>
              </th>
              {cards.map((card) => (
                <Cell entry={entries.find((entry) => entry.card === card && rowOf(entry) === rowOf(row))} />
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}

function Cell({ entry }: { entry: Entry | undefined }) {
  if (!entry) return <td class="none" />;
  const { id, level, lines, changedSince } = entry;
  return (
    <td class={level}>
      <button type="button" commandfor={id} command="show-modal">
        <b>
          <span role="img" aria-label={levels[level].meaning}>
            {levels[level].mark}
          </span>{' '}
          {lines[0]}
        </b>
        <small>{lines.slice(1).join(', ')}</small>
        {changedSince && <em>▲ changed since {plain(changedSince)}</em>}
      </button>
    </td>
  );
}
