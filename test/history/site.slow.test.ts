import { existsSync, readdirSync } from 'node:fs';
import { execa } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import { builtInAdapters, signals } from '../../index.ts';
import { makeFolder, read } from '../support/index.ts';

const files = new Map();
const textOf = (name) =>
  files
    .get(name)
    .replace(/<(style|script)>.*?<\/\1>/gs, '')
    .replace(/<[^>]+>/g, ' ')
    .replace(/\s+/g, ' ');
const linksIn = (name) => [
  ...files
    .get(name)
    .replace(/<script>.*<\/script>/s, '')
    .matchAll(/<a href="([^"#]*)#?([^"]*)"/g),
];
const pages = () => [...files.keys()].filter((name) => name.endsWith('.html'));
const bannerOf = (name) => /class="answer (\w*)"><strong>([^<]*)/.exec(files.get(name)).slice(1).join(': ');

beforeAll(async () => {
  const site = makeFolder();
  await execa('tsx', ['scripts/site/index.ts', site], { preferLocal: true });
  for (const name of readdirSync(site, { recursive: true }))
    if (/\.(?:html|json|mjs)$/.test(name)) files.set(name, read(site, name));
});

test('every link leads somewhere, and none holds a version', () => {
  const broken = pages().flatMap((name) =>
    linksIn(name)
      .filter(
        ([link, page, id]) =>
          /\d\.\d+\.\d/.test(link) || !files.get(page || name)?.includes(id && id !== 'top' ? `id="${id}"` : ''),
      )
      .map(([link]) => `${name}: ${link}`),
  );
  expect(broken).toEqual([]);
  expect(JSON.parse(files.get('data.json')).histories.map(({ agent }) => agent.name)).toContain('codex');
});

test('the first page introduces itself, ranks as signals does, and has the findings and a legend', async () => {
  const ranked = (await signals([])).builds.map(({ agent }) => `${agent.name}.html`);
  const listed = linksIn('index.html').flatMap(([, page, id]) => (ranked.includes(page) && !id ? page : []));
  expect(listed.slice(0, ranked.length)).toEqual(ranked);
  expect(textOf('index.html')).toMatch(
    /Headless coding agents.*Ranking.*only the wording.*Claude Code 2\.1\.285 to 2\.1\.301: .*2\.0\.53 to 2\.1\.1.*up to 0\.116\.0.*from 0\.177\.3.*up to 2\.1\.87.*Live models were not/,
  );
});

test('only releases that were measured are counted', () => {
  const { releases } = JSON.parse(files.get('codex.json'));
  const [, count, names] = /Releases measured (\d+) releases: (\S+(?:, \S+)*)\. /.exec(textOf('codex.html'));
  const audited = (version) => existsSync(`fixtures/codex@${version}`);
  const never = releases.flatMap(({ version, measured }) => (measured.length > 0 || audited(version) ? [] : version));
  expect(never.length).toBeGreaterThan(Number(count));
  expect(names.split(', ').filter((version) => !never.includes(version))).toHaveLength(Number(count));
  expect(textOf('index.html')).toContain(`${count} releases`);
});

test('a gap is green only if the newest release is free of it', async () => {
  expect(['claude.exit-on-turn-limit', 'codex.refusal-not-error'].map((id) => bannerOf(`${id}.html`))).toEqual([
    'good: This gap closed in 2.1.88.',
    'bad: This gap closed in 0.117.0, and is open again from 0.177.3.',
  ]);
  const { builds } = await signals([]);
  for (const page of pages().filter((name) => name.split('.').length > 2)) {
    const [name, feature] = page.split('.');
    const { support } = builds.find(({ agent }) => agent.name === name).features[feature];
    if (support !== 'untested') expect([page, bannerOf(page).startsWith('good')]).toEqual([page, support !== 'no']);
  }
});

test("a gap's page has a report to paste, and an open one has its script", () => {
  expect(textOf('claude.asks-before-editing.html')).toMatch(
    /# Claude Code: .*- Expected: The agent edits nothing.*- Releases: 2\.1\.285 to 2\.1\.301.*--repro/,
  );
  expect(files.get('codex.refusal-not-error.2/repro.mjs')).toContain('codex');
});

test("an agent's page has a column for each interface, and says which tells the most", () => {
  expect(textOf('codex.html')).toMatch(/app-server tells the most.*jsonl the default.*Agent Client Protocol/);
  expect(textOf('codex.html')).toMatch(/# Codex \S+, acp: [^#]*- Expected: [^#]*audit codex\S+:acp --scenario/);
  expect(textOf('cline.html')).toContain(
    builtInAdapters.find(({ name }) => name === 'cline').unavailable.acp.slice(0, 30),
  );
});
