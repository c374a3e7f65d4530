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
  field: { word: 'yes', tone: 'good', meaning: 'a typed field or the exit code tells, or the agent behaves so' },
  text: { word: 'text', tone: 'warn', meaning: 'only the wording of a message does' },
  no: { word: 'no', tone: 'bad', meaning: 'nothing does' },
  untested: { word: '-', tone: 'dim', meaning: 'not tested, or the agent has no such thing' },
};

/** One build in a table of features. */
export interface BuildColumn {
  head: Cell;
  features: FeatureCells;
  /** Where a cell leads, on a page. */
  linkTo?(id: FeatureId): string | undefined;
}

/** The cell of a refusal feature has a second mark if its field is wrong in scenarios that do not decide the feature. */
const isUnsure = (id: FeatureId, cell: FeatureCell | undefined) =>
  features[id].group === 'refused' && cell?.support === 'field' && cell.wrongIn.length > 0;

export function levelCell(cells: FeatureCells, id: FeatureId, link?: string): Span {
  const cell = cells[id];
  const { word, tone } = levels[cell?.support ?? 'untested'];
  return { text: `${word}${cell?.dependsOnTiming ? '*' : ''}${isUnsure(id, cell) ? '†' : ''}`, tone, link };
}

/** The features that were tested on at least one of the builds. */
export const testedIn = (columns: Pick<BuildColumn, 'features'>[]): FeatureId[] =>
  featureIds.filter((id) => columns.some((column) => !featuresWith(column.features, 'untested').includes(id)));

/** Features against builds, with a legend. */
export function viewFeatureTable(columns: BuildColumn[], medium: Medium): Content {
  const tested = testedIn(columns);
  const others = featureIds
    .filter((id) => !tested.includes(id) && !features[id].needsClient)
    .map((id) => `"${features[id].title}"`);
  const untested =
    medium === 'brief' && others.length > MOST_NAMED
      ? `${others.length} features, which --verbose names`
      : others.join(', ');
  const rows = tested.map((id) => [
    features[id].title,
    ...columns.map((column) => levelCell(column.features, id, column.linkTo?.(id))),
  ]);
  return [
    rows.length > 0 && [
      { head: ['Feature', ...columns.map(({ head }) => head)], rows, isMatrix: true },
      viewLevels(columns, tested, medium),
      tested.some((id) => features[id].needsClient) && dim(TWO_WAY),
    ],
    columns.length > 0 && others.length > 0 && dim(`Not tested: ${untested}.`),
  ];
}

const MOST_NAMED = 5;

const TWO_WAY = 'Over a two-way interface, the answer that ends the turn stands for the exit code.';

export const TIMING = 'It depends on timing, so another run may print something else.';

const UNSURE = 'The field misses some other refusals, or also marks errors.';

/** The legend, for the levels and marks that these builds have in these features. */
export function viewLevels(columns: Pick<BuildColumn, 'features'>[], ids: FeatureId[], medium: Medium): Content {
  const cells = columns.flatMap((column) => ids.map((id) => ({ id, cell: column.features[id] })));
  const used = supportLevels.filter((level) => medium === 'page' || cells.some(({ cell }) => cell?.support === level));
  const marks = [
    cells.some(({ cell }) => cell?.dependsOnTiming) ? `* ${TIMING}` : [],
    cells.some(({ id, cell }) => isUnsure(id, cell)) ? `† ${UNSURE}` : [],
  ].flat();
  const entries = used.map((level) => levels[level]);
  if (medium !== 'page')
    return dim([...entries.map(({ word, meaning }) => `${word}: ${meaning}.`), ...marks].join(' '));
  return [{ chips: entries.map(({ word, tone, meaning }) => ({ text: word, tone, note: meaning })) }, marks.map(dim)];
}
