import { unique } from '../../core/base/lists.ts';
import { findSpan, listWrongAnswers } from '../../core/model/grading/wrong-answers.ts';
import type { Scorecard } from '../../core/model/schemas/report.ts';
import { type AuditRun, runsOf } from '../../core/model/schemas/runs.ts';
import { type Block, blocksIn, type Cell, type Content } from '../../core/render/formats/document.ts';
import { viewAdvice } from '../../core/render/views/audit/advice.ts';
import { viewPanels } from '../../core/render/views/audit/panels.ts';
import { viewMatrix } from '../../core/render/views/audit/scorecard.ts';
import { concludeHistory, viewChanges, viewCoverage, viewTimeline } from '../../core/render/views/history.ts';
import { viewSince, viewUntil } from '../../core/render/views/repro.ts';
import { viewSpans } from '../history/spans.ts';
import { type Agent, findClosedGap, gapsOf, isGap, type Page, pageOf, recordedGaps } from './data.ts';

export function viewAgent(agent: Agent, all: Scorecard[]): Page {
  const { title, cards, runs, history } = agent;
  // The counts are over the scenarios that all agents played, here as on the first page.
  const keepOwnRows = (block: Block): Block =>
    'rows' in block
      ? { ...block, rows: block.rows.filter((_row, index) => all[index]?.agent?.name === agent.name) }
      : block;
  const blocks: Content = [
    { heading: title, level: 1 },
    history && [concludeHistory(history), viewTimeline(history)],
    { heading: 'Signals' },
    blocksIn([viewMatrix(all, 'page'), viewAdvice(all, 'page')]).map(keepOwnRows),
    { heading: 'Gaps', id: 'gaps' },
    { text: 'The scenarios in which the whole output, or the best field, gives a wrong answer or once did.' },
    { head: ['Scenario', 'Wrong about', 'Since', 'Until'], rows: gapsOf(agent).map((run) => summariseGap(agent, run)) },
    history && [viewChanges(history), viewSpans(history), viewCoverage(history)],
    cards.map((card) => viewPanels(card, all, runsOf(card, runs))),
  ];
  return { title, blocks };
}

/** A gap that is open goes by the answer that has been wrong for longest, and one that is closed by the last to go. */
function summariseGap(agent: Agent, run: AuditRun): Cell[] {
  const open = listWrongAnswers(run).filter((answer) => isGap(agent, answer));
  const recorded = recordedGaps(agent, run).filter((gap) => isGap(agent, gap));
  const current = recorded.filter((gap) => open.some((answer) => findSpan([gap], answer, run.agent?.version ?? '')));
  const span = open.length > 0 ? current[0] : findClosedGap(agent, run);
  const questions = unique((open.length > 0 ? open : recorded).map(({ question }) => question));
  return [
    { text: run.scenario, note: run.audit.description, link: pageOf(agent, run.scenario) },
    { text: questions.join(', '), tone: open.length > 0 ? undefined : 'dim' },
    span ? viewSince(span) : { text: 'not searched', tone: 'dim' },
    span ? viewUntil(span) : `still in ${run.agent?.version}`,
  ];
}
