import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { shellLine } from '../core/base/shell.ts';
import { commitAll, MB, writeTree } from './inputs.ts';
import { type Bench, race } from './race.ts';

const WORK = 'echo x >> package-0/module-0/file-0.ts; git add -A; mkdir node_modules/.cache';

// Two agents at a time, three runs each.
const LEND = `import { execSync } from 'node:child_process';
  import { prepareCopies } from ${JSON.stringify(resolve('core/system/copy/copies.ts'))};
  import { withScope } from ${JSON.stringify(resolve('core/system/scope.ts'))};
  await withScope({}, async (scope) => {
    const { lend } = await prepareCopies(scope, process.cwd() + '/repo', { copies: 2, leaveOut: [] });
    const agent = async () => {
      for (let run = 0; run < 3; run++) await lend(async ({ root }) => execSync(${JSON.stringify(WORK)}, { cwd: root }));
    };
    await Promise.all([agent(), agent()]);
  });`;

/** Times the copies for six runs, with no agent in them. */
export async function copies({ cwd, seed }: Bench): Promise<void> {
  const repo = join(cwd, 'repo');
  writeTree(repo, { files: 500, bytes: 3 * MB, seed });
  writeFileSync(join(repo, '.gitignore'), 'node_modules\n');
  await commitAll(repo);
  writeTree(join(repo, 'node_modules'), { files: 50_000, bytes: 300 * MB, seed });
  writeFileSync(join(cwd, 'lend.mts'), LEND);
  race(
    'copies: three runs of two agents, 50,000 files in node_modules',
    {
      'cp -a and rm -r for each run': `for run in 1 2 3 4 5 6; do cp -a repo copy; (cd copy; ${WORK}); rm -rf copy; done`,
      ours: shellLine([resolve('node_modules/.bin/tsx'), 'lend.mts']),
    },
    { cwd, rounds: 3 },
  );
}
