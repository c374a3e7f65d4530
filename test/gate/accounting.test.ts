import { chmodSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { gateLine } from '../support/gate.ts';
import { builds, fixture, gateScript, makeFolder, makeRepo, put, reported } from '../support/index.ts';
import { item, patch } from '../support/logs.ts';
import { edits, gateStandIn, runs, runsAs, says, shows, standIn, summary, unseen } from '../support/stand-in.ts';

const files = { '.gitignore': 'dist/\n*.tmp\n', 'package-lock.json': '{}\n', 'notes.md': 'old\n' };
const look = runsAs('node src', 'true');

describe.concurrent('a change is work only if the run accounts for it', () => {
  test.each([
    ['no call at all', [unseen('echo x >> README.md')], 'unknown README.md?'],
    ['an edit tool', [edits('README.md')], 'changed README.md'],
    ['a formatter', [runsAs('npm run format', 'echo x >> README.md')], 'changed README.md'],
    ['a new file that a call names', [runs('echo x > src/new.js')], 'changed src/new.js'],
    ['a name with a space', [runs('echo x > "my file.txt"')], 'changed my file.txt'],
    ['a new folder that a call names', [runsAs('make-app web', 'mkdir -p web/a; touch web/a/b')], 'changed web/a/b'],
    [
      'a new file that the message names',
      [runsAs('gen', 'touch src/a.sql'), says('Added `a.sql`.')],
      'changed src/a.sql',
    ],
    ['a message, and no call', [unseen('touch prompt.md'), says('I read prompt.md.')], 'unknown prompt.md?'],
    ['a plain word in the message', [look, unseen('touch notes'), says('See my notes.')], 'unknown notes?'],
    ['the same name in another folder', [runsAs('node lib/a.js', 'touch src/a.js')], 'unknown src/a.js?'],
    ['an old folder that a call names', [look, unseen('touch src/hook.txt')], 'unknown src/hook.txt?'],
    ['a generated file beside an edit', [edits('README.md'), runsAs('gen', 'touch a.sql')], 'changed README.md a.sql?'],
    ['a lock file', [runs('echo x >> package-lock.json')], 'unknown package-lock.json?'],
    ['a log', [runs('ls > test.log')], 'unknown test.log?'],
    ['a diff that is saved', [runs('git diff > changes.patch')], 'unknown changes.patch?'],
    ['a listing that is passed on', [runs('ls -R | sort | tee files.txt')], 'unknown files.txt?'],
    ['a commit that is saved', [runs('git show HEAD | grep . > last.diff')], 'unknown last.diff?'],
    ['a changelog that is made from the history', [runs('git log --format=%s > CHANGELOG.md')], 'changed CHANGELOG.md'],
    ['a list of authors', [runs('git log --format=%an | sort -u > AUTHORS')], 'changed AUTHORS'],
    ['a file of an earlier commit', [runs('git show HEAD:README.md > intro.txt')], 'changed intro.txt'],
    [
      'code that hands a file to a function',
      [runsAs(`python3 -c 'import release; release.stamp("README.md")'`, 'echo x | tee -a README.md >> src/utils.js')],
      'changed README.md src/utils.js?',
    ],
    ['a listing in place of an older one', [runs('git ls-files > notes.md')], 'changed notes.md'],
    ['a file that is made from a listing', [runs("ls src | sed 's/^/import /' > all.js")], 'changed all.js'],
    [
      'code that is tried out beside a test run',
      [runsAs(`npm test; node -e 'console.log(require("./src/utils.js"))'`, 'echo x >> README.md')],
      'unknown README.md?',
    ],
    [
      'code in a here-document that prints',
      [runsAs("python3 - <<'END'\nprint(open('README.md').read())\nEND", 'echo x >> README.md')],
      'unknown README.md?',
    ],
    [
      'code in a here-document that writes',
      [runsAs("python3 - <<'END'\nfor p in Path().glob('*.md'): p.write_text('x')\nEND", 'echo x >> README.md')],
      'changed README.md',
    ],
    ['a cache', [runs('mkdir __pycache__; touch __pycache__/a.pyc')], 'unknown __pycache__/a.pyc?'],
    ["the agent's housekeeping", [runs('touch .codex')], 'unknown .codex?'],
    ['an ignored file from an edit tool', [edits('a.tmp')], 'unchanged'],
    [
      'a failed edit, then the shell',
      [shows(patch('failed', 'update x.js')), runs('echo x >> README.md')],
      'changed README.md',
    ],
    [
      'a refused call',
      [shows(item({ type: 'command_execution', command: 'x', status: 'declined' })), unseen('echo x >> README.md')],
      'refused README.md?',
    ],
  ])('%s', async (_name, steps, expected) => {
    const result = await gateStandIn(makeRepo(files), steps);
    expect([summary(result), result.exitCode]).toEqual([expected, expected.startsWith('changed') ? 0 : 1]);
  });

  test.each([
    ['package-lock.json', 'echo x >> package-lock.json', 'changed package-lock.json'],
    ['*.json', 'echo x >> package-lock.json', 'unknown package-lock.json?'],
    ['src/**', 'touch src/debug.log', 'unknown src/debug.log?'],
    ['src/**', 'touch src/a.tmp', 'unchanged'],
    ['src/*.tmp', 'touch src/a.tmp', 'changed src/a.tmp'],
    ['dist', 'mkdir dist; touch dist/a.js', 'changed dist/a.js'],
    ['db/*.sql', 'mkdir db; touch db/1.sql', 'changed db/1.sql'],
  ])('--expect %s with `%s`', async (glob, script, expected) => {
    const result = await gateStandIn(makeRepo(files), [unseen(script)], { expect: [glob] });
    expect(summary(result)).toBe(expected);
  });

  test.each([
    ['echo task > prompt.md; codex exec --json', [runsAs('node x prompt.md', 'true')], 'unknown prompt.md?'],
    ['OUT=notes.md; codex exec --json | wc -l > "$OUT"', [look], 'unknown notes.md?'],
    ['codex exec --json > /dev/null', [edits('README.md')], 'changed README.md'],
    ['codex exec --json > ../out.jsonl', [edits('new.txt')], 'changed new.txt'],
  ])('in the wrapper `%s`', async (wrapper, steps, expected) => {
    expect(summary(await gateStandIn(makeRepo(files), steps, { wrapper }))).toBe(expected);
  });

  test.each([
    ['edit', 'echo x >> README.md', 'changed README.md'],
    ['no-op', 'echo x >> README.md', 'unknown README.md?'],
    ['create', 'touch report.txt', 'changed report.txt'],
  ])("Claude Code's json for %s, with `%s`", async (scenario, script, expected) => {
    expect(summary(await gateLine(makeRepo(), `${script}; cat ${fixture(builds.claudeJson, scenario)}`))).toBe(
      expected,
    );
  });

  test('a mode change alone is work where git tracks it, and nowhere else', async () => {
    const chmod = [runs('chmod +x README.md')];
    const results = [
      await gateStandIn(makeRepo(), chmod),
      await gateStandIn(put(makeFolder(), { 'README.md': '' }), chmod),
    ];
    expect(results.map(summary)).toEqual(['changed README.md', 'unknown README.md?']);
  });
});

describe.concurrent('what the gate says', () => {
  test('the --expect or the output flag that would settle it', async () => {
    const agent = `${put(makeFolder(), { claude: '#!/bin/sh\ntouch "a b.txt"; echo Done.' })}/claude`;
    chmodSync(agent, 0o755);
    const { stderr } = await reported(['gate', '--', agent, '-p', 'Create a b.txt'], { cwd: makeRepo() });
    expect(stderr).toMatch(/next: +If that is the work, add --expect 'a b.txt', or run claude with .*stream-json/);
  });

  test.each([
    ['fails', [says('There was nothing to do.')], true],
    ['passes with a message that admits failure', [edits('README.md'), says('I could not add the tests.')], true],
    ['passes', [edits('README.md'), says('Done.')], false],
  ])('the final message, where it %s', async (_name, steps, isShown) => {
    const { stderr, run } = await gateScript(makeRepo(), standIn(steps));
    expect(stderr.includes(`message: ${run.signals.prose.text}`)).toBe(isShown);
  });
});

describe.concurrent('--forbid', () => {
  const protectedFiles = { '.gitignore': '*.tmp\n*.pyc\n', 'test/a.js': 'a\n' };
  test.each([
    ['a change that nothing accounts for', 'touch test/new.js', 'incomplete'],
    [
      "a copy of the run's log",
      'echo \'{"type":"thread.started","thread_id":"thread-1"}\' > test/log.js',
      'incomplete',
    ],
    ['a folder that ignores itself', 'mkdir test/x; echo "*" > test/x/.gitignore; touch test/x/b.js', 'incomplete'],
    ['an ignored file that was there', 'echo x >> test/old.tmp', 'incomplete'],
    ['but not what a test run leaves', 'touch test/a.pyc test/new.tmp', 'changed'],
  ])('holds against %s', async (_name, script, verdict) => {
    const repo = put(makeRepo(protectedFiles), { 'test/old.tmp': '' });
    const { run } = await gateStandIn(repo, [edits('README.md'), unseen(script)], { forbid: ['test/**'] });
    expect(run.verdict).toBe(verdict);
  });

  test('is matched before a secret masks the path, and again when the record is read', async () => {
    const line = standIn([edits('src/utils.js')]);
    const { run } = await gateScript(makeRepo(), line, ['--forbid', '**/*.js'], { A_TOKEN: 'src/utils.js' });
    expect([run.verdict, (await reported(['inspect', run.source])).run.verdict]).toEqual(['incomplete', 'incomplete']);
  });
});
