import { isByProduct, matchAnywhere } from '../../model/judging/file-kinds.ts';
import { anchorGlob, matchGlobs, type Workspace } from '../../model/judging/globs.ts';
import type { Change } from '../../model/schemas/observed.ts';
import type { Snapshot } from '../../system/tree/snapshot.ts';
import { type Rules, selectionFor } from '../rules.ts';

interface Surroundings {
  before: Snapshot;
  workspace: Workspace;
  housekeeping: string[];
  /** Whether we were told to write this path ourselves. */
  isOurs(path: string): boolean;
}

/**
 * Notes which --expect and --forbid globs name each change. A wide glob such as `src/**` asks for source, and is not
 * met by a cache under `src`. An ignored file or a by-product needs a glob of its own kind, such as `dist/**` or `*.lock`.
 */
export function noteGlobs(
  changes: Change[],
  rules: Rules,
  { before, workspace, housekeeping, isOurs }: Surroundings,
): Change[] {
  const { expect = [], forbid = [] } = rules;
  const { isDiscounted } = selectionFor(rules, workspace);
  const isHousekeeping = matchAnywhere(housekeeping);
  const isGitIgnored = (path: string) => before.ignores.ignoresFile(path) || before.ignores.ignoresFolder(path);
  const isIncidental = (path: string) =>
    isByProduct(path) || isHousekeeping(path) || isGitIgnored(path) || isDiscounted(path);

  const naming = (glob: string, anyDepth: boolean, needsSpelling: (change: Change) => boolean) => {
    const matches = matchGlobs([glob], workspace, { anyDepth });
    const asPaths = anchorGlob(glob, workspace).filter((path) => path !== '.' && !path.startsWith('..'));
    const isSpeltOut = asPaths.some(isIncidental);
    return {
      glob,
      names: (change: Change) =>
        matches(change.path) && (isSpeltOut || asPaths.includes(change.path) || !needsSpelling(change)),
    };
  };
  // --forbid passes over what a build or a test run leaves behind, but not over an edit to a file that was there.
  const isLeftOver = ({ path, kind, aside }: Change) =>
    aside === 'ignored' && (isByProduct(path) || isDiscounted(path) || (kind === 'add' && isGitIgnored(path)));
  const expected = expect.map((glob) =>
    naming(glob, false, ({ path, aside }) => Boolean(aside) || isByProduct(path) || isHousekeeping(path)),
  );
  const forbidden = forbid.map((glob) => naming(glob, true, isLeftOver));

  if (expect.length + forbid.length === 0) return changes;
  return changes.map((change) => {
    const globs = isOurs(change.path) ? expected : [...expected, ...forbidden];
    return { ...change, namedBy: globs.filter(({ names }) => names(change)).map(({ glob }) => glob) };
  });
}
