import semver from 'semver';
import type { CellSpan, FeatureCell, FeatureChange, FeatureSpans, ReleaseSpan } from '../schemas/features.ts';
import { featureIds } from './catalogue.ts';
import { findFeatureChanges } from './cells.ts';

export const isWithinSpan = (version: string, { first, last }: ReleaseSpan): boolean =>
  semver.valid(version) !== null && semver.gte(version, first) && semver.lte(version, last);

/** "0.50.0 or earlier", where no older release was measured. */
export const describeSince = ({ first, before }: ReleaseSpan): string => (before ? first : `${first} or earlier`);

export const spanOfRelease = (version: string, cell: FeatureCell): CellSpan => ({
  ...cell,
  first: version,
  last: version,
  before: null,
  after: null,
});

export const readsAlike = (a: FeatureCell, b: FeatureCell): boolean => a.support === b.support && a.line === b.line;
const hasSameSupport = (a: FeatureCell, b: FeatureCell) => a.support === b.support;

/** Joins neighbours that are alike, and tells each span which releases lie beside it. The newer cell is the one kept. */
export function joinSpans(spans: CellSpan[], isAlike = readsAlike): CellSpan[] {
  const joined: CellSpan[] = [];
  for (const span of spans) {
    const previous = joined.at(-1);
    if (previous && isAlike(previous, span)) joined[joined.length - 1] = { ...span, first: previous.first };
    else joined.push(span);
  }
  return joined.map((span, index) => ({
    ...span,
    before: joined[index - 1]?.last ?? null,
    after: joined[index + 1]?.first ?? null,
  }));
}

/**
 * One span for each row of releases with the same support, whichever field gave that support. The oldest releases are
 * left out if they are untested, since they do not show when a gap began.
 */
export function spansBySupport(spans: CellSpan[] = []): CellSpan[] {
  const firstTested = spans.findIndex(({ support }) => support !== 'untested');
  return joinSpans(spans.slice(Math.max(firstTested, 0)), hasSameSupport);
}

export type ReleaseFeatureChange = FeatureChange & { from: string; to: string };

/** Each change of support from one measured release to the next, newest first. */
export const listFeatureChanges = (features: FeatureSpans): ReleaseFeatureChange[] =>
  featureIds
    .flatMap((id) =>
      (features[id] ?? []).flatMap((span, index, all) =>
        findFeatureChanges({ [id]: all[index - 1] }, { [id]: span }).map((change) => ({
          ...change,
          from: span.before ?? '',
          to: span.first,
        })),
      ),
    )
    .sort((a, b) => semver.compare(b.to, a.to) || Number(b.direction === 'worse') - Number(a.direction === 'worse'));
