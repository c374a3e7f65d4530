import { groupsOf } from '../../../base/lists.ts';
import { shellLine } from '../../../base/shell.ts';
import { type FeatureId, featureIds, features, toSentence } from '../../../model/features/catalogue.ts';
import type { BuildCell, FeatureCell, FeatureChange, ReleaseSpan } from '../../../model/schemas/features.ts';
import type { Content, Span } from '../../formats/document.ts';
import { code, codeCell, facts, section } from '../pieces.ts';
import { levels, TIMING } from './table.ts';

/** A cell of an audit has no releases, and knows of no other format. */
export type AnyCell = FeatureCell & Partial<BuildCell>;

export const SHELL_LINES =
  "Each shell line reads the agent's output from the files stdout and stderr, or its exit code from $status. A line prints its value, or exits 0 for yes.";

export function describeReleases({ first, last, before, after }: ReleaseSpan): string {
  const range = first === last ? first : `${first} to ${last}`;
  if (before && after) return range;
  if (before) return `${range}, the newest that was measured`;
  if (after) return `every measured release up to ${last}`;
  return first === last ? `${first}, the only one that was measured` : `every measured release, ${range}`;
}

const describeWay = ({ format, flags }: BuildCell['betterWith'][number]): string =>
  flags.length > 0 ? shellLine(flags) : `the format ${format}`;

/** A sentence for each level that other flags or formats reach. */
export const describeBetter = (betterWith: BuildCell['betterWith']): string[] =>
  groupsOf(betterWith, ({ support }) => support).map(
    (ways) =>
      `With ${new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(ways.map(describeWay))}, ${ways[0].summary}.`,
  );

/** All that is known of one cell. */
export function viewCell(cell: AnyCell): Content {
  const { support, summary, field, line, sample, note, releases, betterWith = [] } = cell;
  if (support === 'untested') return { text: `Not tested. ${note}`, tone: 'dim' };
  return [
    { text: toSentence(summary), tone: levels[support].tone },
    facts({
      Field: field && codeCell(field),
      Note: cell.dependsOnTiming ? `${TIMING} ${note}` : note,
      Releases: releases && describeReleases(releases),
    }),
    code(line),
    sample && [
      `In the scenario ${sample.scenario}${sample.version ? `, on ${sample.version}` : ''}:`,
      code(sample.text),
    ],
    betterWith.map((other) => [`With ${describeWay(other)}, ${other.summary}. ${other.note}`, code(other.line)]),
  ];
}

/** A section for each feature of one build. */
export const viewCells = (cells: Partial<Record<FeatureId, AnyCell>>, idOf?: (id: FeatureId) => string): Content =>
  featureIds.map((id) => {
    const cell = cells[id];
    return cell && section({ heading: `${features[id].title} (${id})`, level: 3, id: idOf?.(id) }, viewCell(cell));
  });

/** "From 1.2.3 a refused edit looks like an OS error." */
export function describeFeatureChange(
  { old, new: now }: FeatureChange,
  version?: string | null,
  when = 'from',
): string {
  const clause = old.support === 'text' && now.support === 'field' ? `${now.summary} in a typed field` : now.summary;
  return toSentence(version ? `${when} ${version} ${clause}` : clause);
}

export const changeItem = (change: FeatureChange, version?: string | null, when?: 'from' | 'in'): Span => ({
  text: `${change.direction === 'better' ? 'Better' : 'Worse'}: ${describeFeatureChange(change, version, when)}`,
  tone: change.direction === 'better' ? 'good' : 'bad',
});
