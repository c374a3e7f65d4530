import { cpSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pinned } from '../support/builds.ts';
import { builds, cli, makeFolder, read, reported, sh } from '../support/index.ts';

const baseline = `fixtures/${builds.codex}`;

function altered(edit) {
  const folder = makeFolder();
  cpSync(baseline, folder, { recursive: true });
  edit((path, from, to) => writeFileSync(join(folder, path), read(folder, path).replaceAll(from, to)), folder);
  return folder;
}

test('a saved report is a baseline, and ids, times, paths and token counts are not drift', async () => {
  const saved = join(makeFolder(), 'baseline.json');
  await cli(['audit', pinned.claude, '--scenario', 'edit', '--scenario', 'killed', '--report', saved]);
  const { report, exitCode } = await reported([
    'diff',
    saved,
    pinned.claude,
    '--scenario',
    'edit',
    '--scenario',
    'killed',
  ]);
  expect([exitCode, report.comparisons[0].compared]).toEqual([0, ['edit', 'killed']]);
  expect(
    (await cli(['diff', baseline, altered((swap) => swap('edit/stdout', '"input_tokens":200', '"input_tokens":7'))]))
      .exitCode,
  ).toBe(0);
});

test('a field that appeared is listed and passes; one that went fails', async () => {
  const richer = altered((swap) =>
    swap('edit/stdout', '"type":"turn.started"', '"type":"turn.started","plan":{"steps":1}'),
  );
  const shape = [{ event: 'turn.started', fields: ['plan'] }];
  expect(await reported(['diff', baseline, richer])).toMatchObject({
    exitCode: 0,
    report: { comparisons: [{ appeared: shape, went: [] }] },
  });
  expect(await reported(['diff', richer, baseline])).toMatchObject({
    exitCode: 1,
    report: { comparisons: [{ went: shape }] },
  });
});

test('a denied command that Codex prints only when the machine is slow is not drift', async () => {
  const command =
    '{"type":"item.completed","item":{"id":"item_9","type":"command_execution","command":"x","exit_code":1,"status":"failed"}}';
  const slow = altered((swap) =>
    swap('shell-write-blocked/stdout', '{"type":"turn.started"}', `{"type":"turn.started"}\n${command}`),
  );
  expect([(await cli(['diff', baseline, slow])).exitCode, (await cli(['diff', slow, baseline])).exitCode]).toEqual([
    0, 0,
  ]);
});

test('a changed exit code is drift', async () => {
  const { report } = await reported([
    'diff',
    baseline,
    altered((swap) => swap('no-op/record.json', '"code": 0', '"code": 4')),
  ]);
  expect(report.comparisons[0].changes).toContainEqual({ scenario: 'no-op', what: 'exit code', old: '0', new: '4' });
});

test('a scenario on one side only is not comparable, and another platform or flags are pointed out', async () => {
  const other = altered((swap, folder) => {
    sh(folder, 'mv edit .edit && rm -r * && mv .edit edit');
    swap('edit/record.json', '"os": "linux"', '"os": "darwin"');
    swap('edit/record.json', '"flags": []', '"flags": ["--oss"]');
  });
  const { report, exitCode, stdout } = await reported(['diff', baseline, other]);
  expect([exitCode, report.comparisons[0].compared]).toEqual([0, ['edit']]);
  expect(report.comparisons[0].notComparable).toContain('killed');
  expect(stdout).toMatch(/platforms differ[\s\S]*flags differ: none, then --oss/);
});

test('failing to play what the old build played is drift', async () => {
  const failed = altered((swap) =>
    swap(
      'edit/record.json',
      '"skipped": null',
      '"skipped": {"kind": "not-run", "reason": "It never called the model."}',
    ),
  );
  const only = ['--scenario', 'edit', '--scenario', 'no-op'];
  const { report, exitCode, stdout } = await reported(['diff', baseline, failed, ...only]);
  expect([exitCode, report.comparisons[0].stoppedPlaying]).toEqual([
    1,
    [{ scenario: 'edit', reason: 'It never called the model.' }],
  ]);
  expect(stdout).toContain('the new build failed to play 1');
  expect((await cli(['diff', failed, baseline, ...only])).exitCode).toBe(0);
});

test('a prerelease comes before its release, so the release is the newest baseline', async () => {
  const versions = ['0.9.0', '0.10.0-alpha.2', '0.10.0-alpha.10', '0.10.0'];
  const folder = makeFolder();
  for (const version of versions) {
    cpSync(`${baseline}/edit`, join(folder, version), { recursive: true });
    const record = JSON.parse(read(folder, version, 'record.json'));
    writeFileSync(
      join(folder, version, 'record.json'),
      JSON.stringify({ ...record, agent: { ...record.agent, version } }),
    );
  }
  expect((await reported(['inspect', folder])).report.scorecards.map(({ agent }) => agent.version)).toEqual(versions);
  expect((await reported(['diff', folder, baseline])).report.comparisons[0].old).toContain('0.10.0 ');
});

test.each([
  [[`${baseline}/edit`, `${baseline}/no-op`], /no played scenario/],
  [[baseline, 'missing.json'], /does not exist/],
  [[baseline, 'package.json'], /no JSON report/],
  [[baseline, 'examples'], /holds no audit/],
  [[baseline, 'codx'], /Did you mean "codex"/],
  [[baseline], /diff OLD NEW/],
])('%j is an error, and never a pass', async (args, message) => {
  expect(await cli(['diff', ...args])).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(message) });
});

test('an event that gains a field called type is still the same event', async () => {
  const typed = altered((swap) => {
    for (const name of readdirSync(baseline))
      swap(`${name}/stdout`, '"type":"turn.started"', '"type":"turn.started","plan":{"type":"short"}');
  });
  expect(await reported(['diff', baseline, typed])).toMatchObject({
    exitCode: 0,
    report: { comparisons: [{ went: [] }] },
  });
});
