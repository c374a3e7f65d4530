import { join } from 'node:path';
import { orUndefined } from '../../base/errors.ts';
import { unique } from '../../base/lists.ts';
import { onDisk } from '../../base/paths.ts';
import { pathsOf } from '../../model/judging/signals.ts';
import type { Change, Tree } from '../../model/schemas/observed.ts';
import { readPart } from '../../system/source.ts';
import type { RepositoryHistory } from './git-changes.ts';

const LARGEST_BYTES = 8 * 1024 * 1024;

/** The files that git lists as unmerged, that a rebase still waits at, or that a merge took in with their markers. */
export function findConflicts(
  root: string,
  histories: RepositoryHistory[],
  changes: Change[],
): NonNullable<Tree['conflicts']> {
  const unmerged = histories.flatMap(({ unmerged, staged, isMidRebase }) => [
    ...unmerged,
    ...(isMidRebase ? staged : []),
  ]);
  const hasMerged = histories.some((history) => history.hasMerged);
  const staged = new Set(histories.flatMap((history) => history.staged));
  const mayHaveMarkers = ({ path, aside, gitCommand, midMerge }: Change) =>
    gitCommand ?? midMerge ?? (!aside && (hasMerged || staged.has(path)));
  const merged = pathsOf(changes.filter(mayHaveMarkers));
  const listed = new Set(unmerged);
  return unique([...unmerged, ...merged])
    .map((path) => ({ path, hasMarkers: hasMarkers(join(root, path)) }))
    .filter(({ path, hasMarkers }) => hasMarkers || listed.has(path));
}

function hasMarkers(path: string) {
  const text = orUndefined(() => readPart(onDisk(path), 0, LARGEST_BYTES).toString('latin1')) ?? '';
  return /^<{7} /m.test(text) && /^={7}\r?$/m.test(text) && /^>{7} /m.test(text);
}
