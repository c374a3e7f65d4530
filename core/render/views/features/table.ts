import {
  type FeatureId,
  featureIds,
  features,
  type Support,
  supportLevels,
} from '../../../model/features/catalogue.ts';
import { featuresWith } from '../../../model/features/cells.ts';
import type { FeatureCell, FeatureCells } from '../../../model/schemas/features.ts';
import type { Cell, Content, Medium, Span, Tone } from '../../formats/document.ts';
import { dim } from '../pieces.ts';

export const levels: Record<Support, { word: string; tone: Tone; meaning: string }> = {
  field: { word: 'yes', tone: 'good', meaning: 'a typed field or the exit code decides it, or the agent behaves so' },
  text: { word: 'text', tone: 'warn', meaning: 'only the wording of a message does' },
  no: { word: 'no', tone: 'bad', meaning: 'nothing does' },
  untested: { word: '-', tone: 'dim', meaning: 'not tested, or the agent has no such thing' },
};

/** One build in a table of features. */
export interface Column {
  head: Cell;
  features: FeatureCells;
  /** Where a cell leads, on a page. */
  linkTo?(id: FeatureId): string | undefined;
}

export function levelCell(cell: FeatureCell | undefined, link?: string): Span {
  const { word, tone } = levels[cell?.support ?? 'untested'];
  return { text: cell?.dependsOnTiming ? `${word}*` : word, tone, link };
}

/** The features that were tested on at least one of the builds. */
export const testedIn = (columns: Pick<Column, 'features'>[]): FeatureId[] =>
  featureIds.filter((id) => columns.some((column) => !featuresWith(column.features, 'untested').includes(id)));

/** Features against builds, with a legend. */
export function viewFeatureTable(columns: Column[], medium: Medium): Content {
  const tested = testedIn(columns);
  const others = featureIds.filter((id) => !tested.includes(id));
  const rows = tested.map((id) => [
    medium === 'brief' ? features[id].title : { text: features[id].title, note: medium === 'page' ? id : undefined },
    ...columns.map((column) => levelCell(column.features[id], column.linkTo?.(id))),
  ]);
  const cells = columns.flatMap((column) => tested.flatMap((id) => column.features[id] ?? []));
  return [
    rows.length > 0 && [
      { head: ['Feature', ...columns.map(({ head }) => head)], rows, isMatrix: true },
      viewLevels(cells, medium),
    ],
    others.length > 0 && dim(`Not tested: ${others.join(', ')}.`),
  ];
}

export const TIMING = 'It depends on timing, so another run may print something else.';

/** The legend, for the levels that these cells have. */
export function viewLevels(cells: FeatureCell[], medium: Medium): Content {
  const used = supportLevels.filter((level) => medium === 'page' || cells.some(({ support }) => support === level));
  const timing = cells.some(({ dependsOnTiming }) => dependsOnTiming) ? [`* ${TIMING}`] : [];
  const entries = used.map((level) => levels[level]);
  if (medium !== 'page')
    return dim([...entries.map(({ word, meaning }) => `${word}: ${meaning}.`), ...timing].join(' '));
  return [{ chips: entries.map(({ word, tone, meaning }) => ({ text: word, tone, note: meaning })) }, timing.map(dim)];
}
