import { join } from 'node:path';
import { expect } from 'vitest';
import { builtInAdapters } from '../../adapters/index.ts';
import { reportOnRecords } from '../../core/analysis/report.ts';
import { run } from '../../core/run/run.ts';
import { prepareCopies } from '../../core/system/copy/copies.ts';
import { withScope } from '../../core/system/process/scope.ts';
import { cleanEnv, makeFolder, sh } from '../support/index.ts';
import { runs, standIn } from '../support/stand-in.ts';

export const SECRET = 'made-up-0123456789';

/** Each file's bytes and executable bit, and each link's target. */
export const describeTree = (folder) =>
  sh(
    folder,
    String.raw`{ find . -name .git -prune -o -type f -exec cksum {} + -perm -100 -print
      find . -name .git -prune -o -type l -exec sh -c 'echo "$1 -> $(readlink "$1")"' sh {} \; ; } | LC_ALL=C sort`,
  );

/** Has a stand-in agent run a shell line in a copy. Gives the run as reported, with the tree that it left. */
export const doWork = (repo, line, rules = {}) =>
  withScope({ parent: makeFolder() }, async (scope) => {
    const copies = await prepareCopies(scope, repo, { copies: 1, leaveOut: [] });
    return copies.lend(async (copy) => {
      const command = ['sh', '-c', standIn([runs(line)])];
      const { stored } = await run(scope, {
        workspace: { root: copy.root, cwd: copy.root },
        copy,
        env: cleanEnv({ MY_TOKEN: SECRET }),
        command: ({ start }) => start({ command, stdin: '' }),
        rules,
        adapters: builtInAdapters,
        folder: join(makeFolder(), 'record'),
        asked: { command: ['codex'] },
      });
      expect(stored.record.exit.code).toBe(0);
      const [reported] = (await reportOnRecords([stored], builtInAdapters)).runs;
      return Object.defineProperty(reported, 'left', { value: describeTree(copy.root) });
    });
  });

export const apply = (repo, { patch }) => patch && sh(repo, `git apply ${patch} 2>&1`);

/** Does the work, applies its patch to the original, and expects the same tree there as in the copy. */
export async function applyWork(repo, line) {
  const done = await doWork(repo, line);
  apply(repo, done);
  expect(describeTree(repo)).toBe(done.left);
  return done;
}
