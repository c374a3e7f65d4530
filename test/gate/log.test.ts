import { describe, expect, test } from 'vitest';
import { inspect } from '../../index.ts';
import { gateLine } from '../support/gate.ts';
import { builds, fixture, ids, makeRepo, put, read, reported, sh, work } from '../support/index.ts';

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
