import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import which from 'which';
import { openRepository } from '../../core/system/git/git.ts';
import { readReflog, readRepositoryState } from '../../core/system/git/state.ts';
import { cleanEnv, gateScript, ids, isRoot, makeFolder, makeRepo, put, read, reported, sh } from '../support/index.ts';
import { edits, gateStandIn, runs, runsAs, standIn, summary, unseen } from '../support/stand-in.ts';

const look = runsAs('npm test', 'true');
const commit = 'git add -A; git commit -qm work';
const otherBranch = `git checkout -qb other; echo other >> README.md; touch other.txt; ${commit}; git checkout -q main`;
const diverged = `${otherBranch}; touch mine.txt; ${commit}`;
const upstream = `git clone -q . ../up; (cd ../up; echo theirs >> README.md; ${commit}); git remote add origin ../up`;
const withFileUrls = 'git -c protocol.file.allow=always';
const submodule = `git clone -q . ../lib; ${withFileUrls} submodule -q add ../lib lib; ${commit}`;

async function gateAfter(setup, steps, options) {
  const repo = makeRepo();
  sh(repo, setup);
  return gateStandIn(repo, steps, options);
}

describe.concurrent('what git merely brought is no work', () => {
  test.each([
    ['a pull', upstream, [runs('git pull -q origin main')]],
    ['a pull that merges', `${upstream}; touch a; ${commit}`, [runs('git pull -q --no-rebase --no-edit origin main')]],
    ['a pull that rebases', `${upstream}; touch a; ${commit}`, [runs('git pull -q --rebase origin main')]],
    ['another branch', otherBranch, [runs('git checkout -q other')]],
    ['a fast-forward', otherBranch, [runs('git merge -q other')]],
    ['a stash', 'echo x >> README.md; touch new.txt', [runs('git stash -qu')]],
    ['a restored file', 'echo x >> README.md', [runs('git checkout -q README.md')]],
    ['a clean', 'touch new.txt', [runs('git clean -fq')]],
    [
      'a submodule',
      `${submodule}; git submodule -q deinit -f lib`,
      [runs(`${withFileUrls} submodule -q update --init`)],
    ],
    ['a sparse checkout that widens', 'git sparse-checkout set docs', [runs('git sparse-checkout disable')]],
    ['a sparse checkout that narrows', 'true', [runs('git sparse-checkout set docs')]],
    [
      'line ends',
      `echo '*.md text eol=crlf' > .gitattributes; ${commit}`,
      [runs('rm README.md; git checkout -q README.md')],
    ],
    ['a new worktree', 'true', [runs('git worktree add -q job')]],
    [
      'old changes, committed on a branch',
      'echo x >> README.md',
      [runs(`git checkout -qb fix; ${commit}; git checkout -q main`)],
    ],
    [
      "another job's branch and worktree",
      'true',
      [look, unseen(`git worktree add -q ../b; cd ../b; echo x >> README.md; ${commit}`)],
    ],
  ])('%s', async (_name, setup, steps) => {
    expect(summary(await gateAfter(setup, steps))).toBe('unchanged');
  });

  test('even where --expect names it, or the agent edited it first', async () => {
    const pulled = await gateAfter(upstream, [runs('git pull -q origin main')], { expect: ['README.md'] });
    const stashed = await gateAfter('echo x >> README.md', [edits('README.md'), unseen('git stash -q')]);
    expect([summary(pulled), summary(stashed)]).toEqual(['unchanged', 'reverted']);
  });

  test("a wrapper's merge is not the agent's", async () => {
    const result = await gateAfter(diverged, [look], { wrapper: 'git merge -q --no-edit other; codex exec --json' });
    expect(summary(result)).toBe('unknown README.md? other.txt?');
  });
});

describe.concurrent("the run's own git work counts", () => {
  test.each([
    ['an edit beside a pull', upstream, [runs('git pull -q origin main'), edits('src/utils.js')], 'src/utils.js'],
    [
      'a commit that is then rebased',
      upstream,
      [edits('src/utils.js'), runs(`${commit}; git pull -q --rebase origin main`)],
      'src/utils.js',
    ],
    [
      'a revert',
      `touch bad.txt; ${commit}; git rm -q bad.txt; ${commit}`,
      [runs('git revert --no-edit HEAD')],
      'bad.txt',
    ],
    [
      'a commit with no reflog',
      'git config core.logAllRefUpdates false; rm -r .git/logs',
      [edits('README.md'), runs(commit)],
      'README.md',
    ],
    ['a merge', diverged, [runs('git merge -q --no-edit other')], 'README.md other.txt'],
    [
      'a newer submodule',
      `${submodule}; cd ../lib; echo x >> README.md; ${commit}`,
      [runs(`${withFileUrls} submodule -q update --remote`)],
      'lib/README.md',
    ],
    [
      'an edit that git is told not to see',
      'git update-index --assume-unchanged README.md',
      [edits('README.md')],
      'README.md',
    ],
    [
      'an edit that keeps the size and the time, where git is told to trust those',
      `git config core.trustctime false; git config core.checkStat minimal; touch -t 200001010000 README.md; git status; sleep 1`,
      [edits('README.md', "echo '# Proj3ct' > README.md; touch -t 200001010000 README.md")],
      'README.md',
    ],
    [
      'a fix that makes a file clean again',
      'echo bug >> README.md',
      [edits('README.md', "echo '# Project' > README.md")],
      'README.md',
    ],
    ['an untracked file that it removes', 'touch junk.txt', [runs('rm junk.txt')], 'junk.txt'],
    [
      'another branch',
      'true',
      [runs('git checkout -qb fix'), edits('README.md'), runs(`${commit}; git checkout -q main`)],
      'fix:README.md',
    ],
    ['a worktree inside', 'true', [runs('git worktree add -q job'), edits('job/new.txt')], 'job:new.txt'],
    [
      'a worktree outside',
      'true',
      [runs(`git worktree add -q ../job; cd ../job; echo x >> README.md; ${commit}`)],
      '../job:README.md',
    ],
    [
      'a worktree that it removed',
      'true',
      [runs(`git worktree add -qb fix ../job; cd ../job; touch a.txt; ${commit}; git worktree remove .`)],
      'fix:a.txt',
    ],
  ])('%s', async (_name, setup, steps, changes) => {
    const result = await gateAfter(setup, steps);
    expect([summary(result), ids(result.run).includes('work-elsewhere')]).toEqual([
      `changed ${changes}`,
      changes.includes(':'),
    ]);
  });

  test('checks run in its worktree, and prove nothing of work on a branch', async () => {
    const inWorktree = [runs('git worktree add -q job'), edits('job/new.txt')];
    const onBranch = [runs(`git checkout -qb fix; echo x >> README.md; ${commit}; git checkout -q main`)];
    const results = [
      await gateAfter('true', inWorktree, { checks: ['test -f new.txt'] }),
      await gateAfter('true', onBranch, { checks: ['true'] }),
    ];
    expect(results.map(({ run }) => run.verdict)).toEqual(['changed', 'incomplete']);
  });
});

test.concurrent("no program that the repository's config names is run, whoever owns it", async () => {
  const [repo, mark] = [makeRepo({ '.gitattributes': '* filter=a.b=c\n' }), `${makeFolder()}/ran`];
  for (const key of ['core.fsmonitor', 'filter.a.b=c.clean', 'filter.a.b=c.process'])
    sh(repo, `git config '${key}' 'touch ${mark}'`);
  sh(repo, `git config filter.a.b=c.required true; touch src/utils.js${isRoot ? '; chown -R 1001 .' : ''}`);
  expect([summary(await gateStandIn(repo, [edits('README.md')])), existsSync(mark)]).toEqual([
    'changed README.md',
    false,
  ]);
});

test.concurrent.each(['git clean -fdq', 'git stash -qu'])('a record in the repository outlasts `%s`', async (line) => {
  const repo = makeRepo();
  const flags = ['--out', 'gate', '--report', 'reports/junit.xml'];
  const { run, exitCode } = await gateScript(repo, standIn([runsAs('tidy', line), edits('README.md')]), flags);
  expect([exitCode, run.source, existsSync(`${repo}/reports/junit.xml`)]).toEqual([0, `${repo}/gate/run`, true]);
  expect(read(run.source, 'stdout')).toMatch(/^.*thread.started[\s\S]*turn.completed/);
});

test.concurrent("a record is read again under its gate's policy", async () => {
  const failures = async (steps, flags) => {
    const [{ run }, xml] = [await gateScript(makeRepo(), standIn(steps), flags), `${makeFolder()}/a.xml`];
    await reported(['inspect', run.source, '--report', xml]);
    return /failures="(\d)"/.exec(read(xml))[1];
  };
  expect(await failures([look], ['--accept', 'unchanged'])).toBe('0');
  expect(await failures([runs('echo x >> README.md')], ['--fail-on', 'unreported-change'])).toBe('1');
});

test.concurrent.each([
  ['a plain repository', `${otherBranch}; git commit -q --amend -m again`],
  ['a renamed branch', 'git branch -m trunk; git checkout -q --orphan new; git commit -qm first'],
  ['a linked worktree', 'git worktree add -q ../linked; cd ../linked; git commit -q --allow-empty -m x'],
])("the reflog's file has as many entries as git reads, in %s", async (_name, setup) => {
  const repository = await openRepository(sh(makeRepo(), `${setup}; pwd`));
  const { state } = await readRepositoryState(repository, '');
  expect(state.reflogLength).toBe((await readReflog(repository, 'HEAD')).length);
});

test.concurrent.each([
  ['an included file', `git config include.path other; git config -f .git/other filter.x.clean cat`],
  ["a worktree's config", 'git config extensions.worktreeConfig true; git config --worktree filter.x.clean cat'],
  ['an old form of section', `printf '[core]\\n[Filter.x] clean = cat\\n' >> .git/config`],
])('a filter is found in %s', async (_name, setup) => {
  expect((await openRepository(sh(makeRepo(), `${setup}; pwd`))).hasFilters).toBe(true);
});

test.concurrent('a gate around one edit starts git seven times', async () => {
  const [repo, bin] = [makeRepo(), makeFolder()];
  put(bin, { git: `#!/bin/sh\necho >> ${bin}/starts\nexec ${which.sync('git')} "$@"` });
  sh(bin, 'chmod +x git');
  await gateScript(repo, 'echo more >> README.md', [], { PATH: `${bin}:${cleanEnv().PATH}` });
  // On macOS, git init sets core.ignoreCase, which is one more question.
  expect(read(bin, 'starts').length).toBe(process.platform === 'darwin' ? 8 : 7);
});
