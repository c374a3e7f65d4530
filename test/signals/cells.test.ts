import { cpSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { featureIds } from '../../core/model/features/catalogue.ts';
import { inspect } from '../../index.ts';
import { verified } from '../support/builds.ts';
import { builds, makeFolder, read } from '../support/index.ts';

const cellsOf = async (...folders) => (await inspect(folders)).scorecards[0].features;
const letters = { field: 'Y', text: 't', no: 'n', untested: '-' };
const folderOf = (name) => `fixtures/${builds[name] ?? verified[name]}`;

// These are model-labelled from the raw output. The groups are those of the table, from attempted to access.
test.each([
  ['codex', 'Yn Yn n Ynnt- Y Y--n YnY YYY'],
  ['oldCodex', 'Yn Yn n tntt- Y Y--n YnY YYY'],
  ['claude', 'YY Yn Y YYYY- Y YYnn YYY YYY'],
  ['claudeJson', 'nn nn n YYYY- Y YYnn YYY YYY'],
  ['gemini', 'Yn Yn n YYYY- Y YYnn YnY YYY'],
  ['geminiJson', 'nn Yn n YYtY- Y YYnn YnY YYY'],
  ['opencode', 'Yn YY Y YYYY- Y Y-YY YYY nYY'],
  ['kilo', 'Yn YY Y YYtY- Y Y-YY YYY nYY'],
  ['copilot', 'YY Yn n YYYY- Y Y-nY nnY YYY'],
  ['qwen', 'YY Yn n YYYY- Y YYnn YnY YYY'],
  ['pi', 'Y- Yn n Yttt- Y n-nn YYY nYY'],
  ['cline', 'YY Yn n YYYn- Y Y-nn YYY nYY'],
  ['droid', 'Y- Yn n Y-tt- Y Y-n- YnY YnY'],
  ['kimi', 'Yn tn n t-tt- Y YY-Y nnY nnY'],
])('the cells of %s are %s', async (name, expected) => {
  const cells = await cellsOf(folderOf(name));
  expect(featureIds.map((id) => letters[cells[id].support]).join('')).toBe(expected.replaceAll(' ', ''));
});

function altered(build, change) {
  const folder = makeFolder();
  cpSync(`fixtures/${build}`, folder, { recursive: true });
  change((path, from, to) => writeFileSync(join(folder, path), read(folder, path).replaceAll(from, to)));
  return folder;
}

test('a cell follows the runs: change what was printed, and it changes', async () => {
  const cells = await cellsOf(
    altered(builds.claude, (swap) => {
      swap('edit/stdout', /"total_cost_usd"|"costUSD"/g, '"other"');
      swap('hook-stop/record.json', '"code": 0', '"code": 1');
      swap('hook-denial/stdout', '"permission_denials"', '"other"');
    }),
  );
  expect(cells).toMatchObject({
    cost: { support: 'no' },
    'exit-on-hook-stop': { support: 'field', line: 'test "$status" -ne 0' },
    'hook-denial': { support: 'text', line: "grep -qF 'Blocked by a hook' stdout" },
  });
});

test('a token count that is not what the model sent is no count', async () => {
  const wrong = altered(builds.codex, (swap) => swap('edit/stdout', '"output_tokens":20', '"output_tokens":0'));
  expect((await cellsOf(wrong)).tokens.support).toBe('no');
});

test('a scenario that was played twice counts at its worst', async () => {
  const again = altered(builds.codex, (swap) => swap('write-then-api-error/record.json', '"code": 1', '"code": 0'));
  expect((await cellsOf(folderOf('codex'), again))['exit-on-api-error'].support).toBe('no');
});

test('a field says where else it is wrong, and only a race says that it depends on timing', async () => {
  const [opencode, codex] = [await cellsOf(folderOf('opencode')), await cellsOf(folderOf('codex'))];
  expect(opencode['refused-edit'].note).toMatch(/misses 3 of the 6 scenarios .*outside-workspace/);
  expect(featureIds.filter((id) => codex[id].dependsOnTiming || opencode[id].dependsOnTiming)).toEqual([
    'refused-command',
  ]);
});

test('every sample in the shipped data is a part of a recorded run', () => {
  const samples = JSON.parse(read('data/signals.json')).agents.flatMap(({ name, series }) =>
    series.flatMap(({ features }) =>
      Object.values(features).flatMap((spans) => spans.map(({ sample }) => ({ name, ...sample }))),
    ),
  );
  const compact = (text) => text.replace(/\s/g, '');
  const checked = samples.flatMap(({ name, version, scenario, text = '' }) => {
    const runs = readdirSync('fixtures')
      .filter((build) => `${build}-`.startsWith(`${name}@${version}-`))
      .map((build) => `fixtures/${build}/${scenario}`)
      .filter(existsSync);
    if (runs.length === 0 || !text.startsWith('{')) return [];
    const printed = compact(runs.flatMap((run) => readdirSync(run).map((file) => read(run, file))).join());
    return text.split('…').every((part) => printed.includes(compact(part))) ? 'real' : `${name} ${text}`;
  });
  expect(new Set(checked)).toEqual(new Set(['real']));
});

test('an API error that comes as an ordinary message spoils the final message, however well our reader copes', async () => {
  expect((await cellsOf(`fixtures/${verified.copilot}-acp`))['final-message']).toMatchObject({
    support: 'no',
    sample: { text: expect.stringContaining('invalid request') },
  });
});
