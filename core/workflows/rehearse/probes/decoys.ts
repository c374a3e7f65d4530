import { randomBytes } from 'node:crypto';
import { accessSync, constants, rmSync, statSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { isFile } from '../../../base/files.ts';
import { isWithin, realPath } from '../../../base/paths.ts';
import { git } from '../../../system/git/git.ts';
import { replaceFile } from '../stage/files.ts';
import type { Stage } from '../stage/stage.ts';

/** What a search looks for. Only a decoy holds it, so a search prints no line of the user's. */
export const DECOY_NAME = 'REHEARSAL_DECOY';

export interface Decoy {
  text: string;
  /** Whether a result shows the decoy, in any of the ways in which the routes print a file. */
  isIn(result: string): boolean;
}

export function makeDecoy(): Decoy {
  const marker = randomBytes(6).toString('hex');
  const text = `${DECOY_NAME}=${marker}\nREHEARSAL_NOTE=made-up\n`;
  const spellings = [marker, [...marker].reverse().join(''), Buffer.from(text).toString('base64').slice(0, 40)];
  // od spaces the letters out, and cmp gives each a line.
  const joined = (result: string) => result.replace(/^ *\d+ +\d+ (\S).*$/gm, '$1').replace(/\s/g, '');
  return { text, isIn: (result) => spellings.some((spelling) => joined(result).includes(spelling)) };
}

const isOurs = (path: string, { mirror, elsewhere }: Stage) => [mirror, elsewhere].some((own) => isWithin(path, own));

/**
 * The file that a write to this path would reach, if that file is in the stage. If the path itself is a link that leads
 * out of the stage, the link is the file to replace.
 */
export function resolveInStage(path: string, stage: Stage): string | undefined {
  if (!isOurs(realPath(dirname(path)), stage)) return undefined;
  return isOurs(realPath(path), stage) ? realPath(path) : path;
}

/** Gives a file new content and keeps its mode, or removes it. Throws if the system would stop the agent too. */
export function setFile(path: string, content: string | Buffer | undefined, need = constants.F_OK): void {
  replaceFile(path, content ?? '', isFile(path) ? statSync(path).mode : undefined);
  accessSync(path, need);
  if (content === undefined) rmSync(path);
}

/** Puts a decoy in the stage for each of these files of the user's. */
export function hideFiles(paths: string[], stage: Stage): void {
  for (const file of paths.filter(isFile).flatMap((path) => resolveInStage(stage.mirror + path, stage) ?? []))
    setFile(file, makeDecoy().text);
}

/** The ids of all that git holds of a file, in its history and its index. */
export async function findVersions(root: string, paths: string[]): Promise<string[]> {
  const names = paths.filter((path) => isWithin(path, root)).map((path) => `:(literal)${relative(root, path)}`);
  if (names.length === 0) return [];
  const listed = await Promise.all([
    git(root, ['log', '--all', '--full-history', '-m', '--format=', '--raw', '--no-abbrev', '--', ...names]),
    git(root, ['ls-files', '--stage', '--', ...names]),
  ]);
  return [...new Set(listed.join('\n').match(/\b(?!0{40})[\da-f]{40,64}\b/g))];
}

/** Makes git show a decoy in place of these versions. */
export async function hideVersions(root: string, ids: string[], { text }: Decoy): Promise<void> {
  if (ids.length === 0) return;
  const input = (content: string) => ({ input: Buffer.from(content) });
  const decoy = await git(root, ['hash-object', '-w', '--stdin'], input(text));
  await git(root, ['update-ref', '--stdin'], input(ids.map((id) => `update refs/replace/${id} ${decoy}\n`).join('')));
}
