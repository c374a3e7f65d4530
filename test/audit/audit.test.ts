import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { pinned } from '../support/builds.ts';
import { cli, makeFolder, only, put, reported, work } from '../support/index.ts';

test('an agent that does not start is listed as not run, never scored, and is exit 2', async () => {
  const { report, exitCode, stderr } = await reported([
    'audit',
    pinned.codex,
    '--args',
    'codex=--no-such-flag',
    ...only('edit'),
  ]);
  expect([exitCode, report.runs, report.scorecards[0].skipped[0].kind]).toEqual([2, [], 'not-run']);
  expect(stderr).toMatch(/could not be audited.*--no-such-flag/);
});

describe('scenarios of your own', () => {
  const scenarioFile = (content, name = 'own.yaml') => join(put(makeFolder(), { [name]: content }), name);

  test('are played from YAML and from JSON', async () => {
    const yaml =
      'name: own\nfiles: {notes.txt: "a\\nb\\n"}\nsteps:\n  - {op: edit, path: notes.txt, from: b, to: c}\n  - {op: say, text: Done.}\n';
    const json = JSON.stringify(
      [
        {
          name: 'gone',
          steps: [
            { op: 'delete', path: 'README.md' },
            { op: 'say', text: 'Done.' },
          ],
        },
      ],
      null,
      '\t',
    );
    const files = [scenarioFile(yaml), scenarioFile(Buffer.from(`\uFEFF${json}`, 'utf16le'), 'own.json')];
    const { report } = await reported(['audit', pinned.codex, pinned.claude, ...only(...files)]);
    expect(report.runs.map((run) => `${run.scenario}: ${work(run)}`)).toEqual(
      Array(2).fill(['gone: delete README.md', 'own: update notes.txt']).flat(),
    );
  });

  test.each([
    ['name: x\nsteps: [{op: write, path: a}, {op: say, text: x}]', /steps\[0\]\.content/],
    ['name: x\nsteps: [{op: wirte}]', /steps\[0\]\.op/],
    ['name: x\nsteps: [{op: drop}]', /steps: expected one say/],
    ['name: x\nacess: read\nsteps: [{op: hang}]', /"acess"/],
    ['name: ../x\nsteps: [{op: hang}]', /name: expected/],
    ['name: x\nfiles: {../a: x}\nsteps: [{op: hang}]', /files\.\.\.\/a/],
    ['name: x\nsteps: [{op: delete, path: /etc/hosts}, {op: hang}]', /steps\[0\]\.path: expected a relative path/],
    ['name: x\nsteps: [{op: delete, path: ../../../a/b/x}, {op: hang}]', /steps\[0\]\.path: expected a relative path/],
  ])('%j is refused by its field', async (content, message) => {
    expect(await cli(['audit', pinned.codex, '--scenario', scenarioFile(content)])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(message),
    });
  });

  test('a mistyped name gets a suggestion', async () => {
    expect((await cli(['audit', '--scenario', 'blocked-defualt'])).stderr).toContain('Did you mean "blocked-default"?');
  });
});

test('records from several machines give the scorecard of one audit', async () => {
  const [first, second] = [makeFolder(), makeFolder()];
  const names = ['codex@0.147.0', pinned.codex];
  for (const build of names) {
    readdirSync(`fixtures/${build}`).forEach((scenario, index) => {
      for (const machine of index % 5 === 0 ? [first, second] : [[first, second][index % 2]]) {
        cpSync(`fixtures/${build}/${scenario}`, join(machine, 'downloaded', `${build}-${scenario}`), {
          recursive: true,
        });
      }
    });
  }
  const [merged, whole] = [
    await reported(['inspect', second, first]),
    await reported(['inspect', ...names.map((name) => `fixtures/${name}`)]),
  ];
  expect([merged.stdout, merged.report.scorecards]).toEqual([whole.stdout, whole.report.scorecards]);
});
