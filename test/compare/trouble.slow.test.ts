import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { BIN, ids, isRoot, makeFolder, makeRepo, read, reported, sh, shell } from '../support/index.ts';
import { run, say, userWithAgents } from '../support/model.ts';

const canMount = !execaSync('unshare', ['-m', 'mount', '-t', 'tmpfs', 't', '/mnt'], { reject: false }).failed;
const compare = 'compare Go --agent claude --access default --args claude=--allowedTools=Bash --runs 2 --concurrency 1';

/** Compares two runs of a command, while the folder `$SMALL` is a disk of 20 MB. */
async function withSmallDisk(command, line) {
  const [repo, SMALL] = [makeRepo({ '.gitignore': 'node_modules\n' }), makeFolder()];
  const { env } = await userWithAgents(['claude'], ({ cwd }) => {
    // The model measures the workspace, and cannot see the small disk.
    mkdirSync(cwd, { recursive: true });
    return [run(`echo x >> README.md; ${command}`), say('Done.')];
  });
  const inner = `mount -t tmpfs -o size=20m t $SMALL; ${line} ${compare} --format json`;
  const result = await shell(`unshare -m sh -c '${inner}'`, { cwd: repo, env: { ...env, SMALL, AE: `node ${BIN}` } });
  return { ...result, runs: JSON.parse(result.stdout).runs };
}

const fill = (folder) => `mkdir -p ${folder}; cat /dev/zero > ${folder}/junk`;

test.skipIf(!canMount)("a run that fills the copies' disk keeps its patch, and the next one runs", async () => {
  const { exitCode, runs } = await withSmallDisk(fill('node_modules'), 'CLAUDE_CODE_TMPDIR=$HOME TMPDIR=$SMALL $AE');
  expect([exitCode, ...runs.map(({ patch }) => read(patch).endsWith('+x\n'))]).toEqual([0, true, true]);
});

test.skipIf(!canMount)('when --out fills up, the records go on in the state folder', async () => {
  const { exitCode, stderr, runs } = await withSmallDisk(fill('$SMALL'), 'out() { $AE "$@" --out $SMALL/out; }; out');
  expect([exitCode, ...runs.map(({ patch }) => read(patch).endsWith('+x\n'))]).toEqual([0, true, true]);
  for (const { source } of runs) expect(stderr).toContain(`so it is in ${source}`);
});

test('a run that cannot be recorded is named, and the others are reported', async () => {
  const steps = ({ nth }) => [run(nth === 0 ? 'sh remove.sh' : 'echo x >> README.md'), say('Done.')];
  const { env } = await userWithAgents(['claude'], steps);
  const { exitCode, stderr, report } = await reported(compare.split(' '), {
    cwd: makeRepo({ 'remove.sh': 'rm -rf "$PWD"' }),
    env,
  });
  expect([exitCode, report.runs.map(({ verdict }) => verdict)]).toEqual([2, ['changed']]);
  expect(stderr).toMatch(/run 1: Go: The run could not be recorded\. The agent removed its copy/);
});

test('an edit through a link that leaves the repository is a finding, and is said at once', async () => {
  const repo = makeRepo({ 'edit.sh': 'echo new > common/lib.js' });
  sh(repo, 'mkdir ../common; echo old > ../common/lib.js; ln -s ../common common');
  const { env } = await userWithAgents(['claude'], [run('sh edit.sh'), say('Done.')]);
  const { stderr, run: first } = await reported(compare.split(' '), { cwd: repo, env });
  expect(ids(first)).toContain('not-in-patch');
  expect(read(/are in (\S+)/.exec(stderr)[1], 'outside/common/lib.js')).toBe('new\n');
});

test('an ignored folder or file that cannot be read is left out with a note, and any other is an error', async () => {
  const repo = makeRepo({ '.gitignore': 'data\n*.key\n' });
  sh(repo, 'mkdir -p data/base; touch data/base/a data/b src/a.key; chmod 0 data/base src/a.key');
  const script = `
    import { prepareCopies } from '${join(process.cwd(), 'core/system/copy/copies.ts')}';
    import { withScope } from '${join(process.cwd(), 'core/system/process/scope.ts')}';
    import { readdirSync } from 'node:fs';
    await withScope({}, async (scope) => {
      const { lend } = await prepareCopies(scope, '${repo}', { copies: 1, leaveOut: [], progress: { note: console.log } });
      await lend(async ({ root }) => console.log(readdirSync(root + '/data').join()));
    });`;
  // Permissions hold root back only without these capabilities.
  const asUser = isRoot ? 'setpriv --bounding-set=-dac_override,-dac_read_search' : '';
  const copy = () => shell(`${asUser} node --import tsx --input-type=module`, { input: script });
  expect((await copy()).stdout).toMatch(/ignored and unreadable: (?=.*data\/base)(?=.*src\/a\.key).*\nb$/);
  sh(repo, 'touch secret; chmod 0 secret');
  expect((await copy()).stderr).toMatch(/Could not copy the repository.*secret/);
});
