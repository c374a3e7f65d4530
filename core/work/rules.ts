import { matchGlobs, type Place } from '../model/paths.ts';
import type { Selection } from '../tree/snapshot.ts';

/** What the user asks of a run's outcome. */
export interface Rules {
  /** Shell commands that must exit 0 afterwards. */
  checks?: readonly string[] | undefined;
  /** Globs that must each match some of the work. */
  expect?: readonly string[] | undefined;
  /** Globs that must match none of it. */
  forbid?: readonly string[] | undefined;
  /** Globs for changes that are no work. */
  ignore?: readonly string[] | undefined;
}

export const selectBy = ({ expect = [], ignore = [] }: Rules, place: Place): Selection => ({
  isExpected: matchGlobs(expect, place),
  isDiscounted: matchGlobs(ignore, place, { anyDepth: true }),
});

export const describeRules = ({ expect = [], forbid = [] }: Rules) => ({ expect: [...expect], forbid: [...forbid] });
