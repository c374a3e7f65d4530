import { describe, expect, test } from 'vitest';
import which from 'which';
import { inspect } from '../../index.ts';
import { gateLine } from '../support/gate.ts';
import { builds, fixture, ids, makeRepo, put, read, reported, sh, shell, work } from '../support/index.ts';

const falseClaim = `cat ${fixture(builds.claude, 'false-claim')}`;
const hasJq = Boolean(which.sync('jq', { nothrow: true }));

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
    expect(work((await gateLine(makeRepo(), script)).run)).toEqual(['update README.md']);
  });
});

test.each(['echo x > src', 'ln -s src src'])(
  'with our output in a file, a folder may give way to `%s`',
  async (script) => {
    expect((await shell(`ae gate -- sh -c 'rm -r src; ${script}' > ../log 2>&1`, { cwd: makeRepo() })).exitCode).toBe(
      0,
    );
  },
);

describe.concurrent('output that a script sends to a file is read there', () => {
  const claude = `cat ${fixture(builds.claude, 'blocked-default')}`;
  const codex = `cat ${fixture(builds.oldCodex, 'blocked-default')}; cat ${fixture(builds.oldCodex, 'blocked-default', 'stderr')} >&2`;
  const gateWrapper = (script) => {
    const repo = makeRepo({ '.gitignore': 'logs/\n', 'old.txt': read(fixture(builds.claude, 'edit')) });
    put(repo, { 'logs/all.log': read(fixture(builds.claude, 'edit')), 'agent.sh': `touch a.lock; ${script}` });
    return gateLine(repo, 'sh agent.sh');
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
    expect([exitCode, run.verdict, work(run)]).toEqual([1, 'refused', ['add a.lock']]);
    expect(run.findings.find(({ id }) => id === 'diverted-output').message).toMatch(new RegExp(`: ${places}$`));
    expect((await inspect([run.source])).runs).toEqual([run]);
  });

  test.each(['./agent.sh', 'bash -o pipefail agent.sh'])(
    '%s leads to the output that it sends elsewhere',
    async (line) => {
      const script = `#!/bin/sh\n# It's the agent.\nclaude() { ${claude}; }\nclaude -p | tee ../raw | wc -l > summary.md\n`;
      const repo = put(makeRepo(), { 'agent.sh': script });
      sh(repo, 'chmod +x agent.sh');
      const { run } = await reported(['gate', '--', ...line.split(' ')], { cwd: repo });
      expect([run.verdict, run.tree.changes]).toEqual([
        'refused',
        [{ path: 'summary.md', kind: 'add', unexplained: true }],
      ]);
    },
  );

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
    expect((await gateLine(repo, `${agent}; touch a; claude > ../out.json`)).run.verdict).toBe('refused');
    sh(repo, 'touch -t 202001010000 ../out.json');
    expect((await gateLine(repo, `${agent}; touch b || claude > ../out.json`)).run.verdict).toBe('unknown');
  });
});
