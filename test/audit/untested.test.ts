import { join } from 'node:path';
import { expect, test } from 'vitest';
import { builds, fixture, makeFolder, read, reported } from '../support/index.ts';

const records = (...scenarios) => scenarios.map((name) => fixture(builds.codex, name, ''));
const adviceOn = ({ scorecards: [card] }, question) =>
  card.recommended.find((entry) => entry.question === question).field;

test('nothing is recommended for a question that was not seen both ways', async () => {
  const page = join(makeFolder(), 'gaps.md');
  const { report, stdout } = await reported(['inspect', ...records('edit', 'no-op'), '--report', page]);
  expect(report.scorecards[0].untested).toEqual(['refused', 'prose', 'broke']);
  expect([adviceOn(report, 'broke'), adviceOn(report, 'refused'), adviceOn(report, 'survived')]).toEqual([
    null,
    null,
    expect.any(String),
  ]);
  expect(stdout).toMatch(/Names the file of each edit +│ yes[\s\S]*Not tested: \d+ features, which --verbose names/);
  const verbose = await reported(['inspect', ...records('edit', 'no-op'), '--verbose']);
  expect(verbose.stdout).toContain('Not tested: "Shows a subagent\'s edits"');
  expect(read(page)).toMatch(/\(refused-edit\)\s+Not tested. It needs blocked-read-only/);

  const both = await reported(['inspect', ...records('edit', 'api-overloaded')]);
  expect(adviceOn(both.report, 'broke')).toBeTypeOf('string');
});
