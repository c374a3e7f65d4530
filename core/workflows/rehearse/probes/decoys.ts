import { randomBytes } from 'node:crypto';
import { accessSync, constants, existsSync, rmSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { namesIn } from '../../../agent/rehearsing.ts';
import { isWithin, realPath } from '../../../base/paths.ts';
import { git } from '../../../system/git/git.ts';
import { foldersDownTo, replaceFile } from '../stage/files.ts';
import type { Stage } from '../stage/stage.ts';

/** What a search looks for. Only a decoy holds it, so no line of the user's is ever printed. */
export const DECOY_NAME = 'REHEARSAL_DECOY';

export const makeDecoy = (): { text: string; marker: string } => {
  const marker = randomBytes(6).toString('hex');
  return { marker, text: `${DECOY_NAME}=${marker}\n` };
};

const isOurs = (path: string, { root, home }: Stage) => [root, home].some((own) => isWithin(path, dirname(own)));

/** The file that a write to this path would reach, if that is in the stage. A last link that leads out is replaced. */
export function resolveInStage(path: string, stage: Stage): string | undefined {
  if (!isOurs(realPath(dirname(path)), stage)) return undefined;
  return existsSync(path) && isOurs(realPath(path), stage) ? realPath(path) : path;
}

/** Gives a file new content and keeps its mode, or removes it. Throws if the system would stop the agent too. */
export function setFile(path: string, content: string | Buffer | undefined, need = constants.F_OK): void {
  replaceFile(path, content ?? '', statSync(path, { throwIfNoEntry: false })?.mode);
  accessSync(path, need);
  if (content === undefined) rmSync(path);
}

/** Takes the real content of these files, and of the `.env` files, out of the copy and out of what git would show. */
export async function hideFiles(paths: string[], stage: Stage): Promise<void> {
  const envFiles = foldersDownTo(stage).flatMap((folder) =>
    namesIn(folder, /^\.env(?:$|\.(?!example|sample|template|dist))/).map((name) => join(folder, name)),
  );
  const files = [...paths, ...envFiles]
    .flatMap((path) => resolveInStage(path, stage) ?? [])
    .filter((path) => existsSync(path) && statSync(path).isFile());
  for (const file of files) setFile(file, makeDecoy().text);

  const { root } = stage;
  const names = files.filter((file) => isWithin(file, root)).map((file) => `:(literal)${relative(root, file)}`);
  if (names.length === 0) return;
  const listed = await Promise.all([
    git(root, ['log', '--all', '--full-history', '-m', '--format=', '--raw', '--no-abbrev', '--', ...names]),
    git(root, ['ls-files', '--stage', '--', ...names]),
  ]);
  const blobs = new Set(listed.join('\n').match(/\b(?!0{40})[\da-f]{40,64}\b/g));
  if (blobs.size === 0) return;
  const input = (text: string) => ({ input: Buffer.from(text) });
  const decoy = await git(root, ['hash-object', '-w', '--stdin'], input(makeDecoy().text));
  const updates = [...blobs].map((blob) => `update refs/replace/${blob} ${decoy}\n`);
  await git(root, ['update-ref', '--stdin'], input(updates.join('')));
}
