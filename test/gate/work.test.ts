import { chmodSync, chownSync, cpSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { gateLine } from '../support/gate.ts';
import {
  BIN,
  builds,
  fixture,
  gateScript,
  ids,
  isRoot,
  makeFolder,
  makeRepo,
  put,
  reported,
  scratch,
  sh,
  work,
} from '../support/index.ts';
import { codexTurn, item, patch } from '../support/logs.ts';

const falseClaim = `cat ${fixture(builds.claude, 'false-claim')}`;

describe.concurrent('what counts as work', () => {
  test.each([
    ['nothing', 'true', 'unchanged', []],
    ['an edit', 'echo x >> README.md', 'changed', ['update README.md']],
    ['a rename', 'mv README.md NOTES.md', 'changed', ['add NOTES.md', 'delete README.md']],
    ['an empty folder', 'mkdir -p .codex/deep', 'unchanged', []],
    ['the same bytes again', 'cp README.md ../x && cat ../x > README.md', 'reverted', []],
    [
      'ignored caches',
      'mkdir -p coverage src/__pycache__ && echo x > coverage/a && echo x > src/__pycache__/a.pyc',
      'unchanged',
      [],
    ],
    [
      'a new cache that ignores itself',
      'mkdir .pytest_cache && printf "# auto\\n*\\n" > .pytest_cache/.gitignore && echo x > .pytest_cache/v',
      'unchanged',
      [],
    ],
    [
      'a file hidden by a new rule',
      'echo new.js >> .gitignore && echo x > new.js',
      'changed',
      ['update .gitignore', 'add new.js'],
    ],
    [
      'a cache whose rule was removed',
      ': > .gitignore && mkdir coverage && echo x > coverage/a',
      'changed',
      ['update .gitignore'],
    ],
    [
      'a tracked file that a rule matches',
      'echo x >> build/kept.js && echo x > build/other.js',
      'changed',
      ['update build/kept.js'],
    ],
    ['committed work', 'echo x >> README.md && git commit -qam work', 'changed', ['update README.md']],
    ['an empty commit', 'git commit -q --allow-empty -m "feat: all done"', 'unchanged', []],
    [
      'a commit of the log alone',
      `${falseClaim} | tee agent.log && git add -A && git commit -qm feature`,
      'unchanged',
      [],
    ],
    [
      'an edit that keeps size and mtime',
      'cp -p README.md ../x && printf "# Prozect\\n" > README.md && touch -r ../x README.md',
      'changed',
      ['update README.md'],
    ],
    ['the executable bit', 'chmod +x README.md', 'changed', ['update README.md']],
    ['other mode bits', 'chmod g+w README.md', 'unchanged', []],
    ['a symlink pointed elsewhere', 'ln -sfn src link', 'changed', ['update link']],
    [
      'a file that became a folder',
      'rm README.md && mkdir README.md && echo x > README.md/a',
      'changed',
      ['delete README.md', 'add README.md/a'],
    ],
    ['a pipe', 'mkfifo pipe', 'unchanged', []],
    ['a symlink loop', 'ln -s a b && ln -s b a', 'changed', ['add a', 'add b']],
    [
      'odd names',
      'echo x > "a\nb" && echo x > "-é 😀 *" && echo x > ... && echo x > __proto__',
      'changed',
      ['add -é 😀 *', 'add __proto__', 'add a\nb', 'add ...'],
    ],
  ])('%s', async (_name, script, verdict, changes) => {
    const repo = makeRepo({ '.gitignore': 'coverage/\n*.pyc\nbuild/\n', 'build/kept.js': 'x\n' });
    sh(
      repo,
      'ln -s README.md link && mkfifo old-pipe && git add -f link build && git commit -qm more && echo dirty > dirty.txt && echo x >> src/utils.js',
    );
    const { run, exitCode } = await gateLine(repo, script);
    expect([run.verdict, work(run), exitCode]).toEqual([verdict, changes, verdict === 'changed' ? 0 : 1]);
    expect(ids(run).includes('head-moved')).toBe(script.includes('git commit'));
  });

  test.skipIf(process.platform === 'darwin')('names that are not UTF-8', async () => {
    const repo = makeRepo();
    sh(
      repo,
      'mkdir "$(printf "d\\377")" && echo x > "$(printf "d\\377/caf\\351")" && echo x > "$(printf "same\\376")"',
    );
    expect(work((await gateLine(repo, 'echo y > "$(printf "d\\377/caf\\351")"')).run)).toEqual([
      'update d\\xff/caf\\xe9',
    ]);
  });

  test('a plain folder has ignore rules too', async () => {
    const folder = put(makeFolder(), { '.gitignore': '\uFEFF*.tmp\r\n', 'sub/.gitignore': '!keep.tmp\n/local\n' });
    const { run } = await gateLine(folder, 'touch a.tmp sub/keep.tmp sub/local local');
    expect(work(run)).toEqual(['add local', 'add sub/keep.tmp']);
  });

  test("the repository's own excludes and the user's are rules", async () => {
    const repo = put(makeRepo(), { '.git/info/exclude': 'mine\n' });
    const HOME = put(makeFolder(), { '.config/git/ignore': '.DS_Store\n' });
    expect((await gateScript(repo, 'touch mine .DS_Store', [], { HOME })).run.verdict).toBe('unchanged');
  });

  test('from a subfolder, the whole repository is measured and globs may start at either', async () => {
    const flags = ['--expect', 'README.md', '--forbid', './utils.js'];
    const { run } = await gateScript(join(makeRepo(), 'src'), 'echo x >> ../README.md; rm utils.js', flags);
    expect(work(run)).toEqual(['update README.md', 'delete src/utils.js']);
    expect(ids(run).filter((id) => /expect|forbid/.test(id))).toEqual(['forbidden-change']);
  });

  test("a submodule's files are work, by its own rules", async () => {
    const repo = makeRepo({ '.gitignore': '*.md\n' });
    sh(repo, `git -c protocol.file.allow=always submodule -q add ${makeRepo({ '.gitignore': 'out\n' })} lib`);
    const { run } = await gateLine(repo, 'cd lib && touch out new.md && git commit -q --allow-empty -m x');
    expect(work(run)).toEqual(['add lib/new.md']);
  });

  test('nothing in the repository is changed by the gate itself', async () => {
    const repo = makeRepo();
    const list = () => sh(repo, 'find . -type f -exec cksum {} + | sort; find . -newer ../mark');
    sh(repo, 'touch README.md; sleep 0.05; touch ../mark; sleep 0.05');
    const before = list();
    await gateScript(repo, 'true');
    expect(list()).toBe(before);
  });

  test('where only an unreadable path moved, the verdict is unknown', async () => {
    const [repo, home] = [put(makeFolder(), { 'closed/a': 'x' }), makeFolder()];
    // Nothing is unreadable to root, so root runs a copy of the binary as nobody.
    cpSync(join(BIN, '../..'), home, { recursive: true });
    put(home, { 'package.json': '{"type":"module"}' });
    if (isRoot) for (const path of [repo, join(repo, 'closed'), home]) chownSync(path, 65534, 65534);
    chmodSync(scratch, 0o755);
    const options = {
      cwd: repo,
      reject: false,
      extendEnv: false,
      env: { PATH: '/usr/bin:/bin', HOME: home },
      ...(isRoot && { uid: 65534, gid: 65534 }),
    };
    const node = isRoot ? join(home, 'node') : process.execPath;
    if (isRoot) cpSync(process.execPath, node);
    const { exitCode, stderr } = await execa(
      node,
      [join(home, 'cli/bin.js'), 'gate', '--', 'chmod', '0', 'closed'],
      options,
    );
    expect(exitCode).toBe(1);
    expect(stderr).toMatch(/agent-envelope: unknown[\s\S]*unreadable-path.*closed/);
  });
});

describe.concurrent('an agent in a container, which names no workspace', () => {
  const gateLog = (script, ...events) =>
    gateLine(makeRepo(), `cat ${put(makeFolder(), { log: codexTurn(...events) })}/log; ${script}`);

  test('has its writes placed by the files that changed', async () => {
    const { run } = await gateLog('touch src/new.js', patch('completed', 'add /no-such-mount/app/src/new.js'));
    expect([run.verdict, run.signals.survived.paths, ids(run)]).toEqual(['changed', ['src/new.js'], []]);
  });

  test('is not saved by a lock file when its edit was refused', async () => {
    const command = item({ type: 'command_execution', command: 'npm i', exit_code: 0, status: 'completed' });
    const { run } = await gateLog('touch a.lock', command, patch('declined', 'update /no-such-mount/src/utils.js'));
    expect([run.verdict, run.signals.refused.paths]).toEqual(['refused', ['src/utils.js']]);
  });

  test('breaks nothing with a path or a prompt that is too long for any disk', async () => {
    const long = 'a/'.repeat(40_000);
    const { run } = await gateLog('touch a', patch('failed', `add /${long}x`));
    const prompted = await reported(['gate', '--', 'true', long], { cwd: makeRepo() });
    expect([run.verdict, prompted.run.verdict]).toEqual(['unknown', 'unchanged']);
  });

  test('still writes outside where nothing in the tree fits', async () => {
    const { run } = await gateLog('true', patch('completed', 'add /no-such-mount/README.md'));
    expect([run.verdict, ids(run)]).toEqual(['unchanged', expect.arrayContaining(['outside-workspace'])]);
  });
});
