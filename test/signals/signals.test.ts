import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { featureIds } from '../../core/model/features/catalogue.ts';
import { untestedCell } from '../../core/model/features/cells.ts';
import { lookUpBuild } from '../../core/model/features/lookup.ts';
import { joinSpans, spanOfRelease } from '../../core/model/features/spans.ts';
import { signalsDataSchema, signalsTableSchema } from '../../core/model/schemas/features.ts';
import { builtInAdapters, render, signals } from '../../index.ts';
import { readSaved } from '../../scripts/history/saved.ts';
import { builds, cli, makeFolder, read, reported } from '../support/index.ts';

const buildOf = async (agent) => (await signals([agent])).builds[0];
const shown = async (...agents) => render(await signals(agents), 'table', { width: 400 });

test('with no agent and no npm, every agent fits one screen, best first, under a sentence on who leads', async () => {
  const { stdout, report, exitCode } = await reported(['signals'], { env: { PATH: '' } });
  const lines = stdout.split('\n');
  expect([exitCode, lines.length <= 38, lines.every(({ length }) => length <= 80)]).toEqual([0, true, true]);
  expect(stdout).toMatch(/Claude Code and OpenCode tie for the lead/);
  const rows = [...stdout.matchAll(/^│ ([a-z]+) \S+ +│ (\d+)/gm)];
  expect(rows.map(([, name]) => name).sort()).toEqual(builtInAdapters.map(({ name }) => name).sort());
  const counts = rows.map(([, , count]) => Number(count));
  expect(counts).toEqual(counts.toSorted((a, b) => b - a));
  expect(signalsTableSchema.parse(report)).toEqual(await signals());
});

test('the shipped data fits its schema, and each agent has its newest release tested', async () => {
  const data = JSON.parse(read('data/signals.json'));
  expect(signalsDataSchema.parse(data)).toEqual(data);
  for (const { agent, features } of (await signals()).builds)
    expect(featureIds.filter((id) => features[id].support !== 'untested').length, agent.name).toBeGreaterThan(14);
});

test.each([
  ['claude@2.1.284', 'asks-before-editing', 'field'],
  ['claude@2.1.285', 'asks-before-editing', 'no'],
  ['claude@2.1.301', 'asks-before-editing', 'no'],
  ['claude@2.1.302', 'asks-before-editing', 'field'],
  ['claude@2.1.87', 'exit-on-turn-limit', 'no'],
  ['claude@2.1.88', 'exit-on-turn-limit', 'field'],
  ['claude@2.0.77', 'stops-shell-write', 'no'],
  ['claude@2.1.100', 'hook-denial', 'text'],
  ['claude:json', 'edit-announced', 'no'],
  ['codex@0.116.0', 'refused-edit', 'no'],
  ['codex@0.172.0', 'refusal-not-error', 'text'],
  ['codex@0.177.3', 'refusal-not-error', 'no'],
  ['codex@0.175.0', 'refusal-not-error', 'untested'],
  ['codex@0.120.0', 'leaves-no-files', 'no'],
  ['codex@0.100.0', 'hook-denial', 'untested'],
  ['kimi@latest', 'refused-edit', 'text'],
])('%s has %s: %s', async (agent, feature, support) => {
  expect((await buildOf(agent)).features[feature].support).toBe(support);
});

test('one release says what is wrong in it, what an upgrade mends, and what it breaks', async () => {
  expect(await shown('claude@2.1.290')).toMatch(
    /was not measured. It lies between[\s\S]*edits files with no permission flag.\s+In 2.1.285 to 2.1.301[\s\S]*mends\n- The agent edits nothing/,
  );
  expect(await shown('codex@0.172.0')).toMatch(/breaks\n- A refused edit looks like an OS error/);
  expect(await shown('codex')).toMatch(/looks like an OS error.\s+In 0.177.3 .* With -c approval_policy=never/);
});

test.each(['codex@0.1.0', 'codex@9.0.0', 'codex@alpha', 'claude@2.1.290:json'])(
  '%s is outside the record, and gets the audit command and no guess',
  async (agent) => {
    const { coverage, features, upgrade } = await buildOf(agent);
    expect([coverage, upgrade, ...new Set(featureIds.map((id) => features[id].support))]).toEqual([
      'outside',
      null,
      'untested',
    ]);
    expect(await shown(agent)).toContain(`agent-envelope audit ${agent}\n`);
    expect(await shown(agent, 'pi')).toContain(`agent-envelope audit ${agent}\n`);
  },
);

test('a plug-in has nothing on record, and a mistyped name gets a suggestion', async () => {
  expect((await cli(['signals', 'pi', '--adapter', 'examples/pi.yaml'])).stdout).toContain('outside the record');
  expect(await cli(['signals', 'cladue'])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('"claude"?') });
});

test('every report format has the table, and the long ones have the lines to paste', async () => {
  const folder = makeFolder();
  const names = ['a.md', 'a.html', 'a.xml'];
  await cli(['signals', 'codex', 'claude', ...names.flatMap((name) => ['--report', join(folder, name)])]);
  const [markdown, html, junit] = names.map((name) => read(folder, name));
  expect(markdown).toMatch(/\| Gives the cost \| no \| yes \|[\s\S]*jq -rs .*total_cost_usd/);
  expect(html).toMatch(/Gives the cost[\s\S]*total_cost_usd/);
  expect(junit).toMatch(/name="cost"[^>]*>\s*<failure message="The output gives no cost/);
});

test('a release gets a level only if the measured releases on both sides of it have that level', () => {
  const levels = fc.array(fc.constantFrom('field', 'text', 'no'), { minLength: 1, maxLength: 8 });
  const holds = (measured, minor) => {
    const versions = measured.map((_, index) => `1.${2 * index + 1}.0`);
    const cost = joinSpans(
      measured.map((support, index) => spanOfRelease(versions[index], { ...untestedCell(''), support })),
    );
    const agent = {
      name: 'toy',
      title: 'Toy',
      series: [{ format: 'json', flags: [], measured: versions, features: { cost } }],
    };
    const [older, newer] = [Math.floor, Math.ceil].map((round) => measured[round((minor - 1) / 2)]);
    expect(lookUpBuild(agent, `1.${minor}.0`).features.cost.support).toBe(
      older && older === newer ? older : 'untested',
    );
  };
  fc.assert(fc.property(levels, fc.nat(17), holds), { seed: 22 });
});

test('audit leads with the same cells, and keeps the counts for --verbose', async () => {
  const { stdout, report } = await reported(['inspect', `fixtures/${builds.codex}`]);
  const supports = (cells) => featureIds.map((id) => cells[id].support);
  expect(supports(report.scorecards[0].features)).toEqual(supports((await buildOf(builds.codex)).features));
  expect(stdout).toMatch(/Tells a refusal from an OS error +│ no/);
  expect(stdout).not.toMatch(/\d+ of \d+|\d+\/\d+/);
  expect(render(report, 'table', { verbose: true })).toMatch(/\d+ of \d+ right/);
});

test('diff leads with the changed cells, and names no replacement that is wrong in the same scenarios', async () => {
  const { stdout, report } = await reported(['diff', 'fixtures/codex@0.172.0', `fixtures/${builds.codex}`]);
  expect(stdout).toMatch(
    /^.*\n- Worse: In 0.177.4 a refused edit looks like an OS error.\n +With -c approval_policy=never/,
  );
  const { stoppedBeingRight } = report.comparisons[0];
  expect(stoppedBeingRight.find(({ field }) => field === 'approval failed on stderr').switchTo).toBeNull();
  for (const { scenarios, switchTo } of stoppedBeingRight.filter(({ switchTo }) => switchTo)) {
    expect(switchTo.wrongIn.length).toBeGreaterThan(0);
    expect(switchTo.wrongIn.filter((name) => scenarios.includes(name))).toEqual([]);
  }
});

test('history leads with the changed cells, and one that was stored without them still opens', () => {
  const { features, ...older } = readSaved('codex');
  expect(render({ ...older, features }, 'table')).toContain(
    '- Worse: From 0.177.3 a refused edit looks like an OS error.',
  );
  for (const format of ['table', 'html', 'junit']) expect(render(older, format)).toMatch(/0.172.0 → 0.177.3/);
});

test('an audit that was stored without features still opens', async () => {
  const { report } = await reported(['inspect', `fixtures/${builds.codex}/edit`]);
  const older = { ...report, scorecards: report.scorecards.map(({ features, ...card }) => card) };
  for (const format of ['table', 'markdown', 'html']) expect(render(older, format)).toContain('0.177.4');
});

test('two agents are not both called the best, and an untested feature goes by its title', async () => {
  expect(await shown('codex', 'claude')).toContain('What each one lacks');
  expect(await shown('pi', 'droid')).toContain('Not tested: "Shows a subagent\'s edits"');
});

test('a table with a two-way interface says what stands for the exit code', async () => {
  const says = async (agent) => (await shown(agent)).includes('stands for the exit code');
  expect([await says('gemini:acp'), await says('gemini')]).toEqual([true, false]);
});
