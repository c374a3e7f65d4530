import { expect, test } from 'vitest';
import { discoverySchema } from '../../core/model/schemas/discovery.ts';
import { driftSchema } from '../../core/model/schemas/drift.ts';
import { historySchema } from '../../core/model/schemas/history.ts';
import { reportSchema } from '../../core/model/schemas/report.ts';
import { diff, inspect, render } from '../../index.ts';
import { read } from '../support/index.ts';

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

test('a field that a report of schema 1 knows by another name is still compared', async () => {
  const { comparisons } = await diff('test/released/schema-1.json', 'fixtures/codex@0.172.0');
  expect(comparisons[0].becameRight.map(({ field }) => field)).toContain('file_change that no delete cancels');
});

test.each([
  ['schema-1.json', reportSchema, 'blocked-default'],
  ['results-1/drift.json', driftSchema, 'blocked-read-only'],
  ['results-1/discovery.json', discoverySchema, 'agent_message'],
  ['results-1/history.json', historySchema, '2.11.1'],
])('%s fits its schema, and renders in every format as it was stored', (name, schema, text) => {
  const stored = JSON.parse(read('test/released', name));
  expect(schema.safeParse(stored).error).toBeUndefined();
  for (const format of ['table', 'json', 'markdown', 'html'])
    expect(render(stored, format, { verbose: true, width: 200 })).toContain(text);
  expect(render(stored, 'junit')).toContain('<testcase');
  expect(render(stored, 'table')).not.toMatch(/undefined|NaN/);
});
