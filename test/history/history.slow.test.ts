import { expect, test, vi } from 'vitest';
import { historySchema } from '../../core/model/schemas/history.ts';
import { cli, sh } from '../support/index.ts';
import { toyReleases } from './toy.ts';

const pairs = (changes) => changes.map(({ from, to }) => `${from} ${to}`);

test('one change among 60 releases takes 8 installs, which go again, and none is repeated after Ctrl-C', async () => {
  const toy = await toyReleases((minor) => (minor < 37 ? {} : { closing: { type: 'end', price: 1 } }));
  toy.stallAt = 3;
  const stopped = toy.history('toy@1.0.0..1.59.0');
  await vi.waitUntil(() => toy.downloads.length === 3, { timeout: 120_000 });
  stopped.kill('SIGINT');
  expect(await stopped).toMatchObject({ exitCode: 130, stdout: '' });
  expect(toy.onDisk()).toEqual([]);

  const found = historySchema.parse(await toy.json('toy@1.0.0..1.59.0'));
  expect(found.changes).toMatchObject([
    { from: '1.36.0', to: '1.37.0', moved: ['The event "end" lost cost.'], advice: [expect.stringMatching(/reads/)] },
  ]);
  expect(found.changes[0].evidence[0].new.lines).toEqual(['stdout: {"type":"end","price":1}']);
  expect(found.releases).toHaveLength(60);
  expect(found.releases[37]).toEqual({ version: '1.37.0', date: '2026-05-04', measured: ['no-op'], skipped: [] });
  expect(toy.downloads.slice(3).length).toBeLessThanOrEqual(6);
  expect([toy.mostOnDisk, toy.onDisk()]).toEqual([2, []]);
  expect(sh(toy.env.HOME, 'grep -rl "[.]tgz\\"" .npm/_cacache/index-v5 || true')).toBe('');

  toy.downloads = [];
  const { stdout, exitCode } = await toy.history('toy@1.0.0..');
  expect([exitCode, toy.downloads]).toEqual([0, []]);
  expect(stdout).toMatch(/moved at 1 release from 1.0.0 to 1.59.0[\s\S]*8 of 60 releases[\s\S]*1.36.0 → 1.37.0/);
  expect((await cli(['records'], { env: toy.env })).stdout).toContain('history-toy');
});

test('a release that will not install or play is skipped, and a change that was undone needs --every', async () => {
  const special = { 2: null, 3: { hasShell: false }, 4: { exitCode: 3 } };
  const toy = await toyReleases((minor) => (minor in special ? special[minor] : {}));
  expect((await toy.json('toy@1.1.0..1.5.0')).changes).toEqual([]);

  const { changes, releases } = await toy.json('toy@1.1.0..1.5.0', '--every', '3');
  expect(pairs(changes)).toEqual(['1.1.0 1.4.0', '1.4.0 1.5.0']);
  expect(changes[0]).toMatchObject({
    between: ['1.2.0', '1.3.0'],
    moved: expect.arrayContaining([expect.stringMatching(/exit code went from 0 to 3/)]),
  });
  expect(releases.slice(1, 3)).toMatchObject([
    { measured: [], skipped: [{ reason: expect.stringMatching(/npm could not get/) }] },
    { measured: [], skipped: [{ reason: expect.stringMatching(/did not land/) }] },
  ]);

  const { exitCode, stderr } = await toy.history('toy@1.1.0..1.2.0');
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/No two releases of toy could be measured/)]);
});

test('with no range it takes the last five, and what may come from our own flags is no change', async () => {
  const toy = await toyReleases((minor) => ({ exitCode: minor === 59 ? 1 : 0 }));
  const { releases, changes, unconfirmed } = await toy.json('toy');
  expect(releases.map(({ version }) => version)).toEqual(['1.55.0', '1.56.0', '1.57.0', '1.58.0', '1.59.0']);
  expect([changes, pairs(unconfirmed)]).toEqual([[], ['1.58.0 1.59.0']]);
});

test.each([
  ['toy@1.2.0', /no range. Write toy@OLD..NEW/],
  ['toy@1.9.0..1.2.0', /Write toy@1.2.0..1.9.0/],
  ['toy@7.0.0..8.0.0', /no release of toy in that range/],
  ['toy@file..1.2.0', /no dist-tag "file"/],
  ['toy@1.x..', /no version or dist-tag/],
])('%s is refused', async (target, message) => {
  const toy = await toyReleases(() => ({}));
  expect(await toy.history(target)).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(message) });
  expect(toy.downloads).toEqual([]);
});
