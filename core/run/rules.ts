import { existsSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import { InputError } from '../base/errors.ts';
import { isWithin, realPath } from '../base/paths.ts';
import { matchGlobs, type Workspace } from '../model/judging/globs.ts';
import type { Selection } from '../system/tree/snapshot.ts';

/** What the user asks of a run's outcome. */
export interface Rules {
  /** Shell commands that must exit 0 afterwards. */
  checks?: readonly string[] | undefined;
  /** Globs that must each match some of the work. */
  expect?: readonly string[] | undefined;
  /** Globs that no change may match. */
  forbid?: readonly string[] | undefined;
  /** Globs for changes that are no work. */
  ignore?: readonly string[] | undefined;
}

/** Makes absolute globs start at the top of the workspace, and refuses those that could never match what was meant. */
export function checkRules<Some extends Rules>(rules: Some, workspace: Workspace): Some {
  const check = (globs: readonly string[] = []) => globs.map((glob) => checkGlob(glob, workspace));
  return { ...rules, expect: check(rules.expect), forbid: check(rules.forbid), ignore: check(rules.ignore) };
}

const mistakes: [RegExp, string][] = [
  [
    /(?:^|\/)\.git(?:\/|$)/,
    "can never match, as .git is not measured. Guard it with a --check, or with the agent's sandbox",
  ],
  [
    /^\s|\s$|[\n\r]|^['"\u2018\u201C].*['"\u2019\u201D]$/,
    'has spaces, quotes or line breaks around it, so it can never match. Take them off',
  ],
  [/^~\/|^\$[{A-Z]/, 'starts with something that only a shell expands. Start it at the top of the repository'],
  [/^\s*$/, 'is empty. Give it a path, or leave it out'],
  [/^[^{]*(?:, |\*\s+\S)/, 'is a list. Give each glob on its own, or write {a,b}'],
  [/^!(?!\()/, 'cannot start with "!". Name the paths that it should match'],
  [/\\(?:\w|\*\*)/, 'has a backslash between folders. Write "/"'],
  [/^[^{]*(?:\*[^{]*,|,[^{]*\*)/, 'is a list. Give each glob on its own, or write {a,b}'],
];

function checkGlob(glob: string, { root, cwd }: Workspace) {
  const [, mistake] = mistakes.find(([pattern]) => pattern.test(glob)) ?? [];
  if (mistake) throw new InputError(`The glob ${glob} ${mistake}.`);
  if (isAbsolute(glob) && isWithin(realPath(glob), root)) return `/${relative(root, realPath(glob))}`;
  // `/src/**` means the repository's `src`. `/etc/**` means the disk's `etc`, unless the repository has one too.
  const [, top = ''] = glob.split('/');
  const isOnDisk = top !== '' && existsSync(`/${top}`) && !existsSync(join(root, top));
  if (isAbsolute(glob) ? !isOnDisk : isWithin(join(cwd, glob), root)) return glob;
  throw new InputError(`The glob ${glob} leads out of ${root}, and only that is measured. Name a path in it.`);
}

export const selectionFor = ({ expect = [], ignore = [] }: Rules, workspace: Workspace): Required<Selection> => ({
  isExpected: matchGlobs(expect, workspace),
  isDiscounted: matchGlobs(ignore, workspace, { anyDepth: true }),
});
