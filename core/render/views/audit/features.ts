import { shellLine } from '../../../base/shell.ts';
import { type FeatureId, featureIds, features } from '../../../model/features/catalogue.ts';
import type { Scorecard } from '../../../model/schemas/report.ts';
import { anchor, type Content, type Medium } from '../../formats/document.ts';
import { SHELL_LINES, viewCell } from '../features/cell.ts';
import { viewRanking } from '../features/ranking.ts';
import { type BuildColumn, viewFeatureTable } from '../features/table.ts';
import { dim } from '../pieces.ts';
import { labelAmong } from '../words.ts';
import { buildCell } from './cells.ts';

// More columns than these do not fit a terminal.
const BUILDS_ACROSS = 4;

const idOfFeature = ({ key }: Scorecard, id: FeatureId) => anchor(key, 'feature', id);

/** The table of features for audited builds. */
export function viewAuditFeatures(cards: Scorecard[], medium: Medium, { hasPanels = true } = {}): Content {
  if (medium === 'brief' && cards.length > BUILDS_ACROSS) {
    const rows = cards.map((card) => ({ head: labelAmong(card, cards), features: card.features }));
    return viewRanking(rows, medium);
  }
  const isTerminal = medium === 'brief' || medium === 'verbose';
  const toColumn = (card: Scorecard): BuildColumn => ({
    head: isTerminal ? stackLabel(card, cards) : buildCell(card, cards, hasPanels ? medium : 'markdown'),
    features: card.features,
    linkTo: (id) => (hasPanels ? `#${idOfFeature(card, id)}` : undefined),
  });
  return viewFeatureTable(cards.map(toColumn), medium);
}

/** A word on each line, except for the flags. */
function stackLabel(card: Scorecard, cards: Scorecard[]) {
  const words = labelAmong({ ...card, flags: [] }, cards).split(' ');
  return [...words, shellLine(card.flags)].filter(Boolean).join('\n');
}

/** A panel for each cell, which leads on to the runs that decided it. */
export const viewFeaturePanels = (card: Scorecard): Content =>
  featureIds.map((id) => {
    const cell = card.features[id];
    const played = features[id].scenarios.filter((name) => card.scenarios.includes(name));
    const chips = played.map((text) => ({ text, link: `#${anchor(card.key, 'run', text)}` }));
    return {
      panel: `${id} in ${card.key}`,
      id: idOfFeature(card, id),
      blocks: [cell && viewCell(cell), cell?.line && dim(SHELL_LINES), chips.length > 0 && ['Decided by:', { chips }]],
    };
  });
