import { chmodSync, chownSync, cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import which from 'which';
import {
  BIN,
  builds,
  cli,
  fixture,
  gateScript,
  ids,
  isRoot,
  makeFolder,
  makeRepo,
  put,
  read,
  reported,
  scratch,
  sh,
  shell,
  work,
} from '../support/index.ts';
import { codexTurn, item, patch } from '../support/logs.ts';

const falseClaim = `cat ${fixture(builds.claude, 'false-claim')}`;
const hasJq = Boolean(which.sync('jq', { nothrow: true }));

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
      ['add -é 😀 *', 'add ...', 'add __proto__', 'add a\nb'],
    ],
  ])('%s', async (_name, script, verdict, changes) => {
    const repo = makeRepo({ '.gitignore': 'coverage/\n*.pyc\nbuild/\n', 'build/kept.js': 'x\n' });
    sh(
      repo,
      'ln -s README.md link && mkfifo old-pipe && git add -f link build && git commit -qm more && echo dirty > dirty.txt && echo x >> src/utils.js',
    );
    const { run, exitCode } = await gateScript(repo, script);
    expect([run.verdict, work(run), exitCode]).toEqual([verdict, changes, verdict === 'changed' ? 0 : 1]);
    expect(ids(run).includes('head-moved')).toBe(script.includes('git commit'));
  });

  test.skipIf(process.platform === 'darwin')('names that are not UTF-8', async () => {
    const repo = makeRepo();
    sh(
      repo,
      'mkdir "$(printf "d\\377")" && echo x > "$(printf "d\\377/caf\\351")" && echo x > "$(printf "same\\376")"',
    );
    expect(work((await gateScript(repo, 'echo y > "$(printf "d\\377/caf\\351")"')).run)).toEqual([
      'update d\\xff/caf\\xe9',
    ]);
  });

  test('a plain folder has ignore rules too', async () => {
    const folder = put(makeFolder(), { '.gitignore': '\uFEFF*.tmp\r\n', 'sub/.gitignore': '!keep.tmp\n/local\n' });
    const { run } = await gateScript(folder, 'touch a.tmp sub/keep.tmp sub/local local');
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
    const { run } = await gateScript(repo, 'cd lib && touch out new.md && git commit -q --allow-empty -m x');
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
    cpSync(join(BIN, '..'), join(home, 'cli'), { recursive: true });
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
      [join(home, 'cli/bin.cjs'), 'gate', '--', 'chmod', '0', 'closed'],
      options,
    );
    expect(exitCode).toBe(1);
    expect(stderr).toMatch(/agent-envelope: unknown[\s\S]*unreadable-path.*closed/);
  });
});

describe.concurrent("the run's own log is not work", () => {
  test.each([
    `ae gate -- ${falseClaim} > log.txt 2> err.txt`,
    `ae gate -- ${falseClaim} >> old.log`,
    `ae gate -- ${falseClaim} | tee log.txt`,
    `ae gate -- sh -c 'echo warning >&2; sleep 0.1; ${falseClaim}' 2>&1 | tee -a old.log`,
    `ae gate --out records --report a.json --report out/b.md -- ${falseClaim}`,
    `ae gate -- sh -c '${falseClaim} | tee -a old.log'`,
    `ae gate -- sh -c '${falseClaim} > inside.json 2> err.log'`,
    `ae gate -- sh -c 'cat ${fixture(builds.oldCodex, 'blocked-default', 'stderr')} > noise.txt'`,
    `ae gate -- sh -c 'echo one; echo two >&2; printf "one\\ntwo\\n" > both.txt'`,
    `ae gate -- sh -c 'codex() { echo text; }; codex exec -o last.txt > out.txt 2>err.txt; echo x > last.txt'`,
    `ae gate -- sh -c '${falseClaim}; echo "Done. I added slugify to src/utils.js and the tests pass." > message.md'`,
    ...(process.platform === 'linux'
      ? [
          `ae gate -- ${falseClaim} | cat | (sleep 0.3; exec sed -u 's/./x/g' > late.txt)`.replace(
            falseClaim,
            `sh -c '${falseClaim}; sleep 1'`,
          ),
        ]
      : []),
    ...(hasJq
      ? [
          `ae gate -- ${falseClaim} | jq . > pretty.json`,
          `ae gate -- sh -c '${falseClaim}; ${falseClaim} | jq -sS . > array.json'`,
          `ae gate -- sh -c '${falseClaim}; ${falseClaim} | jq . | head -c 70 > cut.json'`,
        ]
      : []),
  ])('%s', async (line) => {
    const repo = makeRepo({ 'old.log': 'earlier\n' });
    expect((await shell(line, { cwd: repo })).exitCode).toBe(1);
    expect(sh(repo, 'git status --porcelain')).not.toBe('');
  });

  test.each([
    `${falseClaim} | tee log.txt; echo x >> README.md`,
    'echo start; echo hello; echo hello > README.md',
    'echo hello; printf hel > README.md',
    `${falseClaim}; cp ${fixture(builds.codex, 'edit')} README.md`,
    'echo hello; printf "hello\\nmore\\n" > README.md',
  ])('but real work beside it is: %s', async (script) => {
    expect(work((await gateScript(makeRepo(), script)).run)).toEqual(['update README.md']);
  });
});

describe.concurrent('output that a script sends to a file is read there', () => {
  const claude = `cat ${fixture(builds.claude, 'blocked-default')}`;
  const codex = `cat ${fixture(builds.oldCodex, 'blocked-default')}; cat ${fixture(builds.oldCodex, 'blocked-default', 'stderr')} >&2`;
  const gateWrapper = (script) => {
    const repo = makeRepo({ '.gitignore': 'logs/\n', 'old.txt': read(fixture(builds.claude, 'edit')) });
    put(repo, { 'logs/all.log': read(fixture(builds.claude, 'edit')), 'agent.sh': `touch a.lock; ${script}` });
    return gateScript(repo, 'sh agent.sh');
  };

  test.each([
    [`${claude} > out.json`, 'stdout from out.json'],
    [`${claude} >> old.txt`, 'stdout from old.txt'],
    [`${claude} > logs/run.json`, 'stdout from logs/run.json'],
    [`${claude} >> logs/all.log`, 'stdout from logs/all.log'],
    [`${claude} | tee out.json | wc -l`, 'stdout from out.json'],
    [`cat ${fixture(builds.claude, 'api-overloaded')} > 9.json; sleep 0.05; ${claude} > 1.json`, 'stdout from 1.json'],
    [`(${codex}) > out.jsonl`, 'stdout from out.jsonl'],
    [`(${codex}) > both.txt 2>&1`, 'stdout from both.txt'],
    [`(${codex}) 2> noise`, 'stderr from noise'],
    [`(${codex}) > a 2> b`, 'stdout from a, stderr from b'],
  ])('%s', async (script, places) => {
    const { run, exitCode } = await gateWrapper(script);
    expect([exitCode, run.verdict, work(run)]).toEqual([1, 'incomplete', ['add a.lock']]);
    expect(run.findings.find(({ id }) => id === 'diverted-output').message).toMatch(new RegExp(`: ${places}$`));
    expect((await reported(['inspect', run.source])).run).toEqual(run);
  });

  test('a run that was cut off there broke, though its script exits 0', async () => {
    expect((await gateWrapper(`cat ${fixture(builds.claude, 'killed')} > out.json`)).exitCode).toBe(3);
  });

  test('a copy of what came through is not read twice', async () => {
    const { run } = await gateWrapper(
      `(cat ${fixture(builds.oldCodex, 'blocked-default', 'stderr')}; (${codex}) 2> /dev/null) | tee all.txt`,
    );
    expect([run.refusals.length, ids(run).includes('diverted-output')]).toEqual([1, false]);
  });

  test('outside the tree, a redirection leads to it, unless the file is from an earlier run', async () => {
    const repo = makeRepo();
    const agent = `claude() { ${claude}; }`;
    expect((await gateScript(repo, `${agent}; touch a; claude > ../out.json`)).run.verdict).toBe('incomplete');
    sh(repo, 'touch -t 202001010000 ../out.json');
    expect((await gateScript(repo, `${agent}; touch b || claude > ../out.json`)).run.verdict).toBe('changed');
  });
});

describe.concurrent('an agent in a container, which names no workspace', () => {
  const gateLog = (script, ...events) =>
    gateScript(makeRepo(), `cat ${put(makeFolder(), { log: codexTurn(...events) })}/log; ${script}`);

  test('has its writes placed by the files that changed', async () => {
    const { run } = await gateLog('touch src/new.js', patch('completed', 'add /no-such-mount/app/src/new.js'));
    expect([run.verdict, run.signals.survived.paths, ids(run)]).toEqual(['changed', ['src/new.js'], []]);
  });

  test('is not saved by a lock file when its edit was refused', async () => {
    const command = item({ type: 'command_execution', command: 'npm i', exit_code: 0, status: 'completed' });
    const { run } = await gateLog('touch a.lock', command, patch('declined', 'update /no-such-mount/src/utils.js'));
    expect([run.verdict, run.signals.refused.paths]).toEqual(['incomplete', ['src/utils.js']]);
  });

  test('still writes outside where nothing in the tree fits', async () => {
    const { run } = await gateLog('true', patch('completed', 'add /no-such-mount/README.md'));
    expect([run.verdict, ids(run)]).toEqual(['unchanged', expect.arrayContaining(['outside-workspace'])]);
  });
});

describe.concurrent('rules', () => {
  test.each([
    [['--forbid', 'test/**'], 'rm test/a.test.js; echo x >> README.md', 'incomplete', 1],
    [['--forbid', '*.test.js'], 'rm test/a.test.js', 'incomplete', 1],
    [['--forbid', 'test'], 'touch test/cache; echo x >> README.md', 'changed', 0],
    [['--forbid', 'cache'], 'touch test/cache; echo x >> README.md', 'incomplete', 1],
    [['--forbid', '/test/**'], 'rm test/a.test.js', 'incomplete', 1],
    [['--forbid', '/a.test.js'], 'rm test/a.test.js', 'changed', 0],
    [['--forbid', '{test,spec}/**'], 'rm test/a.test.js', 'incomplete', 1],
    [['--forbid', '.'], 'touch a', 'incomplete', 1],
    [['--forbid', 'test/**'], 'echo output | tee test/a.test.js; touch a', 'incomplete', 1],
    [['--ignore', '*.lock'], 'touch src/a.lock', 'unchanged', 1],
    [['--expect', 'cache'], 'touch cache', 'changed', 0],
    [['--expect', 'src/**'], 'mkdir src/cache; touch src/cache/a.js', 'unchanged', 1],
    [['--expect', '**/*.js'], 'mkdir src/cache; touch src/cache/a.js', 'unchanged', 1],
    [['--expect', '*/cache/**'], 'mkdir src/cache; touch src/cache/a.js', 'changed', 0],
    [['--expect', '*.txt'], 'echo output | tee log.txt', 'unchanged', 1],
    [['--expect', 'log.txt'], 'echo output | tee log.txt', 'changed', 0],
    [['--forbid', 'cache/**'], 'mkdir cache; touch a cache/a', 'incomplete', 1],
    [['--expect', 'src/'], 'touch src/.hidden', 'changed', 0],
    [['--expect', 'app/[id]/(a).js'], 'mkdir -p "app/[id]" && touch "app/[id]/(a).js"', 'changed', 0],
    [['--expect', 'README.md'], 'touch src/README.md', 'incomplete', 1],
    [['--check', 'touch made-by-check'], 'true', 'unchanged', 1],
    [['--accept', 'unchanged', '--check', 'false'], 'true', 'unchanged', 1],
    [['--accept', 'unchanged,refused'], 'touch a', 'changed', 1],
    [['--fail-on', 'head-moved'], 'touch a; git add a; git commit -qm a', 'changed', 1],
    [[], 'touch a; exit 7', 'broke', 3],
  ])('%j with %s is %s', async (flags, script, verdict, exitCode) => {
    const result = await gateScript(makeRepo({ 'test/a.test.js': 'x', '.gitignore': 'cache\n' }), script, flags);
    expect([result.run.verdict, result.exitCode]).toEqual([verdict, exitCode]);
  });

  test('an absolute glob may reach the workspace through a symlink', async () => {
    const [repo, link] = [makeRepo(), join(makeFolder(), 'link')];
    sh(repo, `ln -s ${repo} ${link}`);
    expect(ids((await gateScript(link, 'rm src/utils.js', ['--forbid', `${link}/src/*`])).run)).toContain(
      'forbidden-change',
    );
  });

  test("a secret that is also one of the log's own words hides no refusal", async () => {
    const script = `cat ${fixture(builds.claudeJson, 'blocked-default')}; echo it is permission >&2; touch a.lock`;
    const { run } = await gateScript(makeRepo(), script, [], { DB_PASSWORD: 'permission' });
    expect([run.verdict, read(run.source, 'stderr')]).toEqual(['incomplete', 'it is [masked DB_PASSWORD]\n']);
  });

  test("a check's output is kept, and its end is shown", async () => {
    const { run, stderr } = await gateScript(makeRepo(), 'touch a', [
      '--check',
      'seq 1 2000; echo "2 failed" >&2; exit 1',
    ]);
    expect(read(run.source, 'check-1.txt')).toMatch(/^1\n2\n[\s\S]*2 failed/);
    expect(stderr).toMatch(/check: +2 failed/);
  });
});

describe.concurrent('gate --since', () => {
  const since = async (script, flags) => {
    const repo = makeRepo();
    await shell('ae snapshot before.json 2> snapshot.log', { cwd: repo });
    sh(repo, script);
    return reported(['gate', '--since', 'before.json', ...flags], { cwd: repo });
  };

  test('with no log and no exit code, it says that it cannot tell whether the run finished', async () => {
    const { run, exitCode, stderr } = await since('touch a', []);
    expect([exitCode, work(run), run.ending.state]).toEqual([0, ['add a'], 'unknown']);
    expect(stderr).toContain('cannot tell whether the run finished');
  });

  test("a blocked run in a container, where the workspace has another path, is not saved by a lock file's change", async () => {
    const { run } = await since('touch package-lock.json', ['--log', fixture(builds.claude, 'blocked-default')]);
    expect([run.verdict, run.signals.refused.paths]).toEqual(['incomplete', ['src/utils.js']]);
  });

  test('a workspace that is gone, as on another machine, is an error and not a tree of deletions', async () => {
    const [repo, cwd] = [makeRepo(), makeFolder()];
    const { exitCode, stderr } = await shell(
      `ae snapshot s.json --repo ${repo}; rm -rf ${repo}; ae gate --since s.json`,
      { cwd },
    );
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining('is gone')]);
  });

  test("a second gate on a snapshot does not take the first one's files for work", async () => {
    const line =
      'ae snapshot ../s; ae gate --since ../s --out first --report first.xml 2> first.txt; ae gate --since ../s';
    const { exitCode, stderr } = await shell(line, { cwd: makeRepo() });
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining('agent-envelope: unchanged')]);
  });

  test('a snapshot replaces an older one, and no other file', async () => {
    const repo = makeRepo();
    const { stdout } = await shell('for file in s.json s.json README.md; do ae snapshot $file; echo $?; done', {
      cwd: repo,
    });
    expect([stdout, read(repo, 'README.md')]).toEqual(['0\n0\n2', '# Project\n']);
  });

  test('logs are read in any order, and neither they nor the snapshot are work', async () => {
    const blocked = (file) => fixture(builds.oldCodex, 'blocked-default', file);
    const { run, exitCode } = await since(`cp ${blocked('stdout')} out; cp ${blocked('stderr')} err`, [
      '--log',
      'err',
      '--log',
      'out',
      '--exit-code',
      '0',
    ]);
    expect([exitCode, run.verdict, work(run)]).toEqual([1, 'refused', []]);
    expect(readdirSync(run.source).sort()).toEqual(['record.json', 'stderr', 'stdout']);
  });

  test.each([[['--exit-code', '1']], [['--log', fixture(builds.claude, 'killed')]]])(
    '%j makes it broke, whatever changed',
    async (flags) => {
      expect((await since('touch a', flags)).exitCode).toBe(3);
    },
  );

  test.each([
    [['--since', 'missing.json'], /missing.json does not exist/],
    [['--since', 'README.md'], /no whole snapshot/],
    [['--since', 'before.json', '--log', 'missing.log'], /missing.log does not exist/],
    [['--since', 'before.json', '--repo', '..'], /is a snapshot of/],
    [['--since', 'before.json', '--', 'true'], /Give either/],
    [['codex', 'exec'], /Give either/],
    [['codex', 'exec', '--json'], /command goes after --/],
    [['--accept', 'chagned', '--', 'true'], /Did you mean "changed"/],
    [['--expect', '', '--', 'true'], /--expect is empty/],
    [['--forbid', 'test/a.js', 'test/b.js', '--', 'true'], /Put quotes around each glob/],
    [['--forbid', '!src/**', '--', 'true'], /cannot start with "!"/],
    [['--forbid', 'test\\**', '--', 'true'], /backslash/],
    [['--forbid', 'test/**,spec/**', '--', 'true'], /is a list/],
    [['--forbid', '../other/**', '--', 'true'], /leads out of/],
    [['--', 'codex exec Go'], /put sh -c before it/],
    ...(process.platform === 'linux'
      ? ['--out', '--report'].map((flag) => [[flag, '/proc/none/a.md', '--', 'true'], /\/proc\/none/])
      : []),
    [['--report', 'a.txt', '--', 'true'], /no known ending/],
    [['--', 'no-such-agent'], /Could not start no-such-agent/],
  ])('%j is an error', async (args, message) => {
    const repo = makeRepo();
    await cli(['snapshot', 'before.json'], { cwd: repo });
    expect(await cli(['gate', ...args], { cwd: repo })).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(message),
    });
  });
});
