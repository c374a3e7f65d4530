import { dirname, join, relative } from 'node:path';
import { unique } from '../../base/lists.ts';
import { isTest } from '../../model/judging/file-kinds.ts';
import { findScripts, type PackageScript } from '../../system/scripts.ts';
import type { Snapshot } from '../../system/tree/snapshot.ts';

const namedLikeCheck =
  /(?:^|\/)(?:scripts?|ci|tools)\/|(?:^|\/)(?:check|verify|validate|smoke|lint|run.?tests?)[^/]*$/i;

/**
 * The files that say what the checks run, relative to `root`. A package.json or Makefile is listed only if a script
 * that the checks reach has changed, so that a new dependency does not count.
 */
export function listCheckScripts(
  checks: readonly string[],
  { scripts }: Snapshot,
  root: string,
  cwd: string,
): string[] {
  const decidesCheck = ({ path, name, text, isProgram }: PackageScript) => {
    if (name !== undefined) return (new Map(Object.entries(scripts[path] ?? {})).get(name) ?? '') !== text;
    return !isProgram || (namedLikeCheck.test(path) && !isTest(path));
  };
  const packages = Object.keys(scripts).map((path) => join(root, dirname(path)));
  const found = checks
    .flatMap((check) => findScripts(check, cwd, { packages }))
    .map((script) => ({ ...script, path: relative(root, script.path) }));
  return unique(found.filter(decidesCheck).map(({ path }) => path));
}
