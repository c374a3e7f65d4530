import { expect, test } from 'vitest';
import { reported } from '../support/index.ts';

test('in folders of several agents, each is held against its own', async () => {
  const { report } = await reported(['diff', 'fixtures', 'fixtures']);
  expect(report.comparisons.map((pair) => pair.old)).toEqual(report.comparisons.map((pair) => pair.new));
  expect([report.drifted, report.unmatched]).toEqual([false, []]);
});
