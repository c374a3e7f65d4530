import { join, relative } from 'node:path';
import { unique } from '../../base/lists.ts';
import { isWithin, printable } from '../../base/paths.ts';
import { shellLine } from '../../base/shell.ts';
import type { Envelope } from '../../logs/envelope.ts';
import { agentsOfRun, assessRecord } from '../../logs/recorded.ts';
import { findMentions } from '../../model/judging/mentions.ts';
import { pathsOf } from '../../model/judging/signals.ts';
import type { Work } from '../../model/judging/work.ts';
import type { Facts } from '../../model/output/facts.ts';
import { withSession } from '../../model/output/session-calls.ts';
import type { Change } from '../../model/schemas/observed.ts';
import type { RunRecord } from '../../model/schemas/record.ts';
import { readHead } from '../../system/git/git.ts';
import { findChanges, printableTree } from '../../system/tree/changes.ts';
import { recogniseOwnFiles } from '../output/own-files.ts';
import type { Wrapper } from '../output/wrapper.ts';
import { selectionFor } from '../rules.ts';
import { markActionSettings } from './action-settings.ts';
import { readCalledScripts } from './called-scripts.ts';
import { listCheckScripts } from './check-scripts.ts';
import { findConflicts } from './conflicts.ts';
import { findWorkElsewhere, firstOfEach, type Traces } from './elsewhere.ts';
import type { EndedRun } from './ended-run.ts';
import { findCommitOnlyChanges, markGitChanges, readHistory, withoutWorktrees } from './git-changes.ts';
import { noteGlobs } from './globs.ts';
import { readOutput } from './read-output.ts';
import { describeWorkspace } from './real-paths.ts';
import { markTestParts } from './test-parts.ts';

export interface Observation {
  envelope: Envelope;
  /** With paths as they are on disk. */
  work: Work;
  /** The changes on a branch or in a worktree to a path that `work` has from another place. */
  otherVersions: Change[];
  /** Where the checks are to run: in the run's own worktree if it worked there. */
  checkFolder: string;
}

/** Once a run has ended: finds what changed, notes what is known of each change, and puts that on record. */
export async function observeWork(run: EndedRun): Promise<Observation> {
  const { record, before, workspace, wrapper, rules } = run;
  const { root, cwd } = workspace;
  const isOurs = recogniseOwnFiles(root, record.destination, run.ownFiles);
  const { tree: measured, history, old } = await measureWithGit(run);
  const { envelope, session, tree } = await readOutput(measured, { ...run, before: { ...before, table: old } }, isOurs);
  const facts = withSession(envelope.facts, session);

  const versions = history ? await findWorkElsewhere(before, history, findTraces(facts, record.record, wrapper)) : [];
  const elsewhere = firstOfEach(versions, ({ path }) => path);
  const worktrees = unique(elsewhere.flatMap(({ worktree }) => (worktree ? join(root, worktree) : [])));
  const inTree = new Set(pathsOf(tree.changes.filter(({ aside, restored }) => !aside && !restored)));
  const all = [...tree.changes, ...elsewhere.filter(({ path }) => !inTree.has(path))];
  const counted = new Set(all);
  // A worktree has a later version than the branch that the worktree is on.
  const otherVersions = versions.filter(
    (change) => !counted.has(change) && !history?.checkedOut.includes(`refs/heads/${change.branch}`),
  );

  const agentsInCommand = wrapper.agents.map(({ name }) => name);
  const agents = agentsOfRun({ agentsInCommand }, envelope, run.adapters);
  // If a script starts no agent, the script's writes are the run's own work.
  const isAroundAgent = wrapper.agents.length > 0 || session !== undefined || facts.format === 'session';
  // Reading settings takes parsers that no other part of a gate needs.
  const hooks = all.length > 0 && agents.length > 0 ? await import('./hook-writes.ts') : undefined;
  const byHooks = agents.flatMap((agent) => hooks?.findHookWrites(agent, run) ?? []);
  const byOthers = [...(isAroundAgent ? wrapper.redirections : []), ...byHooks];
  const redirected = new Set(byOthers.map((path) => relative(root, path)));
  const marked = all.map((change) => (redirected.has(change.path) ? { ...change, redirected: true } : change));
  const housekeeping = agents.flatMap((adapter) => adapter.housekeeping ?? []);
  const withTestParts = await markTestParts(marked, before, history?.repository);
  const changes = noteGlobs(withTestParts, rules, { before, workspace, housekeeping, isOurs });
  const lines = agents.length > 0 ? facts.commands.map(({ command }) => command) : [shellLine(record.record.command)];

  const [checkRoot = root] = worktrees;
  const checkFolder = join(checkRoot, relative(root, cwd));
  record.update({
    workspace: describeWorkspace(workspace, facts, tree, worktrees),
    tree: printableTree({ ...tree, changes }),
    agentsInCommand,
    calledScripts: readCalledScripts(lines, workspace, changes),
    checkScripts: listCheckScripts(rules.checks ?? [], before, checkRoot, checkFolder).map(printable),
  });
  const unmasked = { ...record.record, session, expect: [...(rules.expect ?? [])], tree: { ...tree, changes } };
  return { envelope, work: assessRecord(unmasked, envelope, run.adapters).work, otherVersions, checkFolder };
}

async function measureWithGit({ before, workspace, rules, adapters }: EndedRun) {
  const { repositories, old, ...found } = await findChanges(before, selectionFor(rules, workspace));
  const paths = pathsOf(found.changes.filter(({ aside }) => !aside));
  // The outer repository lists a nested repository as a single path.
  const nested = repositories.filter((folder) => paths.some((path) => isWithin(path, folder)));
  const changed = [...paths, ...nested];
  const hasRepository = before.repositories.some(({ folder }) => folder === '');
  const history = hasRepository ? await readHistory(before, '', changed) : undefined;
  const after = await readHead(before.root).catch(() => null);
  const tree = withoutWorktrees({ ...found, head: { before: before.head, after } }, before.root, history);
  const histories = [history, ...(await Promise.all(nested.map((folder) => readHistory(before, folder, changed))))];
  const known = histories.flatMap((each) => each ?? []);
  const marked = await markActionSettings({ ...tree, changes: markGitChanges(tree.changes, known) }, history, adapters);
  const changes = [...marked.changes, ...(history ? await findCommitOnlyChanges(before, history, marked.changes) : [])];
  const conflicts = findConflicts(before.root, known, changes);
  // git writes files again whenever it moves HEAD, which is no sign of an edit that was undone.
  const rewritten = history?.before?.reflogLength === history?.after.reflogLength ? marked.rewritten : [];
  return { tree: { ...tree, changes, rewritten, conflicts }, history, old };
}

function findTraces(
  { workspace, writes, commands, opaqueCalls }: Facts,
  { command, startedAt }: RunRecord,
  wrapper: Wrapper,
): Traces {
  const places = [workspace ?? '', ...pathsOf(writes)];
  const texts = [
    ...places,
    ...commands.map((call) => call.command),
    ...opaqueCalls.map(({ input = '' }) => input),
    ...command,
    wrapper.text,
  ];
  const [names, namesFolder] = [findMentions(texts), findMentions(texts.map((text) => text.replaceAll('/', ' ')))];
  return { startedAt, places, isMentioned: (name) => names(name) || (!name.includes('/') && namesFolder(name)) };
}
