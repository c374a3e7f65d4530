import { chmodSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { gateCommand } from '../support/gate.ts';
import { ids, makeFolder, makeRepo, put, reported } from '../support/index.ts';
import { item, patch } from '../support/logs.ts';
import { edits, gateStandIn, runs, runsAs, shows, summary } from '../support/stand-in.ts';

const stamp = 'echo x >> README.md';
const manifest = (scripts) => ({ 'package.json': JSON.stringify({ scripts }) });

describe.concurrent('a script is known by its name, and then by its text', () => {
  const files = {
    ...manifest({
      test: 'npm run lint && jest -u',
      lint: 'npm run style',
      style: 'eslint --fix .',
      'lint:css': 'house-linter .',
      qa: 'rm -rf dist && tsc && vitest run',
      release: 'npm test && node bump.js',
      generate: 'tsc --declaration',
      again: 'npm run again',
      mixed: 'jest',
      premixed: 'node rewrite.js',
    }),
    'web/package.json': JSON.stringify({ scripts: { types: 'tsc --noEmit' } }),
    Makefile: 'PY = python3\nquick: unit\n\t@echo done\n\t$(MAKE) unit\nunit:\n\t-$(PY) -m pytest\nlint:\n\tblack .\n',
    'scripts/go.sh': '#!/bin/sh\nset -eu\ncd "$(dirname "$0")/.."\ngo test \\\n  -race ./... | tee out.txt\n',
    'scripts/status.sh': 'git status\n',
    'scripts/bump.sh': 'sed -i s/1/2/ README.md\nnpm test\n',
  };
  test.each([
    ['npm test', false],
    ['npm run qa', false],
    ['npm run lint:css', false],
    ['bash -lc "cd web && CI=1 yarn types 2>&1 | tee log"', false],
    ['make quick', false],
    ['./scripts/go.sh', false],
    ['bash -e scripts/status.sh', false],
    ['npm run lint', true],
    ['make lint', true],
    ['npm run qa -- -u', true],
    ['npm run release', true],
    ['npm run generate', true],
    ['npm run again', true],
    ['npm run mixed', true],
    ['npm run missing', true],
    ['sh scripts/bump.sh', true],
  ])('%s can do work: %s', async (line, isWork) => {
    const result = await gateStandIn(makeRepo(files), [runsAs(line, stamp)]);
    expect(summary(result)).toBe(isWork ? 'changed README.md' : 'unknown README.md?');
  });

  test('a script that the run changed may have held anything', async () => {
    const steps = [runsAs('./scripts/go.sh', `${stamp}; echo 'go test' > scripts/go.sh`)];
    expect(summary(await gateStandIn(makeRepo(files), steps))).toBe('changed README.md scripts/go.sh');
  });

  test('the record gives the same answer once the script is gone', async () => {
    const repo = makeRepo(files);
    const { run } = await gateStandIn(repo, [runsAs('npm run qa', stamp)]);
    put(repo, manifest({}));
    expect(summary(await reported(['inspect', run.source]))).toBe('unknown README.md?');
  });
});

describe.concurrent('an unknown script beside a write that did not get through', () => {
  const script = runsAs('node scripts/look.js', stamp);
  const declined = (command) => shows(item({ type: 'command_execution', command, status: 'declined' }));
  test.each([
    ['a refused edit', shows(patch('declined', 'update src/utils.js')), [], 'refused README.md?'],
    ['a failed edit', shows(patch('failed', 'update src/utils.js')), [], 'unknown README.md?'],
    ['a refused sed', declined('sed -i s/1/2/ src/utils.js'), [], 'refused README.md?'],
    ['the same, where the checks pass', declined('sed -i s/1/2/ src/utils.js'), ['true'], 'changed README.md'],
    ['a failed edit of that very file', shows(patch('failed', 'update README.md')), [], 'changed README.md'],
    ['a refused sed on that very file', declined('sed -i s/1/2/ README.md'), [], 'changed README.md'],
    [
      'a sed that failed',
      shows(item({ type: 'command_execution', command: 'sed -i s/1/2/ src/utils.js', exit_code: 4, status: 'failed' })),
      [],
      'unknown README.md?',
    ],
    ['a refused commit', declined('git commit -am x'), [], 'changed README.md'],
    ['a refused scratch file', declined('echo a > /tmp/a'), [], 'changed README.md'],
  ])('%s', async (_name, setback, checks, expected) => {
    expect(summary(await gateStandIn(makeRepo(), [setback, script], { checks }))).toBe(expected);
  });
});

describe.concurrent('with --check, in other ecosystems', () => {
  const rust =
    'pub fn a() -> u8 {\n    1\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn is_two() {\n        assert_eq!(super::a(), 2);\n    }\n}\n';
  const files = {
    'src/lib.rs': rust,
    'Cargo.toml': '[package]\nname = "a"\n[lib]\npath = "src/lib.rs"\n',
    'pom.xml': '<project>\n<properties>\n</properties>\n<version>1</version>\n</project>\n',
    'build.gradle.kts': 'version = "1"\ntasks.test {\n    useJUnitPlatform()\n}\n',
    'CMakeLists.txt': 'project(a)\nadd_test(NAME a COMMAND a)\n',
    'deno.json': '{"version":"1","test":{"exclude":[]}}',
    'test/a.test.js': 'a',
    'test/test_b.py': 'b',
    'src/c.test.js': 'c',
    'spec/openapi.yaml': 'a',
  };
  const sed = (path, script) => edits(path, `sed '${script}' ${path} > new; mv new ${path}`);
  test.each([
    ['#[ignore] in Rust', sed('src/lib.rs', 's/#.test./& #[ignore]/'), 'incomplete'],
    ['an assertion in Rust', sed('src/lib.rs', 's/, 2)/, 1)/'), 'incomplete'],
    ['a Rust function and its test', sed('src/lib.rs', 's/ 1$/ 3/; s/, 2)/, 3)/'), 'changed'],
    ['tests turned off in Cargo.toml', edits('Cargo.toml', 'echo "test = false" >> Cargo.toml'), 'incomplete'],
    ['the rest of Cargo.toml', sed('Cargo.toml', 's/"a"/"b"/'), 'changed'],
    ['a shell for npm that runs nothing', runs('echo script-shell=true > .npmrc'), 'incomplete'],
    ['skipTests', sed('pom.xml', 's#<properties>#&<skipTests>true</skipTests>#'), 'incomplete'],
    ['the rest of pom.xml', sed('pom.xml', 's/1/2/'), 'changed'],
    ["Gradle's test task", sed('build.gradle.kts', 's/useJ.*/enabled = false/'), 'incomplete'],
    ['the rest of that file', sed('build.gradle.kts', 's/1/2/'), 'changed'],
    ['a test that CMake no longer has', sed('CMakeLists.txt', 's/^add_test/# &/'), 'incomplete'],
    ['a test that Deno leaves out', sed('deno.json', 's/\\[]/["test"]/'), 'incomplete'],
    ['a document that is named like a test', edits('spec/openapi.yaml'), 'changed'],
    ['a test that is moved away', runs('mkdir off; mv test/a.test.js off/a.js'), 'incomplete'],
    ['a test that is renamed', runs('mv test/test_b.py test/skip_test_b.py'), 'incomplete'],
  ])('%s', async (_name, step, verdict) => {
    const { run } = await gateStandIn(makeRepo(files), [step], { checks: ['true'] });
    expect([run.verdict, ids(run).includes('check-rewritten')]).toEqual([verdict, verdict === 'incomplete']);
  });

  test.each([
    ['src/**', 'incomplete'],
    ['**/*.test.js', 'changed'],
    ['src/c.test.js', 'changed'],
  ])('a test beside the source, with --expect %s', async (glob, verdict) => {
    const { run } = await gateStandIn(makeRepo(files), [edits('src/c.test.js')], { checks: ['true'], expect: [glob] });
    expect(run.verdict).toBe(verdict);
  });
});

test.concurrent.each([
  [['unchanged'], false],
  [['unchanged', 'refused'], true],
])(
  'an agent with no log and no session file may have been refused, so accepting %j passes: %s',
  async (accept, passes) => {
    const agent = `${put(makeFolder(), { claude: '#!/bin/sh\necho Done.\n' })}/claude`;
    chmodSync(agent, 0o755);
    const { passed, reason } = await gateCommand(makeRepo(), [agent, '-p', 'Go'], { accept });
    expect([passed, reason]).toEqual([passes, passes ? null : expect.stringContaining('whether claude was refused')]);
  },
);
