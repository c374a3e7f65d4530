import { readdir } from 'node:fs/promises';
import semver from 'semver';
import { groupsOf, unique } from '../core/base/lists.ts';
import { type FeatureId, features, mapFeatures } from '../core/model/features/catalogue.ts';
import { isWithinSpan, joinSpans, readsAlike, spanOfRelease } from '../core/model/features/spans.ts';
import type { CellSpan, MeasuredAgent, Series, SignalsData } from '../core/model/schemas/features.ts';
import type { Scorecard } from '../core/model/schemas/report.ts';
import { builtInAdapters, type History, inspect, type Report } from '../index.ts';
import { readSaved } from './history/saved.ts';

/** Each agent's features over its releases, from its audits in `fixtures` and its history. `report` is the verified build's. */
export async function measureAgents(): Promise<{ agent: MeasuredAgent; report: Report }[]> {
  const builds = await readdir('fixtures');
  const measured = [];
  for (const { name, title = name, npm, unavailable } of builtInAdapters) {
    const all = await inspect(
      builds.filter((build) => build.startsWith(`${name}@`)).map((build) => `fixtures/${build}`),
    );
    const groups = groupsOf(all.scorecards, ({ agent, flags }) => String([agent?.format, flags]));
    const series = groups.map((cards) => toSeries(cards, readSaved(name)));
    const isVerified = ({ agent }: Pick<Scorecard, 'agent'>) => agent?.version === npm?.verified;
    const report = { ...all, runs: all.runs.filter(isVerified), scorecards: all.scorecards.filter(isVerified) };
    measured.push({ agent: { name, title, unavailable, series }, report });
  }
  return measured;
}

function toSeries(cards: [Scorecard, ...Scorecard[]], saved: History | undefined): Series {
  const [{ agent, flags }] = cards;
  const format = agent?.format ?? '';
  const history = saved?.agent.format === format && String(saved.flags) === String(flags) ? saved : undefined;
  const searched = (history?.releases ?? []).filter(({ measured }) => measured.length > 0);
  const versions = [...searched.map(({ version }) => version), ...cards.map((card) => card.agent?.version ?? '')];
  return {
    format,
    flags,
    measured: unique(versions).sort(semver.compare),
    features: mapFeatures((id) => addAudits(id, history?.features[id] ?? [], cards)),
  };
}

/** A whole audit knows more of when a field misleads than a history does, so its cell stands for the span that it lies in. */
function addAudits(id: FeatureId, searched: CellSpan[], cards: Scorecard[]): CellSpan[] {
  const audited = cards.flatMap(({ agent, features: cells }) =>
    cells[id] && agent?.version ? spanOfRelease(agent.version, cells[id]) : [],
  );
  const isAround = (span: CellSpan, { first }: CellSpan) => isWithinSpan(first, span);
  for (const audit of audited) {
    const other = searched.find((span) => isAround(span, audit) && span.support !== audit.support);
    if (other)
      throw new Error(
        `For ${id} in ${cards[0]?.agent?.name} ${audit.first}, the audit says "${audit.support}" and the history "${other.support}". Run: npm run history -- --again ${cards[0]?.agent?.name}`,
      );
  }
  const outside = audited.filter((audit) => !searched.some((span) => isAround(span, audit)));
  const spans = joinSpans([...searched, ...outside].sort((a, b) => semver.compare(a.first, b.first)));
  return spans.map(({ first, last, before, after, ...cell }) => {
    const span = { ...cell, first, last, before, after };
    const audit = audited.findLast((one) => isAround(span, one) && readsAlike(span, one));
    return { ...(audit ?? cell), first, last, before, after };
  });
}

/** One line for each cell, so that an update reads well as a diff. */
export function toDataFile(agents: MeasuredAgent[]): string {
  const rows = mapFeatures((id) => ({
    group: features[id].group,
    title: features[id].title,
    scenarios: features[id].scenarios,
  }));
  const data: SignalsData = { schemaVersion: 1, features: rows, agents };
  return `${JSON.stringify(data).replace(/(?<=[[,])(?=\{"(?:support|name|format)":)/g, '\n')}\n`;
}
