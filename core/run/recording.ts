import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { Facts } from '../model/facts.ts';
import type { Tree, Workspace } from '../model/observed.ts';
import { pathsOf } from '../model/signals.ts';
import type { RecordWriter } from '../records/write.ts';
import { isWithin, printable } from '../tree/names.ts';
import type { Build } from './builds.ts';

export const describeBuild = ({ adapter, version, format }: Build) => ({ name: adapter.name, version, format });

export const intoRecord = (record: RecordWriter) => ({ onStdout: record.stdout.write, onStderr: record.stderr.write });

/** Follows the paths that the output names, while the workspace is still there to ask. */
export function describeWorkspace({ root, cwd }: { root: string; cwd: string }, facts?: Facts): Workspace {
  // An agent in a container knows the workspace by a path that does not exist here.
  const alias =
    facts?.workspace && !isWithin(facts.workspace, root) && !existsSync(facts.workspace) ? facts.workspace : undefined;
  const here = (path: string) => resolve(cwd, alias && isWithin(path, alias) ? relative(alias, path) : path);
  const pairs = pathsOf(facts?.writes ?? []).map((path) => [path, realPath(here(path))] as const);
  return { root, cwd, realPaths: Object.fromEntries(pairs.filter(([path, real]) => real !== resolve(cwd, path))) };
}

/** The real path, also of something that is not there. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}

export const printableTree = ({ changes, rewritten, unreadable, head }: Tree): Tree => ({
  changes: changes.map((change) => ({ ...change, path: printable(change.path) })),
  rewritten: rewritten.map(printable),
  unreadable: unreadable.map((entry) => ({ ...entry, path: printable(entry.path) })),
  head,
});
