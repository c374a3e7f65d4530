import { plural } from '../../core/base/text.ts';
import { featureIds, features, toSentence } from '../../core/model/features/catalogue.ts';
import { type FeatureGap, listGaps } from '../../core/model/features/gaps.ts';
import { findSeries, lookUpBuild } from '../../core/model/features/lookup.ts';
import { listFeatureChanges } from '../../core/model/features/spans.ts';
import type { BuildFeatures } from '../../core/model/schemas/features.ts';
import type { Cell, Content } from '../../core/render/formats/document.ts';
import { toMarkdown } from '../../core/render/formats/markdown.ts';
import { viewScript } from '../../core/render/views/audit/gaps.ts';
import { changeItem, describeBetter, SHELL_LINES, viewCell } from '../../core/render/views/features/cell.ts';
import { viewGapFacts } from '../../core/render/views/features/gap.ts';
import { viewInterfaces } from '../../core/render/views/features/interfaces.ts';
import { nameBuild } from '../../core/render/views/features/release.ts';
import { viewFeatureTable } from '../../core/render/views/features/table.ts';
import { code, dim, list, section, table } from '../../core/render/views/pieces.ts';
import { type Agent, cellId, cellLink, describeRange, formatsOf, gapPage, type Page, releaseBox } from './data.ts';

export function viewAgent(agent: Agent): Page {
  const { title, name, report, history } = agent;
  const newest = lookUpBuild(agent);
  const measured = findSeries(agent)?.measured ?? [];
  const open = listGaps(agent).filter(({ after }) => !after);
  const closed = listGaps(agent).filter(({ after }) => after);
  const [card] = report.scorecards;
  const builds = formatsOf(agent).map((format) => lookUpBuild(agent, undefined, format));
  const changes = listChanges(agent);
  const blocks: Content = [
    { heading: title, level: 1 },
    {
      answer: `${nameBuild(newest)} has ${plural(open.length, 'open gap')} in its default format, ${newest.agent.format}.`,
      tone: open.length > 0 ? 'warn' : 'good',
      note: 'A gap is something that a pipeline needs, and that the agent does not tell or do.',
    },
    releaseBox(`${name}@${measured[0]}`),
    section(
      { heading: 'Gaps', id: 'gaps' },
      table(
        ['Open gap', 'Releases', 'A way around it'],
        open.map((gap) => describeOpenGap(gap, newest)),
      ),
      table(
        ['Closed gap', 'Releases', 'Mended in'],
        closed.map((gap) => describeClosedGap(gap, open)),
      ),
    ),
    { heading: 'Changes', id: 'changes' },
    table(['Release', 'What changed'], changes) ||
      (measured.length > 1
        ? 'No feature differs among the releases that were measured.'
        : 'Only one release was measured.'),
    { heading: 'Features, by interface', id: 'interfaces' },
    viewInterfaces(agent),
    viewFormats(agent, builds),
    section(
      { heading: 'A check for your pipeline', id: 'check' },
      card?.script && { part: { text: 'check.sh', note: 'and where it still fails' }, blocks: viewScript(card) },
    ),
    { heading: 'Releases measured', id: 'measured' },
    `${plural(measured.length, 'release')}: ${measured.join(', ')}.`,
    dim('Not every scenario was played on each. A change that was undone between two of them is not seen.'),
    list([history && { text: `${name}.json`, link: `${name}.json`, note: 'The whole history, with its evidence' }]),
    builds.map(viewPanels),
  ];
  return { title, blocks };
}

const gapCell = (gap: FeatureGap): Cell => ({ text: toSentence(gap.summary), link: gapPage(gap) });

function describeOpenGap(gap: FeatureGap, newest: BuildFeatures): Cell[] {
  const ways = describeBetter(newest.features[gap.feature].betterWith);
  return [gapCell(gap), { text: describeRange(gap), tone: 'bad' }, ways.join(' ') || dim('none measured')];
}

function describeClosedGap(gap: FeatureGap, open: FeatureGap[]): Cell[] {
  const again = open.find(({ feature }) => feature === gap.feature);
  return [gapCell(gap), describeRange(gap), { text: gap.after ?? '', note: again && `open again from ${again.first}` }];
}

/** Each change leads to the gap that it opened or closed. */
function listChanges(agent: Agent): Cell[][] {
  const gaps = listGaps(agent);
  return listFeatureChanges(findSeries(agent)?.features ?? {}).map((change) => {
    const { feature, from, to } = change;
    const date = agent.history?.releases.find(({ version }) => version === to)?.date;
    const gap = gaps.find((one) => one.feature === feature && (one.first === to || one.after === to));
    return [
      { text: to, note: [date, `measured before it: ${from}`].filter(Boolean).join(', ') },
      { ...changeItem(change), link: gap && gapPage(gap) },
    ];
  });
}

const formatNotes: Record<string, string> = {
  session: 'the file that it keeps',
  acp: 'Agent Client Protocol',
  'app-server': 'its own JSON-RPC server',
};

const viewFormats = (agent: Agent, builds: BuildFeatures[]): Content =>
  viewFeatureTable(
    builds.map((build, index) => ({
      head: { text: build.agent.format, note: index === 0 ? 'the default' : formatNotes[build.agent.format] },
      features: build.features,
      linkTo: (id) => cellLink(agent, build, id),
    })),
    'page',
  );

const viewPanels = (build: BuildFeatures): Content =>
  featureIds.map((id) => {
    const cell = build.features[id];
    const { support, summary, sample, releases, line } = cell;
    const name = `${nameBuild(build)}, ${build.agent.format}`;
    const measure = code([build.auditCommand, ...features[id].scenarios].join(' --scenario '));
    const report: Content = [
      { heading: `${name}: ${summary}`, level: 1 },
      viewGapFacts(id, cell, releases ?? undefined),
      sample && [`In the scenario ${sample.scenario}:`, code(sample.text)],
      'This plays the scenarios against a scripted model, with no key:',
      measure,
    ];
    return {
      panel: `${features[id].title}: ${name}`,
      id: cellId(build, id),
      blocks: [
        viewCell(cell),
        line && dim(SHELL_LINES),
        support === 'no' && section('A report to paste', code(toMarkdown(report).trimEnd())),
        (support === 'field' || support === 'text') && ['To measure it yourself, with no key:', measure],
      ],
    };
  });
