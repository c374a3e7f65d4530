import { describe, expect, test } from 'vitest';
import which from 'which';
import { gateLine } from '../support/gate.ts';
import { builds, fixture, makeRepo, sh, shell, work } from '../support/index.ts';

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
