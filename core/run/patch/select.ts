import { basename, dirname, join, resolve } from 'node:path';
import { liesIn, realPath } from '../../base/paths.ts';
import type { Envelope } from '../../logs/envelope.ts';
import { undoesWithGit } from '../../model/judging/calls.ts';
import { isByProduct } from '../../model/judging/file-kinds.ts';
import { pathsOf } from '../../model/judging/signals.ts';
import type { Work } from '../../model/judging/work.ts';
import { type Change, describePlace } from '../../model/schemas/observed.ts';
import { isEnvFile } from '../../store/secrets/env-files.ts';
import { findIgnored } from '../../system/copy/checkout.ts';
import type { Copy } from '../../system/copy/copies.ts';
import { gitPaths, openRepository } from '../../system/git/git.ts';
import { readStatus } from '../../system/git/state.ts';
import { foldersOf } from '../../system/tree/walk.ts';
import type { Selected } from './files.ts';

/** What a run in a copy did, as far as a patch needs to know. */
export interface RunInCopy {
  work: Work;
  otherVersions: Change[];
  envelope: Envelope;
  cwd: string;
  /** Whether --ignore names a path. */
  isDiscounted(path: string): boolean;
  /** The absolute paths outside the repository that changed. */
  listOutside(): string[];
}

/**
 * The changes that belong in the patch, and two kinds that do not but must be named. The patch gives the tree that the
 * checks saw, so it has more than counts for the verdict: what git brought, and what the run stopped ignoring.
 */
export async function selectChanges({ root, template }: Copy, run: RunInCopy) {
  const { work, otherVersions, envelope, cwd, isDiscounted } = run;
  const { writes, commands, hidesCalls } = envelope.facts;
  const ignored = work.setAside.filter(({ aside }) => aside === 'ignored');
  const visible = new Set(ignored.length > 0 ? await listVisible(root, ignored).catch(() => []) : []);
  const chosen = [...work.accounted, ...work.unexplained];
  for (const change of ignored) if (visible.has(change.path) && !isDiscounted(change.path)) chosen.push(change);

  // A `git stash` or `git clean` in the copy must not throw away what the user had not committed.
  const byGit = chosen.length > 0 ? work.setAside.filter(({ aside }) => aside === 'git') : [];
  const mayHaveUndone = hidesCalls || commands.some(({ command }) => undoesWithGit(command));
  const elsewhere = chosen.filter(describePlace);
  const isAtRisk = (byGit.length > 0 && mayHaveUndone) || elsewhere.length > 0;
  const uncommitted = new Set(isAtRisk ? await listUncommitted(template) : []);
  const wasUncommitted = ({ path }: Change) => uncommitted.has(path) || liesIn(uncommitted, path);
  for (const change of byGit) if (!(mayHaveUndone && wasUncommitted(change))) chosen.push(change);

  // A worktree starts from a commit. If the user's change still lies in the tree, the version from there lacks it.
  const inTree = new Set(pathsOf([...chosen, ...byGit].filter((change) => !describePlace(change))));
  const wouldUndo = elsewhere.filter((change) => wasUncommitted(change) && !inTree.has(change.path));

  // A file cannot take a folder's place, or a folder a file's, until the old one is gone.
  const added = new Set(chosen.flatMap(({ path, kind }) => (kind === 'add' ? path : [])));
  const newFolders = foldersOf(added);
  const isInTheWay = ({ path, kind }: Change) => kind === 'delete' && (liesIn(added, path) || newFolders.has(path));
  const changes = new Set([...chosen, ...work.setAside.filter(isInTheWay)]);

  const written = new Set(writes.map(({ path }) => resolve(cwd, path ?? '')));
  const isMeant = ({ path }: Change) =>
    written.has(resolve(root, path)) || (!isByProduct(path) && (isEnvFile(basename(path)) || work.callNames(path)));
  const mayBeWork = (change: Change) => change.kind !== 'delete' && !changes.has(change) && !isDiscounted(change.path);
  return {
    changes: [
      ...[...changes].map((change): Selected => (wouldUndo.includes(change) ? { ...change, role: 'undoes' } : change)),
      ...otherVersions.map((change): Selected => ({ ...change, role: 'other version' })),
    ],
    ignored: ignored.filter((change) => mayBeWork(change) && isMeant(change)),
    undone: byGit.filter((change) => !changes.has(change)),
  };
}

/** The paths that git does not ignore now: the files that it lists, and the deleted ones that no rule matches. */
async function listVisible(root: string, changes: Change[]) {
  const { bytes } = await openRepository(root);
  const listed = gitPaths(await bytes('ls-files', '-z', '--cached', '--others', '--exclude-standard'));
  // git refuses a path that leads through a link.
  const isPlain = (path: string) => realPath(join(root, dirname(path))) === join(root, dirname(path));
  const deleted = changes.flatMap(({ path, kind }) => (kind === 'delete' && isPlain(path) ? path : []));
  const stillIgnored = new Set(deleted.length > 0 ? await findIgnored(root, deleted) : []);
  return [...listed, ...deleted.filter((path) => !stillIgnored.has(path))];
}

const listUncommitted = async (root: string) =>
  (await readStatus(await openRepository(root), '--untracked-files=all')).map(({ path }) => path);
