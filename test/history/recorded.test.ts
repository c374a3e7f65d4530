import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mapFeatures } from '../../core/model/features/catalogue.ts';
import { extend } from '../../scripts/history/extend.ts';
import { readSaved } from '../../scripts/history/saved.ts';
import { builds, cli, fixture, ids, makeFolder, makeRepo, put, reported, sh } from '../support/index.ts';

const inspect = async (scenario, agent) => {
  const [stdout, stderr] = ['stdout', 'stderr'].map((name) => fixture(builds.codex, scenario, name));
  return (await reported(['inspect', stdout, '--stderr', stderr, '--exit-code', '0', '--agent', agent])).run;
};
const gapIn = ({ findings }) => findings.find(({ id }) => id === 'known-gap');

test('inspect names a known gap only for a recorded build, and only for a run that it bears on', async () => {
  expect(gapIn(await inspect('no-op', 'codex@0.100.0'))).toMatchObject({
    message: expect.stringMatching(/On Codex 0.100.0, a run that is really "refused"/),
    advice: expect.stringContaining('0.117.0 no longer has this gap'),
  });
  for (const [scenario, agent] of [
    ['edit', 'codex@0.100.0'],
    ['no-op', 'codex@0.45.0'],
    ['no-op', 'codex'],
  ])
    expect(gapIn(await inspect(scenario, agent))).toBeUndefined();
});

test('gate takes the version from the npm package that holds the program', async () => {
  const folder = put(makeFolder(), {
    'package.json': JSON.stringify({ name: '@openai/codex', version: '0.100.0' }),
    'bin/codex': `#!/bin/sh\ncat ${fixture(builds.codex, 'no-op')}\n`,
  });
  sh(folder, 'chmod +x bin/codex');
  const args = ['gate', '--accept', 'unchanged', '--', join(folder, 'bin/codex')];
  const { run, exitCode } = await reported(args, { cwd: makeRepo() });
  expect([run.agent.version, run.verdict, ids(run)]).toEqual([
    '0.100.0',
    'unchanged',
    expect.arrayContaining(['known-gap']),
  ]);
  expect(exitCode).not.toBe(0);
});

test('a history that is brought up to date is the one that a single search gives', () => {
  const whole = readSaved('codex');
  const joint = whole.releases.findLastIndex(
    ({ measured }, index, all) => index < all.length - 1 && measured.length === whole.scenarios.length,
  );
  const placeOf = (version) => whole.releases.findIndex((release) => release.version === version);
  const part = (start, end) => {
    const events = (list) => list.filter(({ from, to }) => placeOf(from) >= start && placeOf(to) <= end);
    const spans = (list) =>
      list
        .filter(({ first, last }) => placeOf(first) <= end && placeOf(last) >= start)
        .map((span) => ({
          ...span,
          ...(placeOf(span.first) <= start && start > 0 && { first: whole.releases[start].version, before: null }),
          ...(placeOf(span.last) >= end && { last: whole.releases[end].version, after: null }),
        }));
    const { changes, improvements, unconfirmed, gaps, features } = whole;
    return {
      ...whole,
      releases: whole.releases.slice(start, end + 1),
      ...{ changes: events(changes), improvements: events(improvements), unconfirmed: events(unconfirmed) },
      ...{ gaps: spans(gaps), features: mapFeatures((id) => spans(features[id])) },
    };
  };
  const [saved, added] = [part(0, joint), part(joint, whole.releases.length - 1)];
  const sorted = (history) => ({
    ...history,
    gaps: history.gaps.map((gap) => JSON.stringify(gap)).sort(),
  });
  expect(sorted(extend(saved, added))).toEqual(sorted(whole));
  expect(extend(saved, { ...added, gaps: added.gaps.slice(1) })).toBeUndefined();
  const priced = added.features.cost.map((span) => ({ ...span, support: 'field' }));
  expect(extend(saved, { ...added, features: { ...added.features, cost: priced } })).toBeUndefined();
});

test('a run that changed nothing passes only if a refusal would have been seen', async () => {
  const [cwd, before] = [makeRepo(), join(makeFolder(), 'before.json')];
  await cli(['snapshot', before], { cwd });
  const gate = (accept, ...logs) =>
    cli(['gate', '--since', before, '--exit-code', '0', '--accept', accept, ...logs.flatMap((log) => ['--log', log])], {
      cwd,
    });
  // This build tells of a refused edit on stderr alone.
  const refused = fixture(builds.oldCodex, 'blocked-read-only');
  expect(await gate('unchanged', refused)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('with no stderr'),
  });
  expect((await gate('unchanged,refused', refused)).exitCode).toBe(0);
  const idle = ['stdout', 'stderr'].map((file) => fixture(builds.oldCodex, 'no-op', file));
  expect((await gate('unchanged', ...idle)).exitCode).toBe(0);
});
