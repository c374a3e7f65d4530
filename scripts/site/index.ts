// Builds the site from the fixtures, into the folder that is named or else into `site`.

import { rm } from 'node:fs/promises';
import { parseArgs } from 'node:util';
import { writeFiles } from '../../core/base/files.ts';
import { type FeatureGap, listGaps } from '../../core/model/features/gaps.ts';
import { isWithinSpan } from '../../core/model/features/spans.ts';
import { runsOf } from '../../core/model/schemas/runs.ts';
import { renderPresentation } from '../../core/render/render.ts';
import { scenarioOf } from '../../core/render/views/features/gap.ts';
import { loadScenarios } from '../../core/scripted/load.ts';
import { readRecord } from '../../core/store/read-record.ts';
import { reproduce } from '../../core/workflows/repro/repro.ts';
import { builtInAdapters } from '../../index.ts';
import { readSaved } from '../history/saved.ts';
import { measureAgents, toDataFile } from '../signals-data.ts';
import { viewAgent } from './agent.ts';
import { type Agent, agentPage, gapPage, type Page } from './data.ts';
import { type Proof, scriptPath, viewGap } from './gap.ts';
import { viewHome } from './home.ts';
import { viewReleasePage } from './release-page.ts';

const [folder] = parseArgs({ allowPositionals: true }).positionals;
const measured = await measureAgents();
const agents = measured.map(({ agent, report }): Agent => ({ ...agent, report, history: readSaved(agent.name) }));

async function findProof({ report: { scorecards, runs } }: Agent, gap: FeatureGap): Promise<Proof | undefined> {
  const scenario = loadScenarios([]).find(({ name }) => name === scenarioOf(gap));
  const run = scorecards[0] && runsOf(scorecards[0], runs).find((one) => one.scenario === scenario?.name);
  if (!scenario || !run || !isWithinSpan(run.agent?.version ?? '', gap)) return undefined;
  return { run, script: (await reproduce(readRecord(run.source), scenario, builtInAdapters))?.['repro.mjs'] };
}

const files: Record<string, string> = {
  'signals.json': toDataFile(measured.map(({ agent }) => agent)),
  'data.json': JSON.stringify({
    schemaVersion: 1,
    scorecards: agents.flatMap(({ report }) => report.scorecards),
    histories: agents.flatMap(({ history }) => history ?? []),
  }),
};
const pages: Record<string, Page> = {
  'index.html': viewHome(agents),
  'release.html': await viewReleasePage(measured.map(({ agent }) => agent)),
};
for (const agent of agents) {
  pages[agentPage(agent)] = viewAgent(agent);
  if (agent.history) files[`${agent.name}.json`] = JSON.stringify(agent.history);
  for (const gap of listGaps(agent)) {
    const proof = await findProof(agent, gap);
    if (proof?.script) files[scriptPath(gap)] = proof.script;
    pages[gapPage(gap)] = viewGap(agent, gap, proof);
  }
}

const date = agents
  .flatMap(({ report }) => report.runs.flatMap(({ startedAt }) => startedAt ?? []))
  .sort()
  .at(-1);
for (const [path, { title, blocks, script, links = [] }] of Object.entries(pages)) {
  const top = [
    { text: 'All agents', link: 'index.html' },
    ...links,
    { text: 'Look up a release', link: 'release.html' },
  ];
  files[path] = renderPresentation(
    { title, date, script, links: top, data: null, blocks: () => blocks, cases: () => [] },
    'html',
  );
}
if (!folder) await rm('site', { recursive: true, force: true });
await writeFiles(folder ?? 'site', files);
console.error(`Wrote ${Object.keys(pages).length} pages. Open ${folder ?? 'site'}/index.html.`);
