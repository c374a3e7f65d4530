import { posix } from 'node:path';
import { matchGlobs, type Workspace } from '../../model/globs.ts';
import type { Change } from '../../model/observed.ts';
import type { Rules } from './rules.ts';

/**
 * Notes which globs name a change that was set aside. To match is not enough: `dist/**` names the ignored files in
 * there, but `src/**` asks for source, and is not met by a cache under it.
 */
export function noteNamed(
  changes: Change[],
  { expect = [], forbid = [] }: Rules,
  workspace: Workspace,
  isIgnored: (path: string) => boolean,
): Change[] {
  const globs = [
    ...expect.map((glob) => ({ glob, matches: matchGlobs([glob], workspace) })),
    ...forbid.map((glob) => ({ glob, matches: matchGlobs([glob], workspace, { anyDepth: true }) })),
  ];
  return changes.map((change) => {
    const { path, aside } = change;
    const namedBy = globs
      .filter(
        ({ matches }) =>
          aside && matches(path) && !neighboursOf(path).some((other) => matches(other) && !isIgnored(other)),
      )
      .map(({ glob }) => glob);
    return namedBy.length > 0 ? { ...change, namedBy } : change;
  });
}

/** Made-up paths that differ from this one in a single workspace. A glob that takes an ordinary one of them is a general one. */
function neighboursOf(path: string): string[] {
  const names = path.split('/');
  const other = 'other';
  return names
    .flatMap((_, index) =>
      [[other], [other + posix.extname(path)], [other, ...names.slice(index + 1)]].map((rest) =>
        [...names.slice(0, index), ...rest].join('/'),
      ),
    )
    .filter((made) => made !== path);
}
