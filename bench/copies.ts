import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { shellLine } from '../core/base/shell.ts';
import { commitAll, MB, writeTree } from './inputs.ts';
import { type Bench, race } from './race.ts';

const WORK = 'echo x >> package-0/module-0/file-0.ts; git add -A; mkdir node_modules/.cache';

const source = (path: string) => JSON.stringify(resolve('core/system', path));

// Two runs at a time. `compare` measures each one's tree before and after, and `rehearse` does not.
const LEND = `import { execSync } from 'node:child_process';
  import { prepareCopies } from ${source('copy/copies.ts')};
  import { withScope } from ${source('process/scope.ts')};
  import { findChanges } from ${source('tree/changes.ts')};
  import { takeSnapshot } from ${source('tree/snapshot.ts')};
  const [runs, command] = process.argv.slice(2);
  await withScope({}, async (scope) => {
    const { lend, lendMirrored } = await prepareCopies(scope, process.cwd() + '/repo', { copies: 2, leaveOut: [] });
    const work = async ({ root }) => {
      const before = command === 'compare' && (await takeSnapshot(root));
      execSync(${JSON.stringify(WORK)}, { cwd: root });
      if (before) await findChanges(before);
    };
    const half = async () => {
      for (let run = 0; run < runs / 2; run++) await (command === 'compare' ? lend : lendMirrored)(work);
    };
    await Promise.all([half(), half()]);
  });`;

/** Times our own share of six runs of `compare` and of ten of `rehearse`, with no agent in them. */
export async function copies({ cwd, seed }: Bench): Promise<void> {
  const repo = join(cwd, 'repo');
  writeTree(repo, { files: 500, bytes: 3 * MB, seed });
  writeFileSync(join(repo, '.gitignore'), 'node_modules\n');
  await commitAll(repo);
  writeTree(join(repo, 'node_modules'), { files: 50_000, bytes: 300 * MB, seed });
  writeFileSync(join(cwd, 'lend.mts'), LEND);
  for (const [command, runs] of Object.entries({ compare: 6, rehearse: 10 })) {
    const lines = {
      'cp -a and rm -r for each run': `for run in $(seq ${runs}); do cp -a repo copy; (cd copy; ${WORK}); rm -rf copy; done`,
      ours: shellLine([resolve('node_modules/.bin/tsx'), 'lend.mts', String(runs), command]),
    };
    race(`copies: ${runs} runs of ${command}, 50,000 files in node_modules`, lines, cwd);
  }
}
