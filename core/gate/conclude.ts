import { join, resolve } from 'node:path';
import { findAdapter } from '../adapter/spec.ts';
import type { Adapter } from '../adapter/types.ts';
import type { FindingId } from '../model/findings/catalogue.ts';
import type { Verdict } from '../model/names.ts';
import type { Exit } from '../model/observed.ts';
import { readRecordedEnvelope } from '../records/read.ts';
import type { RunRecord } from '../records/schema.ts';
import { Masker } from '../records/secrets.ts';
import { chooseOut, RecordWriter } from '../records/write.ts';
import { buildReport } from '../report/build.ts';
import { judgeRecord } from '../report/recorded.ts';
import type { Report, Run } from '../report/schema.ts';
import { runChecks } from '../run/checks.ts';
import { describeWorkspace, printableTree } from '../run/recording.ts';
import { describeRules, type Rules, selectBy } from '../run/rules.ts';
import type { Scope } from '../run/scope.ts';
import { findChanges } from '../tree/changes.ts';
import type { Snapshot } from '../tree/snapshot.ts';
import { findOpenFiles } from './open-files.ts';
import { decideOutcome, type Outcome } from './outcome.ts';
import { findOutputPaths } from './output-paths.ts';
import { setLogAside } from './own-log.ts';

export interface GateOptions extends Rules {
  adapters: readonly Adapter[];
  /** The agent's name, where its output does not tell. */
  agent?: string | undefined;
  /** The verdicts that pass. Default: `changed`. */
  accept?: readonly Verdict[] | undefined;
  /** Findings that fail the gate, whatever the verdict. */
  failOn?: readonly FindingId[] | undefined;
  /** Paths that the caller writes, such as reports, and that are never work. */
  ownPaths?: readonly string[] | undefined;
  out?: string | undefined;
  /** For the command, and for each check. */
  timeoutMs?: number | undefined;
  /** The environment of the command and the checks. Default: ours. */
  env?: NodeJS.ProcessEnv | undefined;
  signal?: AbortSignal | undefined;
}

export interface GateResult extends Outcome {
  run: Run;
  report: Report;
}

export function openGateRecord(options: GateOptions, asked: Partial<RunRecord>): RecordWriter {
  const agent = options.agent
    ? { name: findAdapter(options.agent, options.adapters).name, version: null, format: null }
    : null;
  const masker = new Masker(process.env, options.env ?? {});
  return new RecordWriter(join(chooseOut(options.out, 'gate'), 'run'), masker, {
    agent,
    ...describeRules(options),
    ...asked,
  });
}

interface Aftermath {
  record: RecordWriter;
  before: Snapshot;
  cwd: string;
  exit: Exit;
  durationMs: number;
  paths?: readonly string[];
  openFiles?: readonly string[];
}

/** All that follows the run: measure the tree, run the checks, close the record, and judge it. */
export async function concludeGate(scope: Scope, options: GateOptions, aftermath: Aftermath): Promise<GateResult> {
  const { adapters, checks: commands = [], env = process.env, timeoutMs, ownPaths = [] } = options;
  const { record, before, cwd, exit, durationMs, paths = [], openFiles = [] } = aftermath;
  const place = { root: before.root, cwd };
  record.closeStreams();
  const measured = await findChanges(before, selectBy(options, place));

  const asked = record.update({});
  const envelope = await readRecordedEnvelope({ folder: record.folder, record: { ...asked, exit } }, adapters);
  const workspace = describeWorkspace(place, envelope.facts);
  const outputs = findOutputPaths(asked.command, envelope.adapter, adapters).map((path) => resolve(cwd, path));
  const tree = await setLogAside(measured, {
    before,
    workspace,
    record,
    envelope,
    adapters,
    paths: [...ownPaths, ...paths, ...outputs],
    openFiles: [...openFiles, ...findOpenFiles()],
  });
  record.update({ workspace, tree: printableTree(tree) });

  const checks = await runChecks(scope, { commands, cwd, env, timeoutMs, record });
  const finished = record.update({ exit, durationMs, checks });
  const run = await judgeRecord({ folder: record.folder, record: finished }, adapters, envelope);
  return { run, report: buildReport([run], adapters), ...decideOutcome(run, options) };
}
