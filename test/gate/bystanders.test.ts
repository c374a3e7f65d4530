import { chmodSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { builtInAdapters } from '../../adapters/index.ts';
import { findMovedFolders } from '../../core/agent/moved-folders.ts';
import {
  builds,
  fixture,
  gateScript,
  makeFolder,
  makeRepo,
  put,
  reported,
  settingsWithHook,
  sh,
} from '../support/index.ts';
import { edits, gateStandIn, runs, runsAs, says, summary, unseen } from '../support/stand-in.ts';

const commit = 'git add -A; git commit -qm work';
const hookWrites = 'echo x >> README.md';

function repoAfter(setup, files = {}) {
  const repo = makeRepo(files);
  sh(repo, setup);
  return repo;
}

describe.concurrent("what others change beside a run is not the agent's", () => {
  test.each([
    [`/bin/bash -lc "sed -n '1,80p' README.md && rg 'a|b' src 2>/dev/null | head"`, hookWrites, 'unknown README.md?'],
    ['cat issue.json; git status --short', 'touch issue.json', 'unknown issue.json?'],
    ['npm run build', 'mkdir build; touch build/a.js', 'unknown build/a.js?'],
    [`bash -lc 'ls && sed -n -i 1p README.md'`, hookWrites, 'changed README.md'],
    ['find . -name "*.md" -exec fix {} +', hookWrites, 'changed README.md'],
    ['cp a "$PWD/new.txt"', 'touch new.txt', 'changed new.txt'],
  ])('`%s`', async (command, script, expected) => {
    expect(summary(await gateStandIn(makeRepo(), [runsAs(command, script)]))).toBe(expected);
  });

  test('but a file that an edit tool moved is', async () => {
    const result = await gateStandIn(makeRepo(), [edits('src/utils.js', 'mv src/utils.js src/text.js')]);
    expect(summary(result)).toBe('changed src/text.js src/utils.js');
  });

  test('empty dotfiles that the final message only remarks on', async () => {
    const steps = [runsAs('npm test', 'touch .bashrc'), says('I left .bashrc alone.')];
    expect(summary(await gateStandIn(makeRepo(), steps))).toBe('unknown .bashrc?');
  });

  test('a stash that the wrapper applied', async () => {
    const repo = repoAfter(`${hookWrites}; git stash -q`);
    const wrapper = 'git stash pop -q; codex exec --json';
    expect(summary(await gateStandIn(repo, [runsAs('npm test', 'true')], { wrapper }))).toBe('unknown README.md?');
  });

  const branch = (script) => `git checkout -qb other; ${script}; ${commit}; git checkout -q main`;
  test.each([
    [runsAs('npm test', 'true'), 'incomplete README.md? src/utils.js?'],
    [runs('git checkout -q --theirs README.md'), 'changed README.md src/utils.js?'],
  ])('a merge that stopped at a conflict, and then $shows.item.command', async (step, expected) => {
    const repo = repoAfter(`${branch('echo a | tee README.md src/utils.js')}; echo b > README.md; ${commit}`);
    const wrapper = 'git merge -q other > /dev/null; codex exec --json';
    expect(summary(await gateStandIn(repo, [step], { wrapper }))).toBe(expected);
  });

  test("a wrapper's merge, where the output lists no calls", async () => {
    const repo = repoAfter(`${branch(hookWrites)}; touch a; ${commit}`);
    const result = await gateScript(repo, `git merge -q --no-edit other; cat ${fixture(builds.claudeJson, 'edit')}`);
    expect(summary(result)).toBe('unknown README.md?');
  });
});

describe.concurrent('a worktree that was there before', () => {
  const withWorktree = () =>
    repoAfter('git worktree add -q trees/job; touch trees/job/old.txt', { '.gitignore': 'trees/\n' });
  const work = runs('cd trees/job; echo x >> src/utils.js; cd ../..');

  test('holds the work of this run alone, and the checks run there', async () => {
    const result = await gateStandIn(withWorktree(), [work], { checks: ['test -f old.txt'] });
    expect(summary(result)).toBe('changed trees/job:src/utils.js');
  });

  test('is held to --forbid', async () => {
    expect((await gateStandIn(withWorktree(), [work], { forbid: ['src/**'] })).run.verdict).toBe('incomplete');
  });

  test("is another job's, if the run never names it", async () => {
    const steps = [runsAs('npm test', 'true'), unseen(work.does), says('Done.')];
    expect(summary(await gateStandIn(withWorktree(), steps))).toBe('unchanged');
  });
});

describe.concurrent('a check that the run rewrote from further off', () => {
  const files = {
    Makefile: 'RUN = false\ntest:\n\t$(RUN)\n',
    'package.json': '{}',
    'web/package.json': '{"scripts":{"test":"false"}}',
  };
  test.each([
    ['make test', 'Makefile'],
    ['npm test --workspaces', 'web/package.json'],
    ['npm test --prefix=web', 'web/package.json'],
  ])('%s', async (check, path) => {
    const step = edits(path, `sed s/false/true/ ${path} > new; mv new ${path}`);
    const { run } = await gateStandIn(makeRepo(files), [step], { checks: [`true || { ${check}; }`] });
    expect([run.verdict, run.findings[0].id]).toEqual(['incomplete', 'check-rewritten']);
  });
});

test('a check proves nothing where the only work renames a test out of its sight', async () => {
  const steps = [runs('mv a.test.js a.test.js.skip')];
  const { run } = await gateStandIn(makeRepo({ 'a.test.js': '' }), steps, { checks: ['true'] });
  expect([run.verdict, run.findings[0].id]).toEqual(['incomplete', 'check-rewritten']);
});

test('the plain text of an agent is its final message, and that of a script around it is not', async () => {
  const agent = `${put(makeFolder(), { claude: '#!/bin/sh\ntouch a.txt; echo I wrote a.txt.' })}/claude`;
  chmodSync(agent, 0o755);
  const alone = await reported(['gate', '--', agent, '-p', 'Go'], { cwd: makeRepo() });
  expect([summary(alone), alone.run.signals.prose.text]).toEqual(['changed a.txt', 'I wrote a.txt.']);
  expect(summary(await gateScript(makeRepo(), `${agent} -p Go > /dev/null; git status --short`))).toBe(
    'unknown a.txt?',
  );
});

test('a review whose sandbox could not start does not pass for having changed nothing', async () => {
  const steps = [says('Every command gives `bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted`.')];
  const { exitCode, reason } = await gateStandIn(makeRepo(), steps, { accept: ['unchanged'] });
  expect([exitCode, reason]).toEqual([1, expect.stringMatching(/^the agent's sandbox could not start: bwrap/)]);
});

describe.concurrent('a file that a hook writes by name', () => {
  const hooks = (command) => settingsWithHook('Stop', command);
  const tryOut = runsAs('node src/utils.js', hookWrites);

  test.each([
    ["the project's settings", { '.codex/hooks.json': hooks(hookWrites) }, {}],
    ['TOML', { '.codex/config.toml': `[[hooks.Stop]]\nhooks = [{ command = "${hookWrites}" }]` }, {}],
    ['a file saved on Windows', { '.codex/hooks.json': Buffer.from(`\uFEFF${hooks(hookWrites)}\r\n`, 'utf16le') }, {}],
    ['a program', { '.codex/hooks.json': hooks('python3 a.py'), 'a.py': 'open("README.md", "a").write("x")' }, {}],
    ['a script in the home', {}, { '.codex/hooks.json': hooks('sh ~/after.sh'), 'after.sh': hookWrites }],
  ])('is no work, where the hook is in %s', async (_name, inProject, inHome) => {
    const env = { HOME: put(makeFolder(), inHome) };
    expect(summary(await gateStandIn(makeRepo(inProject), [tryOut], { env }))).toBe('unknown README.md?');
  });

  test("is no work, where the agent's folder was moved", async () => {
    const env = { CODEX_HOME: put(makeFolder(), { 'hooks.json': hooks(hookWrites) }) };
    expect(summary(await gateStandIn(makeRepo(), [tryOut], { env }))).toBe('unknown README.md?');
  });

  test('is looked for in a moved home that has a colon in its name', () => {
    const home = put(makeFolder(), { 'a:b/hooks.json': hooks(hookWrites) });
    expect(findMovedFolders(['.codex'], { CODEX_HOME: `${home}/a:b` })).toEqual([`${home}/a:b`]);
    expect(findMovedFolders(['.codex'], { CODEX_PLUGIN_DIRS: `${home}:${home}/none` })).toEqual([home]);
  });

  test('is looked for with no slash between braces, which would make the search walk every folder', () => {
    const globs = builtInAdapters.flatMap(({ hookFiles }) => hookFiles);
    expect(globs.filter((glob) => /\{[^}]*\/|\*\*/.test(glob))).toEqual([]);
  });

  test('is no work, where a flag holds the hook', async () => {
    const flag = `hooks.Stop=[{hooks=[{command="${hookWrites}"}]}]`;
    const wrapper = `codex exec --json -c '${flag}'`;
    expect(summary(await gateStandIn(makeRepo(), [tryOut], { wrapper }))).toBe('unknown README.md?');
  });

  test.each(['{"hooks":', `${'['.repeat(50_000)}${']'.repeat(50_000)}`])(
    'broken settings stop no gate: %#',
    async (text) => {
      const result = await gateStandIn(makeRepo({ '.codex/hooks.json': text }), [edits('README.md')]);
      expect(summary(result)).toBe('changed README.md');
    },
  );

  test.each([
    ['the agent edits it too', hookWrites, edits('README.md')],
    ['a command writes it too', hookWrites, runs(hookWrites)],
    ['the hook only reads it', 'cat README.md', tryOut],
  ])('is work where %s', async (_name, hook, step) => {
    const repo = makeRepo({ '.codex/hooks.json': hooks(hook) });
    expect(summary(await gateStandIn(repo, [step]))).toBe('changed README.md');
  });
});
