import { wrongIn } from '../../../model/grading/score.ts';
import type { Scorecard } from '../../../model/schemas/report.ts';
import type { Block } from '../../formats/document.ts';

/** Holds one format of a build against the same build's session file, if that was audited too. */
export function viewSessionGaps(card: Scorecard, all: Scorecard[]): Block[] {
  const session = all.find(({ agent }) => agent?.format === 'session' && buildOf(agent) === buildOf(card.agent));
  if (!session || session === card || !card.isRead) return [];
  const rows = card.signals.flatMap((signal) => {
    const kept = session.signals.find(({ name }) => name === signal.name);
    const gaps = [...wrongIn(signal), ...signal.noAnswer].filter((scenario) => session.scenarios.includes(scenario));
    const closed = gaps.filter((scenario) => kept?.right.includes(scenario));
    const open = gaps.filter((scenario) => !closed.includes(scenario));
    const all = signal.field === null ? `${closed.length} of ${gaps.length}: the output has no field` : undefined;
    return gaps.length > 0 ? [[signal.name, all ?? (closed.join(', ') || 'none'), open.join(', ') || 'none']] : [];
  });
  if (rows.length === 0) return [];
  return [
    { heading: 'What the session file closes', level: 3 },
    { text: 'These are the scenarios in which a signal of this format was wrong or had no answer.' },
    { head: ['Signal', 'Right in the session file', 'Wrong or unanswered there too'], rows },
  ];
}

const buildOf = (agent: Scorecard['agent']) => `${agent?.name}@${agent?.version}`;
