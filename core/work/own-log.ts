import { basename, resolve } from 'node:path';
import { logName, stderrName } from '../inspect/inputs.ts';
import type { Change, Tree } from '../model/observed.ts';
import { matchGlobs, placeWrites } from '../model/paths.ts';
import { pathsOf } from '../model/signals.ts';
import type { Envelope } from '../read/envelope.ts';
import { readRecordedEnvelope } from '../records/read.ts';
import { isWithin, realPath } from '../tree/names.ts';
import { recogniseCopies } from './copies.ts';
import { findDiverted, keepDiverted } from './diverted.ts';
import type { EndedRun } from './observe.ts';
import { findOutputPaths } from './output-paths.ts';
import { recogniseOwnFiles } from './own-files.ts';
import { describeWorkspace } from './workspace.ts';
import { findWritten, lookAt, type Written } from './written.ts';

/** Reads the run's output, wherever it went, and marks the changes that are only its log, and so no work. */
export async function setLogAside(tree: Tree, run: EndedRun): Promise<{ tree: Tree; envelope: Envelope }> {
  const { record, before, cwd, exit, rules, adapters, paths = [], openFiles = [] } = run;
  const { root } = before;
  const readBack = () => readRecordedEnvelope({ folder: record.folder, record: { ...record.record, exit } }, adapters);
  const notNamedIn = ({ facts }: Envelope, files: Written[]) => {
    const writes = placeWrites(facts.writes, describeWorkspace({ root, cwd }, facts, tree));
    const named = new Set(pathsOf(writes.filter(({ outcome }) => outcome === 'landed')));
    return files.filter(({ name }) => !named.has(name));
  };

  const passedOn = await readBack();
  const isOurs = recogniseOwnFiles(root, { recordFolder: record.folder, paths, openFiles });
  const isForbidden = matchGlobs(rules.forbid ?? [], { root, cwd }, { anyDepth: true });
  // Whatever is put in it, a file that had to stay as it was did not.
  const isProtected = ({ path, kind }: Change) => kind === 'update' && isForbidden(path);
  const written = findWritten(
    before,
    tree.changes.filter((change) => mayBeLog(change) && !isOurs(change.path) && !isProtected(change)),
  );
  const outputs = findOutputPaths({ command: record.record.command, cwd }, passedOn.adapter, adapters);
  const elsewhere = outputs.flatMap(({ path, isAppended }) => (isAppended ? [] : writtenOutside(path, run)));
  const diverted = await findDiverted([...notNamedIn(passedOn, written), ...elsewhere], passedOn, adapters);
  const envelope = (await keepDiverted(record, diverted)) ? await readBack() : passedOn;

  const logs = new Set([...diverted.stdout, ...diverted.stderr].map(({ name }) => name));
  const isCopy = recogniseCopies(record, envelope, adapters);
  for (const file of notNamedIn(envelope, written)) if (await isCopy(file)) logs.add(file.name);
  const outputPaths = outputs.map(({ path }) => realPath(resolve(cwd, path)));
  const isLog = (path: string) => logs.has(path) || outputPaths.includes(`${root}/${path}`) || isOurs(path);

  const changes = tree.changes.map(
    (change): Change => (change.kind !== 'delete' && isLog(change.path) ? { ...change, aside: 'log' } : change),
  );
  return { envelope, tree: { ...tree, changes, rewritten: tree.rewritten.filter((path) => !isLog(path)) } };
}

// An install or a test run leaves thousands of ignored files, which are not worth opening.
const mayBeLog = ({ path, aside }: Change) =>
  !aside || (!path.includes('node_modules/') && [logName, stderrName].some((name) => name.test(basename(path))));

// A file system's clock may run a little behind ours, or count whole seconds.
const CLOCK_SLACK_MS = 1000;

function writtenOutside(output: string, { before, cwd, record }: EndedRun): Written[] {
  const path = realPath(resolve(cwd, output));
  const since = Date.parse(record.record.startedAt) - CLOCK_SLACK_MS;
  return isWithin(path, before.root) ? [] : lookAt(path).filter(({ modifiedAt }) => modifiedAt > since);
}
