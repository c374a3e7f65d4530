import { compareSupport, featuresWith } from '../../../model/features/cells.ts';
import { lookUpBuild } from '../../../model/features/lookup.ts';
import type { MeasuredAgent } from '../../../model/schemas/features.ts';
import type { Content } from '../../formats/document.ts';
import { joinWords } from './ranking.ts';

/** Which of an agent's formats tells the most, by the newest measured release of each. */
export function viewInterfaces(agent: MeasuredAgent): Content {
  const counts = agent.series
    .filter(({ flags }) => flags.length === 0)
    .map(({ format }) => ({ format, cells: lookUpBuild(agent, undefined, format).features }))
    .sort((a, b) => compareSupport(a.cells, b.cells))
    .map(({ format, cells }) => ({ format, count: featuresWith(cells, 'field').length }));
  const most = counts[0]?.count;
  const best = counts.filter(({ count }) => count === most).map(({ format }) => format);
  const others = counts.filter(({ count }) => count !== most).map(({ format, count }) => `${format} has ${count}`);
  const lead = `Of its formats, ${joinWords(best)} ${best.length > 1 ? 'tell' : 'tells'} the most, with a yes for ${most} features`;
  return [
    counts.length > 1 && `${lead}${others.length > 0 ? `, where ${joinWords(others)}` : ''}.`,
    Object.values(agent.unavailable ?? {}),
  ];
}
