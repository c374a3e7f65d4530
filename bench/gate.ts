import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { commitAll, MB, writeTree } from './inputs.ts';
import { type Bench, BIN, libraryLine, race, time } from './race.ts';

const EDIT = 'echo x >> package-0/module-0/file-0.ts';
const SHA256 = process.platform === 'darwin' ? 'shasum -a 256' : 'sha256sum';
const around = (measure: string) => `${measure}; ${EDIT}; ${measure}`;

const lines = {
  gate: `${BIN} gate -- sh -c '${EDIT}'`,
  'gate, library': libraryLine(`process.exitCode = (await ae.gate(['sh', '-c', '${EDIT}'])).exitCode`),
  'find | sort | xargs sha256sum, twice': around(
    `find . -name .git -prune -o -type f -print0 | sort -z | xargs -0 ${SHA256}`,
  ),
};
const inGit = {
  ...lines,
  'git status, twice (sees less)': around('git status --porcelain'),
  'snapshot, then gate --since': `${BIN} snapshot ../before.json; ${EDIT}; ${BIN} gate --since ../before.json`,
};

/** Times `gate` around an edit of one file. */
export async function gate({ cwd, seed }: Bench): Promise<void> {
  const [small, large] = [join(cwd, 'small'), join(cwd, 'large')];
  writeTree(small, { files: 500, bytes: 3.2 * MB, seed });
  // git reads a file again and again if it was written in the same second as the index.
  await setTimeout(1000);
  await commitAll(small);
  race('gate: 500 files, 3 MB, in git', inGit, small);

  writeTree(large, { files: 50_000, bytes: 320 * MB, seed });
  race('gate: 50,000 files, 320 MB, in a plain folder', lines, large);
  await commitAll(large);
  race('gate: the same in git', inGit, large);
  const editMany = `${BIN} gate -- sh -c 'for file in package-1?/*/*; do echo x >> $file; done'`;
  time(editMany, large);
  race('gate: the same with 5,000 dirty files', { ...lines, 'gate, which edits them all again': editMany }, large);
}
