import { unique } from '../../core/base/lists.ts';
import { plural } from '../../core/base/text.ts';
import { compareSupport } from '../../core/model/features/cells.ts';
import { listGaps } from '../../core/model/features/gaps.ts';
import { findSeries, lookUpBuild } from '../../core/model/features/lookup.ts';
import { listFeatureChanges } from '../../core/model/features/spans.ts';
import { blocksIn, type Cell, type Content, type Span } from '../../core/render/formats/document.ts';
import { changeItem } from '../../core/render/views/features/cell.ts';
import { viewInterfaces } from '../../core/render/views/features/interfaces.ts';
import {
  concludeRanking,
  headlineIds,
  type Ranked,
  viewLeaders,
  viewRanking,
} from '../../core/render/views/features/ranking.ts';
import { viewFeatureTable, viewLevels } from '../../core/render/views/features/table.ts';
import { code, dim, list, table } from '../../core/render/views/pieces.ts';
import { METHOD } from '../../core/render/views/words.ts';
import { type Agent, agentPage, cellLink, describeRange, gapPage, type Page, releaseBox } from './data.ts';

const TITLE = 'Which coding agent tells you what it did?';

const INTRODUCTION =
  'Headless coding agents exit 0 whether they did the work or were blocked. agent-envelope runs the real program of each agent against a scripted model, and holds its output against what happened on disk. These pages show what a pipeline can learn from that output, release by release. They do not rank how well an agent writes code.';

/** The gaps that the README leads with. Their words and releases come from the data. */
const FINDINGS = [
  'claude.asks-before-editing',
  'claude.stops-shell-write',
  'codex.refused-edit',
  'codex.refusal-not-error.2',
  'claude.exit-on-turn-limit',
];

export function viewHome(unranked: Agent[]): Page {
  const ranked = unranked
    .map((agent) => ({ agent, build: lookUpBuild(agent) }))
    .sort((a, b) => compareSupport(a.build.features, b.build.features));
  const agents = ranked.map(({ agent }) => agent);
  const columns = ranked.map(
    ({ agent, build }): Ranked => ({
      name: agent.title,
      head: { text: agent.title, note: build.agent.version ?? undefined, link: agentPage(agent) },
      features: build.features,
      linkTo: (id) => cellLink(agent, build, id),
    }),
  );
  const blocks: Content = [
    { heading: TITLE, level: 1 },
    INTRODUCTION,
    {
      note: 'Each agent is ranked on its newest measured release, in its default output format.',
      ...concludeRanking(columns),
    },
    releaseBox('claude@2.1.290'),
    { heading: 'Ranking', id: 'ranking' },
    viewRanking(columns, 'page'),
    viewLevels(columns, headlineIds, 'page'),
    viewLeaders(columns),
    { heading: 'What it found', id: 'findings' },
    list(FINDINGS.map((id) => describeFinding(agents, id))),
    { heading: 'Every feature', id: 'features' },
    'Open a cell for the field to read, a line to paste, a real sample and when it misleads.',
    viewFeatureTable(columns, 'page'),
    { heading: 'Interfaces', id: 'interfaces' },
    'An agent may tell more in another output format, in its session file, or over a two-way protocol.',
    table(['Agent', 'Its interfaces'], agents.map(summariseInterfaces)),
    { heading: 'Releases', id: 'releases' },
    table(['Agent', 'Open gaps', 'Releases measured', 'The latest change'], agents.map(summariseReleases)),
    { heading: 'Method', id: 'method' },
    `${METHOD} Live models were not part of our tests.`,
    'The command prints this table with no network, and measures any other release with no key:',
    code('agent-envelope signals\nagent-envelope audit claude@latest'),
    { heading: 'Data', id: 'data' },
    list([
      { text: 'signals.json', link: 'signals.json', note: 'Every cell of every release' },
      { text: 'data.json', link: 'data.json', note: 'Every scorecard and every history' },
    ]),
    {
      chips: unique(agents.flatMap(({ name, history }) => (history ? `${name}.json` : []))).map((text) => ({
        text,
        link: text,
      })),
    },
  ];
  return { title: TITLE, blocks };
}

function describeFinding(agents: Agent[], id: string): Span {
  const agent = agents.find(({ name }) => id.startsWith(`${name}.`));
  const gap = agent && listGaps(agent).find((one) => one.id === id);
  if (!gap) throw new Error(`The first page names the gap ${id}, which is not in the data.`);
  return {
    text: `${agent.title} ${describeRange(gap)}: ${gap.summary}.`,
    note: gap.after ? `Mended in ${gap.after}.` : `Still so in ${gap.last}.`,
    link: gapPage(gap),
  };
}

const summariseInterfaces = (agent: Agent): Cell[] => [
  { text: agent.title, link: `${agentPage(agent)}#interfaces` },
  blocksIn(viewInterfaces(agent))
    .flatMap((block) => ('text' in block ? block.text : []))
    .join(' ') || dim('Only one was measured.'),
];

function summariseReleases(agent: Agent): Cell[] {
  const page = agentPage(agent);
  const { measured = [], features = {} } = findSeries(agent) ?? {};
  const [latest] = listFeatureChanges(features);
  const range = unique([measured[0], measured.at(-1)]).join(' to ');
  return [
    { text: agent.title, link: page },
    { text: String(listGaps(agent).filter(({ after }) => !after).length), link: `${page}#gaps` },
    { text: plural(measured.length, 'release'), note: range, link: `${page}#measured` },
    latest
      ? { ...changeItem(latest, latest.to), link: `${page}#changes` }
      : dim(measured.length > 1 ? 'none among these' : 'no other release to compare'),
  ];
}
