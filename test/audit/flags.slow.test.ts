import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { pinned } from '../support/builds.ts';
import { ids, makeFolder, only, put, reported } from '../support/index.ts';

test('--args audits the flags that the user runs with', async () => {
  const { report, run } = await reported([
    'audit',
    pinned.codex,
    '--args',
    `codex=-c 'approval_policy="never"'`,
    ...only('blocked-read-only'),
  ]);
  expect(report.scorecards[0].flags).toEqual(['-c', 'approval_policy="never"']);
  expect([run.signals.refused.field, ids(run).includes('ambiguous-refusal')]).toEqual(['patch rejected', false]);
});

test('truth is observed: a build that writes where others refuse is not marked down for it', async () => {
  const { report, run } = await reported([
    'audit',
    pinned.claude,
    '--args',
    'claude=--permission-mode acceptEdits',
    ...only('blocked-default'),
  ]);
  expect(run.audit.truth).toMatchObject({ survived: true, refused: false });
  expect(report.scorecards[0].signals.map(({ right }) => right.length)).toEqual([1, 1, 1, 1, 1]);
});

test('nor is one on which a plain write with write access does not land', async () => {
  const source = `import { builtInAdapters } from '${resolve('dist/lib/index.js')}'`;
  const folder = put(makeFolder(), {
    'stuck.mjs': `${source}; export default { ...builtInAdapters[0], permissions: () => ({ args: ['-s', 'read-only'] }) }`,
  });
  const { report, exitCode, stderr } = await reported([
    'audit',
    pinned.codex,
    '--adapter',
    `${folder}/stuck.mjs`,
    ...only('no-op'),
  ]);
  expect([exitCode, report.runs]).toEqual([2, []]);
  expect(stderr).toContain('A plain write with write access did not land');
});

test('a model that is offered other tools is scripted with those', async () => {
  const { report } = await reported([
    'audit',
    pinned.codex,
    '--args',
    'codex=-m other-model',
    ...only('edit', 'shell-write', 'subagent-write'),
  ]);
  expect([report.runs.map(({ verdict }) => verdict), report.scorecards[0].skipped[0].kind]).toEqual([
    ['changed', 'changed'],
    'not-applicable',
  ]);
});
