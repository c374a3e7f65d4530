import semver from 'semver';
import type { BuildCell, BuildFeatures, FeatureCell, MeasuredAgent, Series } from '../schemas/features.ts';
import { type FeatureId, mapFeatures } from './catalogue.ts';
import { bareCell, compareSupport, findFeatureChanges, isBetter, untestedCell } from './cells.ts';
import { isWithinSpan, spansBySupport } from './spans.ts';

/** The series for a format, with no flags added. The default format is the first. */
export const findSeries = ({ series }: MeasuredAgent, format = series[0]?.format): Series | undefined =>
  series.find((one) => one.format === format && one.flags.length === 0);

/** What is on record for one release. Without a version, or with "latest", that is the newest measured release. */
export function lookUpBuild(agent: MeasuredAgent, wanted?: string, format?: string): BuildFeatures {
  const series = findSeries(agent, format);
  const measured = series?.measured ?? [];
  const newest = measured.at(-1);
  const version = (wanted === undefined || wanted === 'latest' ? newest : undefined) ?? wanted ?? null;
  const exact = semver.valid(version);
  const older = (exact && measured.findLast((release) => semver.lt(release, exact))) || null;
  const newer = (exact && measured.find((release) => semver.gt(release, exact))) || null;
  const coverage = measured.includes(exact ?? '') ? 'measured' : older && newer ? 'between' : 'outside';
  const known = series && exact && coverage !== 'outside' ? { series, version: exact } : undefined;
  const cells = mapFeatures((id) =>
    known ? describeCell(agent, known.series, id, known.version) : withNoReleases(untestedCell(NOT_ON_RECORD)),
  );
  const changesTo = (to: string) =>
    findFeatureChanges(
      cells,
      mapFeatures((id) => cellAt(series, id, to)),
    );
  const named = format ?? series?.format ?? '';
  const suffix = named === agent.series[0]?.format ? '' : `:${named}`;
  return {
    agent: { name: agent.name, title: agent.title, version, format: named },
    coverage,
    nearest: { older, newer },
    features: cells,
    upgrade: known && newest && newer ? { to: newest, changes: changesTo(newest) } : null,
    auditCommand: `agent-envelope audit ${agent.name}${version ? `@${version}` : ''}${suffix}`,
  };
}

/** The newest measured release of each agent in its default format, best first. */
export const rankAgents = (agents: MeasuredAgent[]): BuildFeatures[] =>
  agents.map((agent) => lookUpBuild(agent)).sort((a, b) => compareSupport(a.features, b.features));

const NOT_ON_RECORD = 'This release is outside the record.';

const withNoReleases = (cell: FeatureCell): BuildCell => ({ ...cell, releases: null, betterWith: [] });

function describeCell(agent: MeasuredAgent, series: Series, id: FeatureId, version: string): BuildCell {
  const cell = cellAt(series, id, version);
  const span = spansBySupport(series.features[id]).find((one) => isWithinSpan(version, one));
  const others = agent.series.map((other) => ({
    ...cellAt(other, id, version),
    format: other.format,
    flags: other.flags,
  }));
  return {
    ...cell,
    releases: span ? { first: span.first, last: span.last, before: span.before, after: span.after } : null,
    // A flag is the smaller change, so it comes before another format.
    betterWith: others
      .filter(({ support }) => isBetter(support, cell.support))
      .sort((a, b) => b.flags.length - a.flags.length),
  };
}

/** A release that lies between two different cells gets neither, since the change may have come on either side of it. */
function cellAt(series: Series | undefined, id: FeatureId, version: string): FeatureCell {
  const spans = series?.features[id] ?? [];
  const holding = spans.find((span) => isWithinSpan(version, span));
  if (holding) return bareCell(holding);
  // A feature that was tested in no release gives the same reason for every release.
  if (spans[0] && spans.every(({ support }) => support === 'untested')) return bareCell(spans[0]);
  const older = spans.findLast(({ last }) => semver.lt(last, version));
  const newer = spans.find(({ first }) => semver.gt(first, version));
  if (!older || !newer) {
    const nearest = older ? `after ${older.last}` : `before ${newer?.first}`;
    return untestedCell(older || newer ? `No release ${nearest} was tested for it.` : 'No release was tested for it.');
  }
  const between = `between ${older.last} and ${newer.first}, and this release was not measured.`;
  if (older.support !== newer.support) return untestedCell(`It changed ${between}`);
  return { ...untestedCell(`The field to read changed ${between}`), support: newer.support, summary: newer.summary };
}
