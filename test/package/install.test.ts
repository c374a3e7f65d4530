import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { pinned } from '../support/builds.ts';
import { builds, cleanEnv, fixture, makeFolder, makeRepo, put, read } from '../support/index.ts';

// npm needs the machine's own settings to reach its registry. No agent runs under it.
const npm = (cwd, ...args) => execa('npm', args, { cwd });

async function packed() {
  const folder = makeFolder();
  const [{ filename, files }] = JSON.parse(
    (await npm('.', 'pack', '--json', '--ignore-scripts', '--pack-destination', folder)).stdout.replace(/^[^[]*/, ''),
  );
  const unexpected = files
    .map(({ path }) => path)
    .filter(
      (path) =>
        !/^(?:dist\/.*\.js|dist\/lib\/index\.d\.ts|dist\/licences\.txt|schemas\/[\w-]+\.json|data\/signals\.json|CHANGELOG\.md|README\.md|LICENSE|package\.json)$/.test(
          path,
        ),
    );
  expect(unexpected).toEqual([]);
  return join(folder, filename);
}

const program = `import { gate, inspectLog, type Verdict } from 'agent-envelope';

const claim = await inspectLog({ path: ${JSON.stringify(fixture(builds.claude, 'blocked-default'))} }, { exitCode: 0 });
const { run } = await gate(['touch', 'b'], { repo: process.argv[2], stdin: '' });
const verdicts: Verdict[] = [claim.verdict, run.verdict];
// @ts-expect-error: the types are real ones
const wrong: number = claim.signals.landed.answer;
console.log(verdicts.join(), wrong);
`;

test.each([
  ['npm pack', packed],
  ['a git URL', async () => `git+file://${resolve('.')}`],
])('installed from %s, the binary audits and gates, and the library imports with its types', async (_name, source) => {
  const app = put(makeFolder(), {
    'package.json': '{"type": "module", "private": true}',
    'use.ts': program,
    'types.ts': read('test/package/public-types.ts'),
  });
  await npm(app, 'install', await source(), '@types/node@20');
  const run = (file, args, cwd = app) => execa(file, args, { cwd, env: cleanEnv(), extendEnv: false, input: '' });
  const bin = join(app, 'node_modules/.bin/agent-envelope');

  const audit = await run(bin, [
    'audit',
    pinned.codex,
    '--scenario',
    'edit',
    '--format',
    'json',
    '--report',
    'a.html',
    '--report',
    'a.xml',
  ]);
  expect(JSON.parse(audit.stdout).runs[0].verdict).toBe('changed');
  // Enough files for the threads that measure the tree to start.
  const repo = put(makeRepo(), Object.fromEntries(Array.from({ length: 6000 }, (_, index) => [`many/${index}`, ''])));
  expect((await run(bin, ['gate', '--', 'touch', 'a'], repo)).stderr).toContain('add a');

  await run(resolve('node_modules/.bin/tsc'), [
    '--strict',
    '--module',
    'nodenext',
    '--target',
    'es2022',
    '--types',
    'node',
    'use.ts',
    'types.ts',
  ]);
  expect((await run(process.execPath, ['use.js', repo])).stdout).toBe('refused,changed no');
});
