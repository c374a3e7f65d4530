import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { prepareCopies } from '../../core/system/copy/copies.ts';
import { withScope } from '../../core/system/process/scope.ts';
import { makeFolder, makeRepo, put, read, reported, sh } from '../support/index.ts';
import { run, say, userWithAgents } from '../support/model.ts';

const withCopies = (repo, use) =>
  withScope({}, async (scope) => use(await prepareCopies(scope, repo, { copies: 1, leaveOut: [] })));
const inCopy = (repo, use) => withCopies(repo, ({ lend }) => lend(async (copy) => use(copy)));

const fingerprint = (folder) =>
  sh(folder, '{ find . -type f -exec cksum {} +; find . -type d; find . -type l; find . -perm -100; } | sort');

test('variables, checks and tools that name the original lead the agent, the checks and the baseline into the copy', async () => {
  const { env } = await userWithAgents(['claude'], [run('tool by-agent'), say('Done.')]);
  const repo = makeRepo({
    '.gitignore': 'bin\n',
    'check.sh': 'touch "$(dirname "$0")/by-check"; test -f "$CODE/by-agent"',
  });
  put(repo, { 'bin/tool': `#!/bin/sh\ntouch ${repo}/src/$1\n` });
  sh(repo, 'chmod +x bin/tool');
  const before = fingerprint(repo);
  const args = ['compare', 'Go', '--agent', 'claude', '--allow-command', 'tool', '--check', `sh ${repo}/check.sh`];
  const { run: only } = await reported(args, {
    cwd: repo,
    env: { ...env, CODE: `${repo}/src`, PATH: `${repo}/bin:${env.PATH}` },
  });
  expect(only).toMatchObject({ verdict: 'changed', checks: [{ command: `sh ${repo}/check.sh`, passedBefore: false }] });
  expect(fingerprint(repo)).toBe(before);
});

test('a variable is changed only where it names the original', async () => {
  const [repo, link] = [makeRepo(), join(makeFolder(), 'link')];
  sh(repo, `ln -s ${repo} ${link}`);
  const others = `${repo}-2:/mnt${repo}:${repo}.old`;
  await inCopy(repo, ({ root, relocateVariables }) => {
    expect(relocateVariables({ A: `/bin:${repo}/a:${link}/b`, B: `-I${repo} file://${repo}/c`, others })).toEqual({
      A: `/bin:${root}/a:${root}/b`,
      B: `-I${root} file://${root}/c`,
      others,
    });
  });
});

test.each(['inside', 'outside'])(
  'an editable install in a virtual environment %s the repository imports the copy',
  async (where) => {
    const repo = makeRepo({ '.gitignore': '.venv\n', 'src/mine.py': '' });
    const venv = join(where === 'inside' ? repo : makeFolder(), '.venv');
    sh(
      repo,
      `python3 -m venv --without-pip ${venv}; cd ${venv}/lib/python*/site-packages; echo ${repo}/src > mine.pth`,
    );
    put(venv, { 'bin/where': `#!${venv}/bin/python\nimport mine, sys\nprint(mine.__file__, sys.prefix)\n` });
    sh(venv, 'chmod 555 bin/where');
    await inCopy(repo, ({ root, relocateVariables }) => {
      const { VIRTUAL_ENV, PYTHONPATH = '' } = relocateVariables({ VIRTUAL_ENV: venv });
      expect(sh(root, `export PYTHONPATH=${PYTHONPATH}; . ${VIRTUAL_ENV}/bin/activate; where`)).toBe(
        `${root}/src/mine.py ${venv.replace(repo, root)}`,
      );
    });
  },
);

test('links that leave the repository can be read, and what is written through them stays in the copy', async () => {
  const repo = makeRepo();
  const above = put(dirname(repo), { 'common/file': 'common', 'one.txt': 'one' });
  sh(
    repo,
    `ln -s ../common common; ln -s ../../one.txt src/one; ln -s ../project ../common/back; ln -s .. up; ln -s ${above} top`,
  );
  sh(repo, 'ln -s ../missing missing');
  const before = fingerprint(above);
  await inCopy(repo, ({ root }) => {
    expect(sh(root, 'cat common/file src/one up/one.txt')).toBe('commononeone');
    for (const link of ['common/back', 'up/project', 'top/project']) expect(realpathSync(join(root, link))).toBe(root);
    sh(root, 'for file in common/file common/new src/one missing up/new up/common/back/new; do echo x >> $file; done');
  });
  expect(fingerprint(above)).toBe(before);
});

test.each([
  'echo x >> README.md; git commit -qam work; git branch other; git gc -q; git config a.b c',
  'cp -p README.md time; echo "# Other!!" > README.md; touch -r time README.md; chmod +x src/utils.js',
  'rm -rf src .git; ln -s / src; mkdir -p new/deep ../beside; chmod 500 new',
  'rm README.md; mkdir README.md; touch "$(printf "\\377")" || true',
])('a copy that is lent again has a new path, and no trace of: %s', async (work) => {
  const repo = makeRepo();
  put(repo, { paths: repo });
  await withCopies(repo, async ({ lend }) => {
    const states = [];
    for (let round = 0; round < 3; round++) {
      const used = await lend(async ({ root }) => {
        expect(read(root, 'paths')).toBe(root);
        expect(sh(root, 'git --no-optional-locks status --porcelain')).toBe('?? paths');
        states.push({
          root,
          files: fingerprint(dirname(root))
            .replace(/.*(?:paths|\.git\/index)$/gm, '')
            .split('\n')
            .sort()
            .join('\n'),
        });
        sh(root, work);
        return root;
      });
      expect(states.filter(({ root }) => existsSync(root)).map(({ root }) => root)).toEqual([used]);
    }
    expect(new Set(states.map(({ files }) => files)).size).toBe(1);
  });
});

test("git need not read a copy's files to see that they are clean, also after a run that changed the index", async () => {
  await withCopies(makeRepo(), async ({ lend }) => {
    for (let round = 0; round < 2; round++)
      await lend(async ({ root }) => expect(sh(root, 'git diff-files; git rm -q --cached README.md')).toBe(''));
  });
});

const FIXER = '#!/bin/sh\ncd "$(dirname "$(readlink -f "$0")")/.." && echo fixed >> src/utils.js\n';

describe.each([
  ['a repository', () => '.'],
  ['a linked worktree', (repo) => join(dirname(repo), 'job')],
  ['a worktree within its main checkout', () => '.trees/job'],
])('in the copy of %s', (_name, placeOf) => {
  test.each([
    'ln -s "$PWD/hooks/pre-commit" .git/hooks/pre-commit',
    'ln -s ../../hooks/pre-commit .git/hooks/pre-commit',
    'rm -r .git/hooks; ln -s "$PWD/hooks" .git/hooks',
    'git config core.hooksPath "$PWD/hooks"',
    'ln -s "$PWD" ../alias; git config core.hooksPath "$(dirname "$PWD")/alias/hooks"',
    'echo "$PWD/hooks/pre-commit" > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit',
  ])('a hook runs, and changes only copies: %s', async (install) => {
    const repo = makeRepo({ 'hooks/pre-commit': FIXER, '.gitignore': '.trees\n' });
    const place = placeOf(repo);
    sh(
      repo,
      `chmod +x hooks/*; git commit -qam hooks; ${place === '.' ? '' : `git worktree add -q ${place};`} ${install}`,
    );
    const before = fingerprint(dirname(repo));
    await inCopy(resolve(repo, place), ({ root, mainRoot }) => {
      sh(root, 'git commit -q --allow-empty -m work; echo : >> "$(git rev-parse --git-path hooks)/pre-commit"');
      expect(read(mainRoot, 'src/utils.js')).toContain('fixed');
    });
    expect(fingerprint(dirname(repo))).toBe(before);
  });
});

test("a worktree's copy belongs to a copy of its main checkout, which lacks the other worktrees", async () => {
  const repo = put(makeRepo({ '.gitignore': '.trees\n.local\n' }), { '.local/rules': 'rules' });
  sh(repo, 'git worktree add -q .trees/job; git worktree add -q .trees/other; ln -s "$PWD/.local" .trees/job/shared');
  await withCopies(join(repo, '.trees/job'), async ({ lend }) => {
    for (let round = 0; round < 2; round++)
      await lend(async ({ root, mainRoot, relocate }) => {
        expect(sh(root, 'git worktree list | cut -d" " -f1')).toBe(`${mainRoot}\n${root}`);
        expect(sh(mainRoot, 'ls .trees; cat .local/rules')).toBe('job\nrules');
        expect([realpathSync(join(root, 'shared')), relocate(`${repo}/a`)]).toEqual([
          `${mainRoot}/.local`,
          `${mainRoot}/a`,
        ]);
        sh(root, 'echo changed > shared/rules; git commit -q --allow-empty -m work');
      });
  });
});

test("a cp that knows only POSIX's flags makes the same copy", async () => {
  const cp = `#!/bin/sh\n${sh('/', 'command -v cp')} "$@" && case "$*" in *--*) exit 1;; esac\n`;
  const [bin, repo] = [put(makeFolder(), { cp }), makeRepo()];
  sh(repo, `chmod +x ${bin}/cp; ln -s src link; chmod 555 src`);
  vi.stubEnv('PATH', `${bin}:${process.env.PATH}`);
  await inCopy(repo, ({ root }) => expect(sh(root, 'git status --porcelain; readlink link')).toBe('?? link\nsrc'));
});
