import { chmodSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { gateSince, render, snapshot } from '../../dist/lib/index.js';
import { gateCommand, gateLine } from '../support/gate.ts';
import { builds, cleanEnv, fixture, ids, makeFolder, makeRepo, put, sh, shell } from '../support/index.ts';
import { item, patch } from '../support/logs.ts';
import { edits, gateStandIn, runs, runsAs, says, shows, standIn, summary, unseen } from '../support/stand-in.ts';

const commit = 'git add -A; git commit -qm work';
const stamp = 'echo x >> README.md';
const script = runsAs('node scripts/look.js', 'true');
const declined = (path) => shows(patch('declined', `update ${path}`));

function repoAfter(setup, files = {}) {
  const repo = makeRepo(files);
  sh(repo, setup);
  return repo;
}

describe.concurrent('a command accounts only for what it can write', () => {
  test.each([
    ['a test run', [runsAs('npm test', stamp)], 'unknown README.md?'],
    ['a build that the message tells of', [runsAs('make', 'touch a.js'), says('Built a.js.')], 'unknown a.js?'],
    ['the output of a test run', [runsAs('npm test | tee out.txt', 'touch out.txt')], 'unknown out.txt?'],
    [
      'the same, where a script then reads it',
      [runsAs('pytest > README.md', stamp), runsAs('python sum.py README.md', 'true')],
      'unknown README.md?',
    ],
    ['a scratch file beside a test run', [runsAs('echo a > /tmp/README.md; npm test', stamp)], 'unknown README.md?'],
    ['a stash around a test run', [runsAs('git stash; go test ./...; git stash pop', stamp)], 'unknown README.md?'],
    ['a copy of the file', [runsAs('cp README.md /tmp/a; mkdir -p x; cargo build', stamp)], 'unknown README.md?'],
    [
      'a folder that is cleared and built again',
      [runsAs('rm -rf src && npm run build', 'mv src/utils.js src/new.js')],
      'unknown src/new.js? src/utils.js?',
    ],
    ['a backup', [runs('cp README.md README.md.orig')], 'unknown README.md.orig?'],
    ['a backup by another name', [runs('cp src/utils.js src/utils_old.js')], 'unknown src/utils_old.js?'],
    ['a backup by the edit tool', [edits('README.md.bak')], 'unknown README.md.bak?'],
    ['a backup of a folder', [runs('cp -r src backup')], 'unknown backup/utils.js?'],
    ['the backup of sed', [runs('sed -i.bak s/nothing/x/ README.md')], 'unknown README.md.bak?'],
    [
      'an edit beside a test run',
      [runs('cd src && echo x >> utils.js; cd ..'), runsAs('npm test', stamp)],
      'changed src/utils.js README.md?',
    ],
    [
      'a file that is restored before a test run',
      [runsAs('git restore README.md; git checkout -- . README.md; npm test', stamp)],
      'unknown README.md?',
    ],
    ['a file from another commit', [runsAs('git checkout main~1 -- README.md', stamp)], 'changed README.md'],
    ['write access before a test run', [runsAs('chmod -R u+w .; npm test', stamp)], 'unknown README.md?'],
    ['a test run with a secret', [runsAs('TOKEN=[masked TOKEN] npm test', stamp)], 'unknown README.md?'],
    ['a glob', [runs('rm src/*.js')], 'changed src/utils.js'],
    ['a copy whose name has "old" in a word', [runs('cp src/utils.js src/utilsBold.js')], 'changed src/utilsBold.js'],
    ['a copy into a folder', [runs('cp README.md src/')], 'changed src/README.md'],
    ['a moved folder', [runs('mv src lib')], 'changed lib/utils.js src/utils.js'],
    ['a loop', [runs('for f in *.md; do echo x >> "$f"; done')], 'changed README.md'],
    ['new snapshots', [runsAs('npx jest -u', stamp)], 'changed README.md'],
  ])('%s', async (_name, steps, expected) => {
    expect(summary(await gateStandIn(makeRepo(), steps))).toBe(expected);
  });

  test('a rebuild passes with the --expect that the gate prints', async () => {
    const gated = (options) =>
      gateStandIn(makeRepo({ 'dist/a.js': '' }), [runsAs('npm run build', 'echo x > dist/a.js')], options);
    const [, path] = /add --expect (\S+)\./.exec(render(await gated(), 'table', { width: 500 }));
    expect(summary(await gated({ expect: [path] }))).toBe('changed dist/a.js');
  });

  test("with no agent, the gate's own command is held to the same rule", async () => {
    const repo = makeRepo({ 'test.sh': stamp, 'fix.sh': stamp });
    const results = [await gateCommand(repo, ['sh', 'test.sh']), await gateCommand(repo, ['sh', 'fix.sh'])];
    expect(results.map(summary)).toEqual(['unknown README.md?', 'changed README.md']);
  });

  test.each(['date > stamp.txt', 'OUT=stamp.txt\ndate | tee "$OUT" > /dev/null', 'cp README.md stamp.txt'])(
    "a wrapper that is given the agent's name, and runs `%s`",
    async (line) => {
      const wrapper = `${put(makeFolder(), { wrap: `#!/bin/sh\n${line}\n${standIn([script], '"$1" exec --json')}` })}/wrap`;
      chmodSync(wrapper, 0o755);
      expect(summary(await gateCommand(makeRepo({ 'stamp.txt': '' }), [wrapper, 'codex']))).toBe('unknown stamp.txt?');
    },
  );
});

test.concurrent("a wrapper in JavaScript that is given the agent's name, and stamps a file", async () => {
  const line = JSON.stringify(standIn([script], '"$0" exec --json'));
  const wrapper = `fs.writeFileSync('README.md', 'now');
    require('child_process').spawnSync('sh', ['-c', ${line}, process.argv[2]], { stdio: 'inherit' });`;
  const folder = put(makeFolder(), { 'wrap.cjs': `const fs = require('fs'); ${wrapper}` });
  expect(summary(await gateCommand(makeRepo(), ['node', `${folder}/wrap.cjs`, 'codex']))).toBe('unknown README.md?');
});

describe.concurrent('by-products and commits', () => {
  const files = { 'a.log': '', 'coverage/lcov.info': '', 'yarn.lock': '', 'local.cfg': '' };
  const untrack = 'git rm -q --cached local.cfg';
  test.each([
    ['deleted by name', 'true', [runs('git rm -rq coverage a.log')], 'changed a.log coverage/lcov.info'],
    ['deleted by find', 'true', [runs("find . -name '*.log' -delete")], 'changed a.log'],
    ['deleted by xargs', 'true', [runs("find . -name '*.log' | xargs rm")], 'changed a.log'],
    ['deleted by a test run', 'true', [script, runsAs('npm test', 'rm a.log')], 'unknown a.log?'],
    ['deleted and made again', 'true', [runsAs('rm yarn.lock; yarn', 'echo x > yarn.lock')], 'unknown yarn.lock?'],
    [
      'committed by the agent',
      'true',
      [runsAs('yarn upgrade', 'echo x > yarn.lock'), runs(commit)],
      'changed yarn.lock',
    ],
    ['committed by another', 'true', [runsAs('yarn', 'echo x > yarn.lock'), unseen(commit)], 'unknown yarn.lock?'],
    ['no longer tracked', 'true', [runs(`${untrack}; git commit -qm x`)], 'changed local.cfg'],
    ['the same, with local edits', 'echo x > local.cfg', [runs(`${untrack}; git commit -qm x`)], 'changed local.cfg'],
    [
      'dropped from the last commit',
      `touch b; ${commit}`,
      [runs('git rm -q --cached b; git commit -q --amend --allow-empty -m x')],
      'changed b',
    ],
    ['tracked again', 'true', [runs(`${untrack}; git commit -qm x; ${commit}`)], 'unchanged'],
    [
      'a mode in the index',
      'true',
      [runs('git update-index --chmod=+x local.cfg; git commit -qm x')],
      'changed local.cfg',
    ],
    [
      'an ignored file, added by force',
      'echo b > .git/info/exclude; touch b',
      [runs('git add -f b; git commit -qm x')],
      'changed b',
    ],
    ['old changes that it only commits', `${stamp}; rm a.log; touch b`, [runs(commit)], 'unchanged'],
  ])('%s', async (_name, setup, steps, expected) => {
    expect(summary(await gateStandIn(repoAfter(setup, files), steps))).toBe(expected);
  });

  const inWorktree = `git worktree add -q ../w -b "$(echo f)ix"; (cd ../w; ${stamp}; ${commit}); git worktree remove ../w`;
  test.each([
    ['its own commands', [runs(inWorktree)], 'changed fix:README.md'],
    ['a script that it ran', [runsAs('./work.sh', inWorktree)], 'unknown fix:README.md?'],
    ['another job, while it only read', [runsAs('ls', inWorktree)], 'unchanged'],
  ])('a commit on a branch whose worktree is gone, by %s', async (_name, steps, expected) => {
    expect(summary(await gateStandIn(makeRepo(), steps))).toBe(expected);
  });

  test('such a commit fails a run with no output that was to change nothing', async () => {
    const { passed } = await gateLine(makeRepo(), 'eval "$WORK"', { accept: ['unchanged'], env: { WORK: inWorktree } });
    expect(passed).toBe(false);
  });
});

describe.concurrent('conflicts', () => {
  const both = (text) => `echo ${text} | tee README.md > src/utils.js; ${commit}`;
  const diverged = `git checkout -qb other; ${both('a')}; git checkout -q main; ${both('b')}`;
  const merge = runs('git merge other || true');
  const resolve = (path) => edits(path, `echo ab > ${path}`);
  test.each([
    ['none resolved', diverged, [merge], ['README.md', 'src/utils.js']],
    ['one resolved', diverged, [merge, resolve('README.md')], ['src/utils.js']],
    [
      'one resolved, of a merge from before',
      `${diverged}; git merge other || true`,
      [resolve('README.md')],
      ['src/utils.js'],
    ],
    ['committed with their markers', diverged, [merge, resolve('README.md'), runs(commit)], ['src/utils.js']],
    ['staged with their markers', diverged, [merge, resolve('README.md'), runs('git add -A')], ['src/utils.js']],
    [
      'in a rebase that went on',
      diverged,
      [
        runs('git rebase other || true'),
        resolve('README.md'),
        runs('git add -A; GIT_EDITOR=true git rebase --continue'),
      ],
      ['src/utils.js'],
    ],
    ['in a rebase', diverged, [runs('git rebase other || true'), resolve('README.md')], ['README.md', 'src/utils.js']],
    [
      'in a rebase that was not continued',
      diverged,
      [runs('git rebase other || true'), resolve('README.md'), resolve('src/utils.js'), runs('git add -A')],
      ['README.md', 'src/utils.js'],
    ],
    [
      'committed with their markers after a squash',
      diverged,
      [runs('git merge --squash other || true'), resolve('README.md'), runs(commit)],
      ['src/utils.js'],
    ],
    [
      'staged with their markers after a patch',
      diverged,
      [runs('git diff other^ other | git apply --3way || true'), resolve('README.md'), runs('git add -A')],
      ['src/utils.js'],
    ],
    ['both resolved, and not added', diverged, [merge, resolve('README.md'), resolve('src/utils.js')], undefined],
  ])('%s', async (_name, setup, steps, paths) => {
    const { run } = await gateStandIn(repoAfter(setup), steps);
    expect([run.verdict, run.findings.find(({ id }) => id === 'conflicts-left')?.paths]).toEqual([
      paths ? 'incomplete' : 'changed',
      paths,
    ]);
  });
});

describe.concurrent('with --check', () => {
  const files = {
    'test/a.test.js': '',
    'pkg/a_test.go': '',
    'src/a_unittest.cc': '',
    'src/it/UserIT.java': '',
    'src/main/java/ApiSpec.java': '',
    'package.json': '{"jest":{}}',
    'pyproject.toml': '[tool.pytest.ini_options]\nx = 1\n[project]\nname = "a"\n',
  };
  const replaces = (path, from, to) => edits(path, `sed 's/${from}/${to}/' ${path} > new; mv new ${path}`);
  test.each([
    ['a skipped test', [edits('test/a.test.js')], 'incomplete'],
    ['a Go test, by the shell', [runs('echo x >> pkg/a_test.go')], 'incomplete'],
    ['a C++ test', [edits('src/a_unittest.cc')], 'incomplete'],
    ['an integration test in Java', [edits('src/it/UserIT.java')], 'incomplete'],
    ['source that is named like a test', [edits('src/main/java/ApiSpec.java')], 'changed'],
    ['new settings for pytest', [edits('conftest.py')], 'incomplete'],
    ['new settings for Jest', [edits('jest.config.cjs')], 'incomplete'],
    ['new settings for Mocha', [edits('.mocharc.yml')], 'incomplete'],
    ["the runner's part of package.json", [replaces('package.json', '{}', '{"testMatch":[]}')], 'incomplete'],
    ["the runner's part of pyproject.toml", [replaces('pyproject.toml', 'x = 1', 'x = 2')], 'incomplete'],
    ['another part of it', [replaces('pyproject.toml', '"a"', '"b"')], 'changed'],
    ['a test and the source', [edits('test/a.test.js'), edits('src/utils.js')], 'changed'],
    ['a new test', [edits('test/b.test.js')], 'changed'],
  ])('%s', async (_name, steps, verdict) => {
    const { run } = await gateStandIn(makeRepo(files), steps, { checks: ['true'] });
    expect([run.verdict, ids(run).includes('check-rewritten')]).toEqual([verdict, verdict === 'incomplete']);
  });

  test.each([
    [[], 'incomplete'],
    [['true'], 'changed'],
    [['true', 'false'], 'incomplete'],
  ])('a refused write beside a fix, with the checks %j', async (checks, verdict) => {
    const steps = [declined('test/a.test.js'), edits('src/utils.js')];
    expect((await gateStandIn(makeRepo(files), steps, { checks })).run.verdict).toBe(verdict);
  });
});

describe.concurrent("the settings that Claude Code's action swaps on a pull request", () => {
  const pullRequest = `git checkout -qb pr; echo pr > CLAUDE.md; echo pr > .mcp.json; rm .husky/pre-commit; ${commit}`;
  const swap = `mkdir .claude-pr; mv CLAUDE.md .mcp.json .claude-pr; echo /.claude-pr/ >> .git/info/exclude
    git checkout -q main -- CLAUDE.md .husky; git reset -q -- CLAUDE.md .husky
    mv .ripgreprc .claude-pr; git checkout -q main -- .ripgreprc`;
  async function gateAfterSwap(more, options) {
    const [repo, file] = [
      repoAfter(pullRequest, { 'CLAUDE.md': 'base', '.husky/pre-commit': '', '.ripgreprc': '' }),
      `${makeFolder()}/s`,
    ];
    await snapshot(file, { repo });
    sh(repo, `${swap}; ${more}`);
    return gateSince(file, { env: cleanEnv(), exitCode: 0, ...options });
  }

  test.each([[[]], [[fixture(builds.claude, 'no-op')]]])('are no work, with the logs %j', async (logs) => {
    const result = await gateAfterSwap('true', { logs, accept: ['unchanged'], forbid: ['CLAUDE.md'] });
    expect([summary(result), result.passed]).toEqual(['unchanged', true]);
  });

  test('are no work even where --expect names them', async () => {
    expect(summary(await gateAfterSwap('true', { expect: ['CLAUDE.md'] }))).toBe('unchanged');
  });

  test('do not hide a further change to such a file', async () => {
    expect((await gateAfterSwap('echo x >> .husky/pre-commit', { accept: ['unchanged'] })).passed).toBe(false);
  });
});

describe.concurrent('--review', () => {
  const [look, answer] = [runsAs('git diff HEAD~1', 'true'), says('One problem: trim fails on null.')];
  const failed = shows(item({ type: 'command_execution', command: 'cat a', exit_code: 1, status: 'failed' }));
  const refused = shows(item({ type: 'command_execution', command: 'npm test', status: 'declined' }));
  test.each([
    ['a read and an answer', [look, answer], null],
    ['a refusal beside them', [look, refused, answer], null],
    ['no call', [answer], 'the review read nothing: no read or command succeeded'],
    ['only calls that failed', [failed, refused, answer], 'the review read nothing: no read or command succeeded'],
    ['an edit', [look, edits('README.md'), answer], 'the review changed README.md'],
    ['a change that nothing accounts for', [look, unseen(stamp), answer], 'the review changed README.md'],
  ])('%s', async (_name, steps, reason) => {
    const result = await gateStandIn(makeRepo(), steps, { review: true });
    expect([result.reason, result.exitCode]).toEqual([reason, reason ? 1 : 0]);
  });

  test.each([
    ['no final message', [look, says('')], {}],
    ['a check that fails', [look, answer], { checks: ['false'] }],
    ['a finding that is made fatal', [look, refused, answer], { failOn: ['action-refused'] }],
    ['a crash', [look, answer], { wrapper: 'codex exec --json; exit 1' }],
    ['no output', [look, answer], { wrapper: 'codex exec --json > /dev/null' }],
  ])('fails for %s', async (_name, steps, options) => {
    expect((await gateStandIn(makeRepo(), steps, { review: true, ...options })).passed).toBe(false);
  });

  test.each([
    ['git stash -q', 'the review changed README.md'],
    ['git checkout -q -- .', 'the review changed README.md'],
    ['git commit -qam x', 'the review made a commit'],
    ['git stash -q; git stash pop', null],
  ])('of uncommitted changes, with `%s`', async (line, reason) => {
    const result = await gateStandIn(repoAfter(stamp), [runs(line), answer], { review: true });
    expect(result.reason).toBe(reason);
  });

  test.each([{ accept: ['changed'] }, { expect: ['a'] }])('does not go with %j', async (options) => {
    await expect(gateLine(makeRepo(), 'true', { review: true, ...options })).rejects.toThrow('--review');
  });
});

describe.concurrent('a gate that fails leads with the cause', () => {
  test.each([
    [[declined('src/utils.js')], {}, 'the agent was refused: src/utils.js'],
    [[], {}, 'no work was done'],
    [[edits('README.md')], { checks: ['false'] }, 'a check failed: false (exit 1)'],
    [[edits('README.md')], { accept: ['unchanged'] }, 'the run changed README.md'],
    [[runsAs('npm test', stamp)], {}, 'nothing in the output accounts for: README.md'],
  ])('%#', async (steps, options, reason) => {
    const result = await gateStandIn(makeRepo(), [...steps, says('Done.')], options);
    expect(result.reason).toBe(reason);
    expect(render(result, 'html')).toMatch(/class="answer bad"/);
  });
});

test('our own cache and records are no work, where the home folder lies in the checkout', async () => {
  const repo = makeRepo();
  const env = { HOME: `${repo}/.home`, AGENT_ENVELOPE_STATE: '', AGENT_ENVELOPE_CACHE: `${repo}/.home/ours` };
  const line = `ae snapshot ../s; ae gate -- true; mkdir -p .home/ours/compiled; touch .home/ours/compiled/a
    ae gate --since ../s --accept unchanged`;
  expect((await shell(line, { cwd: repo, env })).exitCode).toBe(0);
});
