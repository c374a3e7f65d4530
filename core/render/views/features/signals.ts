import { featureIds, toSentence } from '../../../model/features/catalogue.ts';
import type { BuildFeatures, SignalsTable } from '../../../model/schemas/features.ts';
import { anchor, type Content, type Medium, type Presentation, type TestCase } from '../../formats/document.ts';
import { dim } from '../pieces.ts';
import { METHOD } from '../words.ts';
import { SHELL_LINES, viewCell, viewCells } from './cell.ts';
import { concludeRanking, type Ranked, viewLeaders, viewRanking } from './ranking.ts';
import { nameBuild, viewCoverage, viewRelease } from './release.ts';
import { viewFeatureTable } from './table.ts';

const TITLE = "What each agent's output tells you";

export const presentSignals = (table: SignalsTable): Presentation => ({
  title: TITLE,
  data: table,
  blocks: (medium) => [{ heading: TITLE, level: 1 }, viewSignals(table, medium)],
  cases: () => table.builds.flatMap(toCases),
});

const labelOf = ({ agent: { name, version, format } }: BuildFeatures) =>
  [name, version, format].filter(Boolean).join(' ');

const toCases = (build: BuildFeatures): TestCase[] =>
  featureIds.map((name) => {
    const { support, summary, note } = build.features[name];
    const failure = support === 'no' ? toSentence(summary) : undefined;
    return { suite: labelOf(build), name, failure, skipped: support === 'untested', details: note };
  });

function viewSignals({ isOverview, builds }: SignalsTable, medium: Medium): Content {
  const known = builds.filter(({ coverage }) => coverage !== 'outside');
  const [only] = known;
  const columns = known.map((build) => toColumn(build, known, medium));
  const rows = known.map((build, index) => ({
    ...toColumn(build, known, medium),
    head: `${medium === 'brief' || medium === 'verbose' ? build.agent.name : columns[index]?.name} ${build.agent.version}`,
  }));
  const isAlone = known.length === 1 && !isOverview;
  return [
    only && (isAlone ? viewRelease(only) : concludeRanking(columns)),
    builds.filter((build) => !(isAlone && build === only)).map(viewCoverage),
    only && [
      isOverview ? viewRanking(rows, medium) : viewFeatureTable(columns, medium),
      !isAlone && viewLeaders(columns),
      isOverview && medium !== 'brief' && [{ heading: 'Every feature' }, viewFeatureTable(columns, medium)],
      medium === 'brief' ? dim(isOverview ? OVERVIEW_HINT : HINT) : viewDetails(known, isOverview, medium),
    ],
  ];
}

const OVERVIEW_HINT = 'Every feature: agent-envelope signals AGENT... One release: AGENT@VERSION';
const HINT = 'Each field, a line to paste, a sample and when it misleads: --verbose';

function toColumn(build: BuildFeatures, all: BuildFeatures[], medium: Medium): Ranked {
  const { name, title, version, format } = build.agent;
  const same = all.filter(({ agent }) => agent.name === name);
  const differs = (key: 'version' | 'format') => same.some(({ agent }) => agent[key] !== build.agent[key]);
  const details = [version, format].filter(Boolean).join('\n');
  return {
    name: [title, differs('version') && version, differs('format') && format].filter(Boolean).join(' '),
    head: medium === 'brief' || medium === 'verbose' ? `${name}\n${details}` : { text: title, note: details },
    features: build.features,
    linkTo: (id) => `#${anchor(labelOf(build), id)}`,
  };
}

function viewDetails(builds: BuildFeatures[], isOverview: boolean, medium: Medium): Content {
  const method = dim(`${METHOD} Live models were not part of our tests.`);
  if (medium === 'page') return [method, builds.map(viewPanels)];
  // The details of every agent would bury the table.
  if (isOverview) return [dim('For the fields and shell lines, name an agent.'), method];
  return [
    SHELL_LINES,
    builds.map((build) => [{ heading: `${nameBuild(build)}, ${build.agent.format}` }, viewCells(build.features)]),
    method,
  ];
}

const viewPanels = (build: BuildFeatures): Content =>
  featureIds.map((id) => ({
    panel: `${id} in ${labelOf(build)}`,
    id: anchor(labelOf(build), id),
    blocks: [viewCell(build.features[id]), build.features[id].line && dim(SHELL_LINES)],
  }));
