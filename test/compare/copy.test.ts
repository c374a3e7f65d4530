import { existsSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkRoom, cloneFolder } from '../../core/system/copy/clone.ts';
import { prepareCopies } from '../../core/system/copy/copies.ts';
import { withScope } from '../../core/system/process/scope.ts';
import { makeFolder, makeRepo, put, sh } from '../support/index.ts';

const inCopy = (repo, use) =>
  withScope({}, async (scope) => {
    const copies = await prepareCopies(scope, repo, { copies: 1, leaveOut: [] });
    return copies.lend(async (copy) => use(copy.root, { scope, copy }));
  });

const fingerprint = (folder) => sh(folder, 'find . -type f -exec cksum {} + | sort');
const withSubmodule = (repo) => {
  sh(repo, `git -c protocol.file.allow=always submodule -q add ${makeRepo()} lib && git commit -qm lib`);
  return repo;
};
const made = (repo, line) => {
  const folder = join(makeFolder(), 'made');
  sh(repo, line.replaceAll('$TO', folder));
  return folder;
};

test.each([
  ['a plain repository', (repo) => repo],
  ['a linked worktree', (repo) => made(repo, 'git worktree add -q -b side $TO')],
  [
    'a worktree of a bare repository',
    (repo) => made(repo, 'git clone -q --bare . $TO.git && git -C $TO.git worktree add -q $TO main'),
  ],
  ['a repository with a submodule', withSubmodule],
  [
    'a worktree with a submodule',
    (repo) =>
      made(
        withSubmodule(repo),
        'git worktree add -q -b side $TO && git -C $TO -c protocol.file.allow=always submodule -q update --init',
      ),
  ],
  [
    'a clone whose reflogs are links to those of another',
    (repo) =>
      made(repo, 'git clone -q . $TO && rm -r $TO/.git/logs/refs && ln -s $PWD/.git/logs/refs $TO/.git/logs/refs'),
  ],
  ['a clone that borrows objects', (repo) => made(repo, 'git clone -q --shared . $TO')],
  ['a repository with its metadata elsewhere', (repo) => made(repo, 'git clone -q --separate-git-dir $TO.git . $TO')],
])('the copy of %s is whole, shares nothing, and cannot push', async (_name, arrange) => {
  const [main, remote] = [makeRepo({ '.gitignore': 'cache\n' }), makeFolder()];
  const repo = put(arrange(main), { cache: 'ignored', 'new.txt': 'untracked', 'README.md': 'dirty' });
  sh(remote, 'git init -q --bare');
  sh(repo, `git remote add upstream ${remote} && git add README.md`);
  const state = (folder) =>
    sh(folder, 'git --no-optional-locks status --porcelain --ignored; git branch --show-current; git log --format=%H');
  const [expected, before] = [state(repo), [main, join(repo, '..'), remote].map(fingerprint)];

  await inCopy(repo, (copy, { copy: lent }) => {
    expect(state(copy)).toBe(expected);
    expect(statSync(join(copy, 'cache')).ino).not.toBe(statSync(join(repo, 'cache')).ino);
    for (const folder of [copy, join(copy, 'lib')].filter(existsSync)) {
      expect(sh(folder, 'git rev-parse --show-toplevel; git remote')).toBe(folder);
      const places = sh(folder, 'git rev-parse --path-format=absolute --git-common-dir; git worktree list');
      for (const place of places.split('\n')) expect(place).toContain(`${lent.folder}/`);
      expect(existsSync(join(folder, '.git/objects/info/alternates'))).toBe(false);
      sh(folder, 'git fsck --no-progress && echo x >> README.md && git commit -qam work && git gc -q');
      for (const target of ['upstream', 'origin', remote])
        expect(() => sh(folder, `git push ${target} HEAD:refs/heads/x`)).toThrow();
    }
  });
  expect([main, join(repo, '..'), remote].map(fingerprint)).toEqual(before);
});

test('a link into the original leads into the copy', async () => {
  const repo = makeRepo();
  sh(
    repo,
    `ln -s ${repo}/src absolute && ln -s ../../project/README.md src/around && ln -s /usr/bin outside && mkfifo pipe`,
  );
  await inCopy(repo, (copy) => {
    const reached = ['absolute', 'src/around', 'outside'].map((link) => realpathSync(join(copy, link)));
    expect(reached).toEqual([join(copy, 'src'), join(copy, 'README.md'), realpathSync('/usr/bin')]);
  });
});

test('a folder that is copied in parts is the same, wherever it is divided', () => {
  const from = put(makeFolder(), { 'a/b/c': 'c', 'a/b/-d': 'd', 'a/.e': 'e', 'closed/f': 'f', 'odd/g': 'g', h: 'h' });
  sh(from, `mkdir empty many; ln -s a link; touch "$(printf 'odd/\\377')" || true; cd many; seq 450 | xargs touch`);
  sh(from, 'chmod 555 closed; chmod 710 a; touch -t 200001010000 . a a/b a/b/c');
  const list = (folder) =>
    sh(folder, "ls -lRAn | awk 'NF > 2 { if (/^d/) $5 = 0; print }'; ls -ld . | cut -c1-10; cat a/b/*");
  return fc.assert(
    fc.asyncProperty(fc.subarray(['a', 'a/b', 'closed', 'odd', 'empty', 'many', 'link', 'h']), async (large) => {
      const to = join(makeFolder(), 'copy');
      await cloneFolder(from, to, new Set(['', ...large]));
      expect(list(to)).toBe(list(from));
    }),
    { numRuns: 8 },
  );
});

test('too little room is said before anything is copied', async () => {
  await expect(checkRoom('/dev', makeFolder(), 1e15, 3)).rejects.toThrow(
    /3 copies of the repository need 3 PB.*TMPDIR/,
  );
});

test('a mirrored copy has the whole path of a worktree and of its main checkout, and can be lent again', async () => {
  const main = makeRepo();
  const repo = made(main, 'git worktree add -q $TO');
  await withScope({}, async (scope) => {
    const { lend, lendMirrored } = await prepareCopies(scope, repo, { copies: 1, leaveOut: [] });
    await lendMirrored(async ({ folder, root, mainRoot }) => {
      expect([root, mainRoot]).toEqual([folder + repo, folder + main]);
      sh(root, 'git rm -q README.md; git commit -qm work');
    });
    await lend(async ({ root }) =>
      expect([root.includes(repo), sh(root, 'git ls-files R*')]).toEqual([false, 'README.md']),
    );
  });
});
