import { existsSync, readlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { makeFolder, makeRepo, put, read, sh } from '../support/index.ts';
import { apply, applyWork, describeTree, doWork } from './work.ts';

const finding = (run, wanted) => run.findings.find(({ id }) => id === wanted);
const leftOutIn = (run) => /are in (\S+)$/.exec(finding(run, 'not-in-patch').message)[1];

test('the patch holds all kinds of work, committed or not, and git apply accepts it on the dirty original', async () => {
  const repo = makeRepo({ 'crlf.txt': 'a\r\nb\r\n', 'gone.txt': 'x\n', swap: 'file\n', typed: 'file\n' });
  sh(
    repo,
    `git -c protocol.file.allow=always submodule -q add ${makeRepo()} lib; git commit -qm lib; date > README.md`,
  );
  await applyWork(
    repo,
    String.raw`echo more >> README.md; printf 'a\r\nc' > crlf.txt; rm gone.txt swap typed; mkdir swap; touch swap/empty
    chmod +x src/utils.js; printf '\000\377' > 'bin ary é'; ln -s src typed; echo x >> lib/README.md
    git add -A; git commit -qm work; echo late > 'la"te'`,
  );
});

test.each([
  ['a file that it stopped ignoring', 'echo > .gitignore; mkdir out; echo a > out/a'],
  ['an ignored file that it committed', 'mkdir out; echo a > out/a; git add -f out; git commit -qm work'],
  ['a folder that became a link, though it held an ignored file and empty folders', 'rm -r old; ln -s src old'],
  ['a link that became a folder', 'rm link; mkdir link; echo a > link/utils.js'],
  ['an ignored file that became a folder', 'rm old/x.tmp; mkdir old/x.tmp; touch old/x.tmp/a; git add -f old'],
])('the patch gives %s', async (_name, work) => {
  const repo = makeRepo({ '.gitignore': 'out\n*.tmp\n', 'old/utils.js': 'old\n' });
  sh(repo, 'touch old/x.tmp; mkdir -p old/empty/deep old/other; ln -s src link');
  await applyWork(repo, work);
});

test.each([
  ['* text=auto', '', 'a\r\nb\r\n', String.raw`printf 'c\r\n' >> file`],
  ['* text=auto', '', 'a\r\nb\r\n', 'mv file moved'],
  ['* text=auto', '', 'a\r\nb\r\n', 'chmod +x file'],
  ['* text=auto', '', `a\r\n${'b\n'.repeat(9)}`, 'echo c >> file'],
  ['file eol=crlf', '', 'a\r\n', String.raw`printf 'c\r\n' >> file`],
  ['file ident', '', '$Id$\n', 'echo b >> file; git commit -qam b; rm file; git checkout file'],
  ['file working-tree-encoding=ISO-8859-1', '', Buffer.of(0xe9, 10), String.raw`printf '\350\n' >> file`],
  ['file filter=up', 'filter.up.clean "tr a-z A-Z"; git config filter.up.smudge "tr A-Z a-z"', 'a\n', 'echo b >> file'],
  ['', 'core.autocrlf true', 'a\r\n', String.raw`printf 'c\r\n' >> file`],
  ['', 'apply.whitespace fix', 'a\n', 'echo "b  " >> file'],
])('the bytes are the same with attributes "%s" and settings "%s": %j, %s', async (rule, setting, content, work) => {
  const repo = makeRepo({ '.gitattributes': `${rule}\n`, file: content });
  sh(repo, setting && `git config ${setting}`);
  await applyWork(repo, work);
});

test('the patch has what git brought, and names an uncommitted change that the run undid', async () => {
  const repo = makeRepo();
  sh(
    repo,
    'git checkout -qb other; touch brought; git add -A; git commit -qm b; git checkout -q main; date > README.md',
  );
  const run = await doWork(repo, 'git stash; git checkout -q other; echo x >> src/utils.js');
  apply(repo, run);
  expect(sh(repo, 'git status --porcelain')).toBe(' M README.md\n M src/utils.js\n?? brought');
  expect(finding(run, 'not-in-patch').paths).toEqual(['README.md']);
});

test('a file that the run only took out of git stays on disk, and is named', async () => {
  const run = await applyWork(makeRepo(), 'git rm -q --cached README.md; git commit -qm work; echo x >> src/utils.js');
  expect(finding(run, 'not-in-patch').paths).toEqual(['README.md']);
});

const onBranch = (name, text) =>
  `git checkout -qb ${name}; echo ${text} > README.md; git commit -qam work; git checkout -q main`;

test.each([
  ['in the tree and on a branch', `${onBranch('a', 'A')}; echo B > README.md`, 'B\n', { 'a/README.md': 'A\n' }],
  ['on two branches', `${onBranch('a', 'A')}; ${onBranch('b', 'B')}`, 'A\n', { 'b/README.md': 'B\n' }],
  ['alike on two branches', `${onBranch('a', 'A')}; git branch b a`, 'A\n', {}],
])('no version is lost of a file that changed %s', async (_name, work, patched, kept) => {
  const repo = makeRepo();
  const run = await doWork(repo, work);
  apply(repo, run);
  const paths = finding(run, 'not-in-patch')?.paths ?? [];
  expect(read(repo, 'README.md')).toBe(patched);
  expect(Object.fromEntries(paths.map((path) => [path, read(leftOutIn(run), path)]))).toEqual(kept);
});

test("work in a worktree does not take the place of the user's uncommitted change", async () => {
  const repo = put(makeRepo(), { 'README.md': 'mine\n' });
  const run = await doWork(repo, 'git worktree add -q wt -b fix; echo new | tee wt/README.md > wt/added');
  apply(repo, run);
  expect([read(repo, 'README.md'), read(repo, 'added')]).toEqual(['mine\n', 'new\n']);
  expect(read(leftOutIn(run), 'README.md')).toBe('new\n');
});

test('a repository with SHA-256 ids gets a patch that applies', async () => {
  const repo = put(makeFolder(), { a: '\0a', b: 'API_KEY=abcdefgh12345678\n' });
  sh(repo, 'git init -q --object-format=sha256; git add -A; git commit -qm start');
  await applyWork(repo, 'echo x >> a; echo x >> b');
});

test('a file that git apply cannot help converting is named, and kept as it is', async () => {
  const repo = makeRepo({ '.gitattributes': '*.bat eol=crlf\n' });
  const run = await doWork(repo, 'echo a > new.bat');
  apply(repo, run);
  expect([read(repo, 'new.bat'), read(leftOutIn(run), 'new.bat')]).toEqual(['a\r\n', 'a\n']);
});

test("the copy's path is in no file or link of the patch", async () => {
  const repo = makeRepo();
  put(dirname(repo), { 'common/file': '' });
  sh(repo, 'ln -s ../common common; ln -s "$PWD/src" absolute');
  const run = await doWork(
    repo,
    String.raw`printf '"\\n%s/src" %s' "$PWD" "$(cd common; pwd -P)" > text; echo "$PWD" | sed 's,/,\\/,g' > escaped
    ln -s "$PWD/src" link; mv common shared; rm absolute; printf '\000%s' "$PWD" > binary`,
  );
  apply(repo, run);
  expect(read(repo, 'text')).toBe(`"\\n${repo}/src" ${dirname(repo)}/common`);
  expect(read(repo, 'escaped')).toBe(`${repo.replaceAll('/', '\\/')}\n`);
  expect(['link', 'shared'].map((name) => readlinkSync(join(repo, name)))).toEqual([`${repo}/src`, '../common']);
  expect([existsSync(join(repo, 'absolute')), finding(run, 'not-in-patch').paths]).toEqual([false, ['binary']]);
});

test('what a patch cannot hold is named and kept, and the rest is saved', async () => {
  const repo = makeRepo({ '.gitignore': 'local.json\nnode_modules\n' });
  const common = put(join(dirname(repo), 'common'), { 'lib.js': 'old\n' });
  sh(repo, 'ln -s ../common common');
  const run = await doWork(
    repo,
    `echo x >> README.md; dd if=/dev/null of=huge bs=1 seek=600000000 2>&1; echo new > common/lib.js
    echo mine > local.json; mkdir node_modules; touch node_modules/a; mkdir git~1; touch git~1/a`,
  );
  apply(repo, run);
  expect([read(repo, 'README.md'), read(common, 'lib.js')]).toEqual(['# Project\nx\n', 'old\n']);
  const named = ['../common/lib.js', 'git~1/a', 'huge', 'local.json'];
  expect(finding(run, 'not-in-patch').paths.toSorted()).toEqual(named);
  expect(sh(leftOutIn(run), 'cat outside/common/lib.js local.json; wc -c < huge | xargs')).toBe('new\nmine\n600000000');
});

test('after an error from git the copy is kept, and the finding says where', async ({ onTestFinished }) => {
  const bin = put(makeFolder(), {
    git: `#!/bin/sh\ncase "$*" in *diff-tree*) echo broken >&2; exit 128;; esac\nexec ${sh('/', 'command -v git')} "$@"`,
  });
  sh(bin, 'chmod +x git');
  vi.stubEnv('PATH', `${bin}:${process.env.PATH}`);
  onTestFinished(() => vi.unstubAllEnvs());
  const run = await doWork(makeRepo(), 'echo x >> README.md');
  const [, kept] = /is in (\S+), .*broken/.exec(finding(run, 'copy-kept').message);
  expect([run.patch, describeTree(kept)]).toEqual([null, run.left]);
});
