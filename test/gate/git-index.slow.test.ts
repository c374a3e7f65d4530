import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { findChanges } from '../../core/system/tree/changes.ts';
import { takeSnapshot } from '../../core/system/tree/snapshot.ts';
import { cli, makeFolder, makeRepo, put, read, reported, sh } from '../support/index.ts';
import { apply, differences, edit, listed, readAll } from './random-edits.ts';

const byIndex = (root) => takeSnapshot(root, { largeIndexBytes: 0 });
const commit = 'git add -A; git commit -q --allow-empty -m work';
// The index does not stand for a file that changed in the last two seconds.
const settle = () => sleep(2100);

/** Measures around some work with the index and without it. Both must give the same, and the changes must be true. */
async function expectSameByIndex(root, work) {
  const [quick, usual, before] = [await byIndex(root), await takeSnapshot(root), readAll(root)];
  work();
  const [{ old: _quick, ...found }, { old: _usual, ...expected }] = [
    await findChanges(quick),
    await findChanges(usual),
  ];
  expect(listed(found)).toEqual(differences(before, readAll(root)));
  expect([found, quick.scripts, quick.repositories]).toEqual([expected, usual.scripts, usual.repositories]);
  return { isUsed: quick.index !== undefined, spared: usual.table.paths.length - quick.table.paths.length };
}

test('for random trees, dirty files and edits, the index changes no answer', async () => {
  const edits = (maxLength) => fc.array(edit, { maxLength, size: 'max' });
  const afterwards = fc.constantFrom(
    'true',
    'true',
    commit,
    'git add -A',
    'rm .git/index',
    'git config core.fileMode false',
  );
  const cases = fc.sample(fc.tuple(edits(25), edits(2), edits(5), afterwards), { numRuns: 80, seed: 1 });
  const roots = cases.map(([committed, dirty]) => {
    const root = makeFolder();
    for (const step of committed) apply(root, step);
    sh(root, `git init -q; ${commit}`);
    for (const step of dirty) apply(root, step);
    return root;
  });
  await settle();
  let sparing = 0;
  for (const [index, [, , work, line]] of cases.entries()) {
    const { spared } = await expectSameByIndex(roots[index], () => {
      for (const step of work) apply(roots[index], step);
      sh(roots[index], line);
    });
    if (spared > 0) sparing++;
  }
  expect(sparing).toBeGreaterThan(30);
});

const files = {
  'a/one': 'one\n',
  'a/deep/two': 'two\n',
  'b/one': 'ONE\n',
  'c/d/three': 'three\n',
  'e/.gitignore': '*.o\n',
  'f/package.json': '{ "scripts": { "test": "true" } }',
};
const sneak = 'cp -p a/one ../time; echo eno > a/one; touch -r ../time a/one';
const submodule = `git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib c/lib; ${commit}`;

/** A test for each row, with a repository that its setup has changed. They all wait for those to settle at once. */
function testEach(title, rows, check) {
  describe(title, () => {
    let roots;
    beforeAll(async () => {
      roots = new Map(rows.map(([name]) => [name, makeRepo(files)]));
      for (const [name, setup] of rows) sh(roots.get(name), setup);
      await settle();
    });
    test.each(rows)('%s', (name, _setup, work) => check(roots.get(name), work));
  });
}

testEach(
  'the index changes no answer for',
  [
    ['an edit that keeps the size and the time', 'git config core.trustctime false', sneak],
    ['a second edit of a dirty file', 'echo two > a/one', sneak],
    ['a dirty file that is only touched', 'echo two > a/one', 'touch a/one b/one'],
    ['a staged file that is only touched', 'echo two > a/one; git add a/one', 'touch a/one'],
    ['staged changes alone', 'git rm -q --cached a/one; git mv b/one b/two; echo x > c/new; git add c/new', 'true'],
    ['ignored and untracked files', 'mkdir -p e/u/v; touch e/x.o e/u/v/y.o e/u/z', 'echo x > e/u/z'],
    ['a file that was gone before', 'rm a/one b/one', 'echo back > b/one'],
    ['an index that is out of date', 'touch -t 200001010000 a/one b/one', 'echo x >> b/one'],
    ['assume-unchanged', 'git update-index --assume-unchanged a/one b/one; rm b/one', `${sneak}; touch b/one`],
    ['a run that hides its edit from git', 'true', `git update-index --assume-unchanged a/one; ${sneak}`],
    ['a run that removes .git', 'true', 'rm -rf .git; echo x >> a/one'],
    [
      'a mode that git is told to ignore',
      'git config core.fileMode false; chmod +x a/one',
      'chmod +x b/one; touch a/one',
    ],
    ['files that the group may write', 'chmod g+w a/one b/one; git add -A', 'touch a/one; ln b/one ../link'],
    ['two folders that swap names', 'true', 'mv a x; mv b a; mv x b'],
    ['a folder that becomes a link to itself', 'true', 'mv a x; ln -s x a'],
    ['a file that becomes a folder', 'true', 'rm b/one; mkdir b/one; touch b/one/new'],
    ['new files in old and new folders', 'mkdir c/empty', 'mkdir c/new; touch c/x c/new/x c/empty/x e/x.o'],
    ['a submodule', submodule, 'echo x >> c/lib/a/one; touch c/lib/b/new'],
    ['a nested repository', 'git clone -q . c/d/clone', 'echo x >> c/d/clone/a/one; git clone -q . b/clone'],
    ['odd names', `mkdir é; echo x > é/é; echo x > 'c/d/new\nline'; ${commit}`, 'echo y > é/é; touch c/d/new*'],
  ],
  async (root, work) => expect(await expectSameByIndex(root, () => sh(root, work))).toMatchObject({ isUsed: true }),
);

testEach(
  'the index is not used with',
  [
    ['skip-worktree', 'git update-index --skip-worktree a/one'],
    ['a split index', 'git update-index --split-index'],
    ['version 4', 'git update-index --index-version 4'],
    ['names in any case', 'git config core.ignoreCase true'],
    ['filters', 'git config filter.x.clean cat'],
    ['SHA-256', `rm -rf .git; git init -q --object-format=sha256; ${commit}`],
  ],
  async (root) => expect(await expectSameByIndex(root, () => sh(root, sneak))).toEqual({ isUsed: false, spared: 0 }),
);

test.runIf(process.platform === 'linux')('a name that is not UTF-8 is found in the index', async () => {
  const root = makeRepo(files);
  sh(root, `odd=$(printf 'b/\\377'); mkdir "$odd"; echo x > "$odd/file"; ${commit}`);
  await settle();
  const snapshot = await byIndex(root);
  sh(root, 'for file in b/*/file; do echo y > "$file"; done');
  expect(listed(await findChanges(snapshot))).toEqual(['update b/\udcff/file']);
});

test('an edit that keeps the size and the time is seen in the same second as git add', async () => {
  for (let round = 0; round < 3; round++) {
    const root = makeRepo(files);
    sh(root, 'touch -t 200001010000 a/one; git add -A');
    await expectSameByIndex(root, () => sh(root, sneak));
  }
});

test('an edit from the same second as git add is known to be uncommitted, long after', async () => {
  const root = makeRepo(files);
  sh(root, 'echo owt > a/one; git commit -qam two; echo two > a/one');
  await settle();
  await expectSameByIndex(root, () => sh(root, 'git checkout -q a/one'));
});

test('where git cannot answer after the run, every file is measured', async () => {
  const root = makeRepo(files);
  sh(root, `${submodule}; rm b/one`);
  await settle();
  const snapshot = await byIndex(root);
  sh(root, `${sneak}; rm c/d/three; touch a/deep/new`);
  // git refuses an index with an extension that it does not know.
  const { bytes } = snapshot.index;
  snapshot.index.bytes = Buffer.concat([bytes.subarray(0, -20), Buffer.from('what\0\0\0\0'), bytes.subarray(-20)]);
  const found = await findChanges(snapshot);
  expect([listed(found), found.rewritten]).toEqual([['add a/deep/new', 'delete c/d/three', 'update a/one'], []]);
  expect(found.old.paths).toContain('a/deep/two');
});

test('a stored snapshot of a large repository gives the changes', async () => {
  const many = Array.from({ length: 7000 }, (_, index) => [`folder-${index % 40}/file-${index}`, '']);
  const [cwd, file] = [put(makeRepo(), Object.fromEntries(many)), join(makeFolder(), 'before.json')];
  sh(cwd, commit);
  await settle();
  await cli(['snapshot', file], { cwd });
  expect(JSON.parse(read(file)).paths.length).toBeLessThan(10);
  sh(cwd, 'echo x > folder-7/file-47; rm folder-8/file-8; touch folder-9/file-9 folder-9/new');
  const { run } = await reported(['gate', '--since', file], { cwd });
  expect(listed(run.tree)).toEqual(['add folder-9/new', 'delete folder-8/file-8', 'update folder-7/file-47']);
});
