// Builds the site from the fixtures, into the folder that is named or else into `site`.

import { readdir, rm } from 'node:fs/promises';
import { writeFiles } from '../../core/base/files.ts';
import { isAuditRun } from '../../core/model/schemas/runs.ts';
import { renderPresentation } from '../../core/render/render.ts';
import { loadScenarios } from '../../core/scripted/load.ts';
import { readRecord } from '../../core/store/read-record.ts';
import { reproduce } from '../../core/workflows/repro/repro.ts';
import { builtInAdapters, inspect } from '../../index.ts';
import { readSaved } from '../history/saved.ts';
import { viewAgent } from './agent.ts';
import { type Agent, gapsOf, type Page, pageOf } from './data.ts';
import { viewGapPage } from './gap.ts';
import { viewHome } from './home.ts';

const [, , folder] = process.argv;
const builds = await readdir('fixtures');
const verified = builtInAdapters.flatMap(({ name, npm }) =>
  builds.filter((build) => `${build}-`.startsWith(`${name}@${npm?.verified}-`)),
);
const { runs, scorecards: cards } = await inspect(verified.map((build) => `fixtures/${build}`));

const agents = builtInAdapters.flatMap(({ name, title = name }): Agent[] => {
  const own = cards.filter(({ agent }) => agent?.name === name);
  const [card] = own;
  const audited = runs.filter(isAuditRun).filter(({ agent }) => agent?.name === name);
  return card ? [{ name, title, card, cards: own, runs: audited, history: readSaved(name) }] : [];
});

const files: Record<string, string> = {
  'data.json': JSON.stringify({
    schemaVersion: 1,
    scorecards: cards,
    histories: agents.flatMap(({ history }) => history ?? []),
  }),
};
const pages: Record<string, Page> = { 'index.html': viewHome(agents, cards) };
const scenarios = loadScenarios([]);
for (const agent of agents) {
  pages[pageOf(agent)] = viewAgent(agent, cards);
  if (agent.history) files[`${agent.name}.json`] = JSON.stringify(agent.history);
  for (const run of gapsOf(agent)) {
    const scenario = scenarios.find(({ name }) => name === run.scenario);
    const script = scenario && (await reproduce(readRecord(run.source), scenario, builtInAdapters))?.['repro.mjs'];
    const download = pageOf(agent, run.scenario).replace(/\.html$/, '/repro.mjs');
    if (script) files[download] = script;
    pages[pageOf(agent, run.scenario)] = viewGapPage(agent, run, script ? { script, download } : undefined);
  }
}

const date = runs
  .flatMap(({ startedAt }) => startedAt ?? [])
  .sort()
  .at(-1);
for (const [path, { title, blocks, links = [] }] of Object.entries(pages)) {
  const top = [{ text: 'All agents', link: 'index.html' }, ...links, { text: 'Data', link: 'index.html#data' }];
  files[path] = renderPresentation(
    { title, date, links: top, data: null, blocks: () => blocks, cases: () => [] },
    'html',
  );
}
if (!folder) await rm('site', { recursive: true, force: true });
await writeFiles(folder ?? 'site', files);
console.error(`Wrote ${Object.keys(pages).length} pages. Open ${folder ?? 'site'}/index.html.`);
