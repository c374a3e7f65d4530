import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readHead } from '../../core/system/git/git.ts';
import { findChanges } from '../../core/system/tree/changes.ts';
import { measure } from '../../core/system/tree/measure.ts';
import { takeSnapshot } from '../../core/system/tree/snapshot.ts';
import { COLUMNS, Column, cell, createTable, State, Want } from '../../core/system/tree/table.ts';
import { makeFolder, makeRepo, put, sh } from '../support/index.ts';
import { apply, differences, edit, listed, readAll } from './random-edits.ts';

test('for random trees and random edits, the changes are those of a naive full comparison', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(edit, { maxLength: 15, size: 'max' }),
      fc.array(edit, { maxLength: 10, size: 'max' }),
      fc.boolean(),
      fc.boolean(),
      async (setup, edits, settle, isCommitted) => {
        const root = makeFolder();
        for (const step of setup) apply(root, step);
        if (isCommitted) sh(root, 'git init -q; git add -A; git commit -q --allow-empty -m start');
        // A newer file makes the others old enough for their stat to be trusted.
        if (settle) await new Promise((resolve) => setTimeout(resolve, 60)).then(() => put(root, { newest: '' }));
        const [snapshot, before] = [await takeSnapshot(root), readAll(root)];
        for (const step of edits) apply(root, step);
        expect(listed(await findChanges(snapshot))).toEqual(differences(before, readAll(root)));
        rmSync(root, { recursive: true });
      },
    ),
    { numRuns: 40 },
  ));

test('for random rules, the files that are ignored are those that git ignores', () => {
  const rule = fc.constantFrom(
    'a',
    'a/',
    '/a',
    '!a',
    '!a/',
    '*.o',
    '!*.o',
    'a/*',
    'a/**',
    '**/b',
    'a/b',
    '*',
    '!*/',
    '[ab]',
    'x.o ',
    '# a',
    'A',
  );
  const files = ['x.o', 'b', 'a/x.o', 'a/b', 'a/a/b', '[s]/a', '[s]/x.o', '[s]/b/a', '[s]/b/x.o'];
  const rules = fc.array(rule, { maxLength: 3 }).map((lines) => lines.join('\n'));
  const repo = put(makeRepo(), Object.fromEntries(files.map((file) => [file, ''])));
  return fc.assert(
    fc.asyncProperty(rules, rules, rules, async (top, inA, inS) => {
      put(repo, { '.gitignore': top, 'a/.gitignore': inA, '[s]/.gitignore': inS });
      const byGit = sh(repo, 'git ls-files --others --ignored --exclude-standard').split('\n');
      const { ignores } = await takeSnapshot(repo);
      expect(files.filter((file) => ignores.ignoresFile(file))).toEqual(files.filter((file) => byGit.includes(file)));
    }),
    { numRuns: 30 },
  );
});

test('an edit within the clock tick of the snapshot is seen, though its stat is the same', async () => {
  const root = put(makeFolder(), { a: 'old' });
  const snapshot = await takeSnapshot(root);
  writeFileSync(join(root, 'a'), 'new');
  // As on a coarse clock: the stat after the edit is the one that the snapshot took.
  const now = createTable(['a']);
  measure(root, now, Uint8Array.of(Want.stat));
  snapshot.table.stats.set(now.stats.subarray(1, COLUMNS), 1);
  expect(listed(await findChanges(snapshot))).toEqual(['update a']);
});

test('a file that vanishes between the listing and the reading is gone, not unreadable', async () => {
  const table = createTable(['missing', 'a/under-a-file']);
  measure(put(makeFolder(), { a: '' }), table, Uint8Array.of(Want.hash, Want.hash));
  expect([0, 1].map((row) => cell(table, row, Column.state))).toEqual([State.gone, State.gone]);
});

test('files and folders that come and go during a scan trouble nothing else', async () => {
  const root = put(makeFolder(), { kept: 'x' });
  const churn = execa('sh', ['-c', 'while :; do mkdir -p t/u; touch t/u/a t/b t/c; rm -r t; done'], {
    cwd: root,
    reject: false,
  });
  try {
    for (let round = 0; round < 150; round++) {
      const { changes, unreadable } = await findChanges(await takeSnapshot(root));
      expect([...changes.filter(({ path: name }) => !name.startsWith('t/')), ...unreadable]).toEqual([]);
    }
  } finally {
    churn.kill();
    await churn;
  }
});

test('a tree large enough for several threads gives the same answer', async () => {
  const root = put(
    makeFolder(),
    Object.fromEntries(Array.from({ length: 12_000 }, (_, index) => [`d${index % 40}/f${index}`, `${index}`])),
  );
  const snapshot = await takeSnapshot(root);
  sh(root, 'touch d*/*; echo x > d7/f47; rm d39/f11999');
  const tree = await findChanges(snapshot);
  expect([listed(tree), tree.rewritten.length]).toEqual([['delete d39/f11999', 'update d7/f47'], 11_998]);
});

test('HEAD is what git says, however it is stored', async () => {
  const repo = makeRepo();
  for (const line of [
    'git commit -q --allow-empty -m more',
    'git pack-refs --all',
    'git branch other HEAD~; git symbolic-ref refs/heads/alias refs/heads/other; git symbolic-ref HEAD refs/heads/alias',
    'git checkout -q --detach main',
    'git checkout -q --orphan unborn',
  ]) {
    sh(repo, line);
    expect(await readHead(repo)).toBe(sh(repo, 'git rev-parse -q --verify HEAD || true') || null);
  }
});
