import { relative } from 'node:path';
import { isWithin } from '../../base/paths.ts';
import { readRecordedEnvelope } from '../../logs/recorded.ts';
import { placeWrites } from '../../model/judging/globs.ts';
import { pathsOf } from '../../model/judging/signals.ts';
import type { Facts } from '../../model/output/facts.ts';
import { withSession } from '../../model/output/session-calls.ts';
import type { Change, Tree } from '../../model/schemas/observed.ts';
import { findDiverted, keepDiverted } from '../output/diverted.ts';
import { mayBeLog, recogniseLog } from '../output/own-log.ts';
import { observeSession } from '../output/session.ts';
import { findWritten, findWrittenSince } from '../output/written.ts';
import type { EndedRun } from './ended-run.ts';
import { describeWorkspace } from './real-paths.ts';

/** Reads the run's output, wherever it went, and sets aside the files that hold it. */
export async function readOutput(tree: Tree, run: EndedRun, isOurs: (path: string) => boolean) {
  const { record, before, workspace, wrapper, exit, adapters } = run;
  const written = findWritten(
    before,
    tree.changes.filter((change) => mayBeLog(change) && !isOurs(change.path)),
  );
  const outside = wrapper.redirections.filter((path) => !isWithin(path, before.root));

  const read = () => readRecordedEnvelope({ folder: record.folder, record: { ...record.record, exit } }, adapters);
  // What an edit tool wrote is the agent's work, whatever is in it.
  const findUnedited = (facts: Facts) => {
    const writes = placeWrites(facts.writes, describeWorkspace(workspace, facts, tree));
    const edited = new Set(pathsOf(writes.filter(({ outcome }) => outcome === 'landed')));
    return { edited, files: written.filter(({ name }) => !edited.has(name)) };
  };
  const passedOn = await read();
  const candidates = [...findUnedited(passedOn.facts).files, ...findWrittenSince(outside, record.record.startedAt)];
  const diverted = await findDiverted(candidates, passedOn, adapters);
  const { envelope, session } = await observeSession(
    run,
    (await keepDiverted(record, diverted)) ? await read() : passedOn,
  );
  const { edited, files } = findUnedited(withSession(envelope.facts, session));

  const logs = new Set([
    ...wrapper.outputs.map((path) => relative(before.root, path)).filter((path) => !edited.has(path)),
    ...[...diverted.stdout, ...diverted.stderr].map(({ name }) => name),
  ]);
  const holdsOutput = recogniseLog(record, envelope, adapters);
  for (const file of files) if (!logs.has(file.name) && (await holdsOutput(file))) logs.add(file.name);

  const isLog = (path: string) => logs.has(path) || isOurs(path);
  const changes = tree.changes.map((change): Change => (isLog(change.path) ? { ...change, aside: 'log' } : change));
  return { envelope, session, tree: { ...tree, changes, rewritten: tree.rewritten.filter((path) => !isLog(path)) } };
}
