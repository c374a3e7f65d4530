import { listWrongAnswers, type WrongAnswer } from '../../core/model/grading/wrong-answers.ts';
import type { History } from '../../core/model/schemas/history.ts';
import type { Scorecard } from '../../core/model/schemas/report.ts';
import { type AuditRun, runsOf } from '../../core/model/schemas/runs.ts';
import type { Content, Span } from '../../core/render/formats/document.ts';

/** All that the fixtures hold on one agent. */
export interface Agent {
  name: string;
  title: string;
  /** The verified build in its default format, which is the first of `cards`. */
  card: Scorecard;
  cards: Scorecard[];
  runs: AuditRun[];
  history: History | undefined;
}

export interface Page {
  title: string;
  blocks: Content;
  links?: Span[];
}

export const pageOf = ({ name }: Pick<Agent, 'name'>, scenario?: string): string =>
  `${name}${scenario ? `.${scenario}` : ''}.html`;

/** Every agent has fields that are no use. A gap is a wrong answer of the whole output, or of the best field. */
export const isGap = ({ card }: Agent, { field, question }: WrongAnswer): boolean =>
  field === null || card.recommended.some((best) => best.question === question && best.field === field);

/** The verified build's run of each scenario that shows a gap, or that did so on an earlier release. */
export const gapsOf = (agent: Agent): AuditRun[] =>
  runsOf(agent.card, agent.runs).filter((run) =>
    [...listWrongAnswers(run), ...recordedGaps(agent, run)].some((answer) => isGap(agent, answer)),
  );

export const recordedGaps = ({ history }: Agent, { scenario }: AuditRun) =>
  history?.gaps.filter((gap) => gap.scenario === scenario) ?? [];

/** The gap of a scenario that closed last. One of the whole output comes before one of a field. */
export function findClosedGap(agent: Agent, run: AuditRun) {
  const gaps = recordedGaps(agent, run).filter((gap) => gap.after && isGap(agent, gap));
  return gaps.findLast(({ field }) => field === null) ?? gaps.at(-1);
}
