import { createContext, Script } from 'node:vm';
import { InputError } from './errors.ts';

const LONGEST_SECONDS = 2;
const search = new Script('pattern.test(text)');
let context: { pattern?: RegExp; text?: string } | undefined;

// One repeated character takes at most a step for each pair of positions, so such a pattern needs no clock.
const mayBacktrack = (source: string) => /\)[*+{]|[*+?{].*[*+?{]/s.test(source.replace(/\\.|\(\?[:=!]/gs, '_'));

/** A regular expression from a user's file. JavaScript's own can take years on a line, and cannot be interrupted. */
export function userPattern(source: string): Pick<RegExp, 'test'> {
  const pattern = new RegExp(source);
  if (!mayBacktrack(source)) return pattern;
  let isTooSlow = false;
  return {
    test(text) {
      try {
        context = Object.assign(context ?? createContext(), { pattern, text });
        if (!isTooSlow) return search.runInContext(context, { timeout: LONGEST_SECONDS * 1000 }) === true;
      } catch (error) {
        // The error is made in the script's own context, so it is no instance of our `Error`.
        if (Object(error).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
        isTooSlow = true;
      }
      throw new InputError(
        `The pattern /${source}/ in a description took over ${LONGEST_SECONDS} seconds on one value. Rewrite it with no repeat inside or next to another, as in (a+)+ or .*.*`,
      );
    },
  };
}
