import { plural } from '../../core/base/text.ts';
import type { Scorecard } from '../../core/model/schemas/report.ts';
import { type Block, blocksIn, type Cell, type Content, spanOf } from '../../core/render/formats/document.ts';
import { viewAdvice, viewAnswer } from '../../core/render/views/audit/advice.ts';
import { viewLegend, viewMatrix } from '../../core/render/views/audit/scorecard.ts';
import { listEvents } from '../../core/render/views/history.ts';
import { METHOD } from '../../core/render/views/words.ts';
import { type Agent, gapsOf, type Page, pageOf } from './data.ts';

const TITLE = 'What headless coding agents report, and when it is wrong';

export function viewHome(agents: Agent[], cards: Scorecard[]): Page {
  const blocks: Content = [
    { heading: TITLE, level: 1 },
    viewAnswer(cards),
    { heading: 'Signals' },
    { text: 'How often the whole output, read in full, gives the true answer. Open a cell for its scenarios.' },
    linkToAgents(viewMatrix(cards, 'page'), cards),
    viewLegend(cards, 'page'),
    blocksIn(viewAdvice(cards, 'page')).map((block) => linkToAgents(block, cards)),
    { heading: 'Releases' },
    { head: ['Agent', 'Gaps', 'Releases searched', 'Changes', 'The latest change'], rows: agents.map(summarise) },
    { heading: 'Data', id: 'data' },
    {
      list: [
        { text: 'data.json', link: 'data.json', note: 'Every scorecard and every history' },
        ...agents.flatMap(({ name, history }) => (history ? { text: `${name}.json`, link: `${name}.json` } : [])),
      ],
    },
    { heading: 'Method' },
    { text: `${METHOD} Live models were not part of these measurements.` },
  ];
  return { title: TITLE, blocks };
}

/** In a table with a row for each build, the links lead to that agent's page, and not to a place on this one. */
function linkToAgents(block: Block, cards: Scorecard[]): Block {
  if (!('rows' in block)) return block;
  const rows = block.rows.map((row, index) => {
    const page = pageOf({ name: cards[index]?.agent?.name ?? '' });
    return row
      .map(spanOf)
      .map((cell, column) => ({ ...cell, link: column === 0 ? page : cell.link && page + cell.link }));
  });
  return { ...block, rows };
}

function summarise(agent: Agent): Cell[] {
  const { title, history } = agent;
  const page = pageOf(agent);
  const lead = [
    { text: title, link: page },
    { text: String(gapsOf(agent).length), link: `${page}#gaps` },
  ];
  if (!history) return [...lead, { text: 'none yet', tone: 'dim' }, '', ''];
  const { releases, changes } = history;
  const latest = listEvents(history).find(({ kind }) => kind === 'changes');
  return [
    ...lead,
    { text: `${releases[0]?.version} to ${releases.at(-1)?.version}`, note: plural(releases.length, 'release') },
    String(changes.length),
    latest
      ? { text: latest.to, note: latest.moved[0], link: `${page}#${latest.id}` }
      : { text: 'none found', tone: 'dim' },
  ];
}
