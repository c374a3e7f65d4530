import { basename, relative } from 'node:path';
import { isWithin } from '../../base/paths.ts';
import type { Envelope } from '../../logs/envelope.ts';
import { logName, stderrName } from '../../logs/find.ts';
import { readRecordedEnvelope } from '../../logs/recorded.ts';
import { matchGlobs, placeWrites } from '../../model/globs.ts';
import type { Change, ObservedWorkspace, Tree } from '../../model/observed.ts';
import { pathsOf } from '../../model/signals.ts';
import { findOpenFiles } from '../../system/open-files.ts';
import { recogniseCopies } from './copies.ts';
import { findDiverted, keepDiverted } from './diverted.ts';
import type { EndedRun } from './observe.ts';
import { findOutputPaths } from './output-paths.ts';
import { recogniseOwnFiles } from './own-files.ts';
import { describeWorkspace } from './workspace.ts';
import { findWritten, lookAt, type Written } from './written.ts';

/** Reads the run's output, wherever it went, and marks the changes that are only its log, and so no work. */
export async function setLogAside(
  tree: Tree,
  run: EndedRun,
): Promise<{ tree: Tree; envelope: Envelope; workspace: ObservedWorkspace }> {
  const { record, before, cwd, exit, rules, adapters, ownFiles: { paths = [], openFiles = [] } = {} } = run;
  const { root } = before;
  const isForbidden = matchGlobs(rules.forbid ?? [], { root, cwd }, { anyDepth: true });
  // Whatever is put in it, a file that had to stay as it was did not.
  const isProtected = ({ path, kind }: Change) => kind === 'update' && isForbidden(path);
  const isOurs = recogniseOwnFiles(root, record.destination, { paths, openFiles: [...openFiles, ...findOpenFiles()] });
  const present = tree.changes.filter(({ kind }) => kind !== 'delete');
  const logs = new Set([...pathsOf(present), ...tree.rewritten].filter(isOurs));
  const written = findWritten(
    before,
    present.filter((change) => mayBeLog(change) && !logs.has(change.path) && !isProtected(change)),
  );

  const read = async () => {
    const envelope = await readRecordedEnvelope(
      { folder: record.folder, record: { ...record.record, exit } },
      adapters,
    );
    const workspace = describeWorkspace({ root, cwd }, envelope.facts, tree);
    const landed = placeWrites(envelope.facts.writes, workspace).filter(({ outcome }) => outcome === 'landed');
    const named = new Set(pathsOf(landed));
    return { envelope, workspace, unnamed: written.filter(({ name }) => !named.has(name)) };
  };
  const passedOn = await read();
  const outputs = findOutputPaths({ command: record.record.command, cwd }, passedOn.envelope.adapter, adapters);
  const elsewhere = outputs.flatMap(({ path, isAppended }) => (isAppended ? [] : writtenOutside(path, run)));
  const diverted = await findDiverted([...passedOn.unnamed, ...elsewhere], passedOn.envelope, adapters);
  const { envelope, workspace, unnamed } = (await keepDiverted(record, diverted)) ? await read() : passedOn;

  for (const { path } of outputs) logs.add(relative(root, path));
  for (const { name } of [...diverted.stdout, ...diverted.stderr]) logs.add(name);
  const isCopy = recogniseCopies(record, envelope, adapters);
  for (const file of unnamed) if (!logs.has(file.name) && (await isCopy(file))) logs.add(file.name);

  const changes = tree.changes.map(
    (change): Change => (change.kind !== 'delete' && logs.has(change.path) ? { ...change, aside: 'log' } : change),
  );
  return {
    envelope,
    workspace,
    tree: { ...tree, changes, rewritten: tree.rewritten.filter((path) => !logs.has(path)) },
  };
}

// An install or a test run leaves thousands of ignored files, which are not worth opening.
const mayBeLog = ({ path, aside }: Change) =>
  !aside || (!path.includes('node_modules/') && [logName, stderrName].some((name) => name.test(basename(path))));

// A file system's clock may run a little behind ours, or count whole seconds.
const CLOCK_SLACK_MS = 1000;

function writtenOutside(path: string, { before, record }: EndedRun): Written[] {
  const since = Date.parse(record.record.startedAt) - CLOCK_SLACK_MS;
  return isWithin(path, before.root) ? [] : lookAt(path).filter(({ modifiedAt }) => modifiedAt > since);
}
