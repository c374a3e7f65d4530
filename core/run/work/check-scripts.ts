import { dirname, join, relative } from 'node:path';
import { unique } from '../../base/lists.ts';
import { isTest } from '../../model/judging/file-kinds.ts';
import type { Change } from '../../model/schemas/observed.ts';
import { findScripts, mayHoldTestSettings, type PackageScript, readTestSettings } from '../../system/scripts.ts';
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

/** Marks each file, such as a package.json, that changed in the part that holds a test runner's settings. */
export function markTestSettings(changes: Change[], { root, testSettings }: Snapshot): Change[] {
  const hasMoved = ({ path, worktree = '', branch }: Change) =>
    !branch &&
    mayHoldTestSettings(path) &&
    readTestSettings(join(root, worktree, path)) !== (testSettings?.[path] ?? '');
  // A snapshot of an earlier release does not have these settings.
  return changes.map((change) => (testSettings && hasMoved(change) ? { ...change, testSettings: true } : change));
}
