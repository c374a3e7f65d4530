import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { gateLine } from '../support/gate.ts';
import { builds, fixture, gateScript, ids, makeFolder, makeRepo, read, reported, sh } from '../support/index.ts';

const files = { 'test/a.test.js': 'x', '.gitignore': 'cache\n' };

describe.concurrent('rules', () => {
  test.each([
    [{ forbid: ['test/**'] }, 'rm test/a.test.js; echo x >> README.md', 'incomplete', 1],
    [{ forbid: ['*.test.js'] }, 'rm test/a.test.js', 'incomplete', 1],
    [{ forbid: ['test'] }, 'touch test/cache; echo x >> README.md', 'changed', 0],
    [{ forbid: ['cache'] }, 'touch test/cache; echo x >> README.md', 'incomplete', 1],
    [{ forbid: ['/test/**'] }, 'rm test/a.test.js', 'incomplete', 1],
    [{ forbid: ['/a.test.js'] }, 'rm test/a.test.js', 'changed', 0],
    [{ forbid: ['{test,spec}/**'] }, 'rm test/a.test.js', 'incomplete', 1],
    [{ forbid: ['.'] }, 'touch a', 'incomplete', 1],
    [{ forbid: ['test/**'] }, 'echo output | tee test/a.test.js; touch a', 'incomplete', 1],
    [{ ignore: ['*.lock'] }, 'touch src/a.lock', 'unchanged', 1],
    [{ expect: ['cache'] }, 'touch cache', 'changed', 0],
    [{ expect: ['src/**'] }, 'mkdir src/cache; touch src/cache/a.js', 'unchanged', 1],
    [{ expect: ['**/*.js'] }, 'mkdir src/cache; touch src/cache/a.js', 'unchanged', 1],
    [{ expect: ['*/cache/**'] }, 'mkdir src/cache; touch src/cache/a.js', 'changed', 0],
    [{ expect: ['*.txt'] }, 'echo output | tee log.txt', 'unchanged', 1],
    [{ expect: ['log.txt'] }, 'echo output | tee log.txt', 'changed', 0],
    [{ forbid: ['cache/**'] }, 'mkdir cache; touch a cache/a', 'incomplete', 1],
    [{ expect: ['src/'] }, 'touch src/.hidden', 'changed', 0],
    [{ expect: ['app/[id]/(a).js'] }, 'mkdir -p "app/[id]" && touch "app/[id]/(a).js"', 'changed', 0],
    [{ expect: ['README.md'] }, 'touch src/README.md', 'incomplete', 1],
  ])('%j with %s is %s', async (rules, script, verdict, exitCode) => {
    const result = await gateLine(makeRepo(files), script, rules);
    expect([result.run.verdict, result.exitCode]).toEqual([verdict, exitCode]);
  });

  test.each([
    [['--ignore', '*.md'], 'echo x >> README.md', 'unchanged', 1],
    [['--check', 'touch made-by-check'], 'true', 'unchanged', 1],
    [['--accept', 'unchanged', '--check', 'false'], 'true', 'unchanged', 1],
    [['--accept', 'unchanged,refused'], 'touch a', 'changed', 1],
    [['--fail-on', 'head-moved'], 'touch a; git add a; git commit -qm a', 'changed', 1],
    [[], 'touch a; exit 7', 'broke', 3],
  ])('%j with %s is %s', async (flags, script, verdict, exitCode) => {
    const result = await gateScript(makeRepo(files), script, flags);
    expect([result.run.verdict, result.exitCode]).toEqual([verdict, exitCode]);
  });

  test.each([
    ['test\\**', /backslash/],
    ['test/**,spec/**', /is a list/],
    ['a.js, b.js', /is a list/],
    ['test/** docs/**', /is a list/],
    ['“test/**”', /can never match/],
    ['.git/hooks/**', /can never match/],
    ['/etc/**', /leads out of/],
    ['../other/**', /leads out of/],
  ])('the glob %s is refused', async (glob, message) => {
    await expect(gateLine(makeFolder(), 'true', { forbid: [glob] })).rejects.toThrow(message);
  });

  test('an absolute glob may reach the workspace through a symlink', async () => {
    const [repo, link] = [makeRepo(), join(makeFolder(), 'link')];
    sh(repo, `ln -s ${repo} ${link}`);
    expect(ids((await gateScript(link, 'rm src/utils.js', ['--forbid', `${link}/src/*`])).run)).toContain(
      'forbidden-change',
    );
  });

  test("a secret that is also one of the log's own words hides no refusal", async () => {
    const script = `cat ${fixture(builds.claudeJson, 'blocked-default')}; echo DB_PASSWORD=permission >&2; touch a.lock`;
    const { run } = await gateScript(makeRepo(), script, [], { DB_PASSWORD: 'permission' });
    expect([run.verdict, read(run.source, 'stderr')]).toEqual(['refused', 'DB_PASSWORD=[masked DB_PASSWORD]\n']);
  });

  test("a secret that is also the name of a record's field leaves the record whole", async () => {
    const { run } = await gateScript(makeRepo(), 'rm README.md', ['--forbid', '*.md'], { DB_PASSWORD: 'platform' });
    expect([run.verdict, (await reported(['inspect', run.source])).run.verdict]).toEqual(['incomplete', 'incomplete']);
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
