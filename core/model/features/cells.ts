import type { FeatureCell, FeatureCells, FeatureChange } from '../schemas/features.ts';
import { featureIds, type Support, supportLevels } from './catalogue.ts';

export const untestedCell = (note: string): FeatureCell => ({
  support: 'untested',
  summary: 'it was not tested',
  field: null,
  line: null,
  sample: null,
  note,
  wrongIn: [],
  dependsOnTiming: false,
});

/** The cell alone, without the releases or anything else that was added to it. */
export function bareCell(cell: FeatureCell): FeatureCell {
  const { support, summary, field, line, sample, note, wrongIn, dependsOnTiming } = cell;
  return { support, summary, field, line, sample, note, wrongIn, dependsOnTiming };
}

export const isBetter = (support: Support, than: Support): boolean =>
  than !== 'untested' && supportLevels.indexOf(support) < supportLevels.indexOf(than);

/** The features whose support differs, the worse ones first. A cell that is untested on either side proves no change. */
export function findFeatureChanges(old: FeatureCells, now: FeatureCells): FeatureChange[] {
  const changes = featureIds.flatMap((feature): FeatureChange[] => {
    const [before, after] = [old[feature], now[feature]];
    if (!before || !after) return [];
    const cells = { old: bareCell(before), new: bareCell(after) };
    if (isBetter(after.support, before.support)) return [{ feature, direction: 'better', ...cells }];
    return isBetter(before.support, after.support) ? [{ feature, direction: 'worse', ...cells }] : [];
  });
  return changes.sort((a, b) => Number(b.direction === 'worse') - Number(a.direction === 'worse'));
}

export const featuresWith = (cells: FeatureCells, support: Support) =>
  featureIds.filter((id) => (cells[id]?.support ?? 'untested') === support);

/** For sorting, best first: by the features that a field decides, and then by those that wording does. */
export const compareSupport = (a: FeatureCells, b: FeatureCells): number =>
  featuresWith(b, 'field').length - featuresWith(a, 'field').length ||
  featuresWith(b, 'text').length - featuresWith(a, 'text').length;
