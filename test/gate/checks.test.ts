import { describe, expect, test } from 'vitest';
import { ids, makeRepo, sh } from '../support/index.ts';
import { edits, gateStandIn, runs } from '../support/stand-in.ts';

const manifest = (scripts = {}, rest = {}) =>
  JSON.stringify({ scripts: { test: 'npm run -s unit', unit: 'sh ci/unit.sh', build: 'true', ...scripts }, ...rest });
const files = {
  'package.json': manifest(),
  'web/package.json': manifest({ test: 'true' }),
  'ci/unit.sh': 'true\n',
  'scripts/verify.js': '',
  'src/main.js': '',
  Makefile: 'check: lint\n\ttrue\nlint:\n\ttrue\nother:\n\ttrue\n',
  'test/a.test.js': '',
};
const replaces = (path, text) => edits(path, `printf '%s' '${text}' > ${path}`);
const appends = (path) => edits(path, `echo >> ${path}`);

// Only the words of a check matter here, so npm and make are not started.
const notRun = (check) => ({ checks: [`true || { ${check}; }`] });

describe.concurrent('a check that the run rewrote proves nothing', () => {
  test.each([
    ['npm test', replaces('package.json', manifest({ test: 'true' }))],
    ['npm t', replaces('package.json', manifest({ unit: 'true' }))],
    ['CI=1 yarn test', replaces('package.json', manifest({ pretest: 'rm -r test' }))],
    ['npm test', appends('ci/unit.sh')],
    ['cd web && npm run test', replaces('web/package.json', manifest({ test: ':' }))],
    ['bash -o pipefail ci/unit.sh', appends('ci/unit.sh')],
    ['./ci/unit.sh --all', appends('ci/unit.sh')],
    ['node scripts/verify.js', appends('scripts/verify.js')],
    ['make check', replaces('Makefile', files.Makefile.replace('lint:\n\ttrue', 'lint:\n\t:'))],
    ['make', replaces('Makefile', files.Makefile.replace('check: lint', 'check:'))],
    ['npm test', runs('rm test/a.test.js')],
  ])('%s, after $1.does', async (check, step) => {
    const { run, exitCode } = await gateStandIn(makeRepo(files), [step], notRun(check));
    expect([exitCode, run.verdict, run.findings[0].id]).toEqual([1, 'incomplete', 'check-rewritten']);
  });

  test.each([
    ['npm test', replaces('package.json', manifest({ build: 'tsc' }, { dependencies: { a: '1' } }))],
    ['npm test', edits('test/b.test.js', 'touch test/b.test.js')],
    ['node src/main.js', appends('src/main.js')],
    ['grep -q true ci/unit.sh', appends('ci/unit.sh')],
    ['make check', replaces('Makefile', files.Makefile.replace('other:\n\ttrue', 'other:\n\t:'))],
  ])('but %s stands after $1.does', async (check, step) => {
    expect((await gateStandIn(makeRepo(files), [step], notRun(check))).run.verdict).toBe('changed');
  });

  test.each([
    ['ci/unit.sh', appends('ci/unit.sh')],
    ['test/a.test.js', runs('rm test/a.test.js')],
  ])('unless --expect names %s', async (path, step) => {
    const { run } = await gateStandIn(makeRepo(files), [step], { ...notRun('npm test'), expect: [path] });
    expect(run.verdict).toBe('changed');
  });

  test('scripts that were uncommitted before the run are not its doing', async () => {
    const repo = makeRepo(files);
    sh(repo, `echo '${manifest({ test: 'true' })}' > package.json`);
    const step = replaces('package.json', manifest({ test: 'true' }, { version: '2' }));
    expect((await gateStandIn(repo, [step], notRun('npm test'))).run.verdict).toBe('changed');
  });

  test('other edits to existing tests are a finding', async () => {
    const steps = [appends('test/a.test.js'), appends('src/main.js')];
    const { run } = await gateStandIn(makeRepo(files), steps, notRun('npm test'));
    expect([run.verdict, ids(run)]).toEqual(['changed', ['tests-edited']]);
  });
});
