import { expect, test } from 'vitest';
import { diff, inspect } from '../../index.ts';

// The files beside this one are as a release wrote them. They are never made again, and every release must open them.

test('records of format 1 open whole', async () => {
  const { runs, problems } = await inspect(['test/released/format-1']);
  expect(problems).toEqual([]);
  expect(runs).toMatchObject([
    { scenario: 'blocked-default', verdict: 'refused', audit: { truth: { refused: true } } },
    {
      verdict: 'changed',
      trial: { prompt: 'Add slugify' },
      checks: [{ passedBefore: false }],
      patch: expect.stringContaining('work.patch'),
    },
    { verdict: 'refused', basis: 'tree', resumeCommand: expect.stringContaining('workspace-write') },
  ]);
});

test('a report of schema 1 is still a baseline', async () => {
  const drift = await diff('test/released/schema-1.json', 'test/released/format-1');
  expect(drift).toMatchObject({ drifted: false, comparisons: [{ compared: ['blocked-default'] }] });
});
